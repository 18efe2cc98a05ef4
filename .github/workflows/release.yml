name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: graalvm/setup-graalvm@v1
        with:
          distribution: mandrel
          java-version: "25"
          set-java-home: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - name: Take the version from the tag
        env:
          REGISTRY: ${{ vars.REGISTRY }}
        run: |
          : "${REGISTRY:?Set the variable REGISTRY of the repository to the host that takes the images.}"
          echo "VERSION=${GITHUB_REF_NAME#v}" >> "$GITHUB_ENV"
          echo "IMAGES=$REGISTRY/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
          sed -i "s/<version>[0-9.]*-SNAPSHOT</<version>${GITHUB_REF_NAME#v}</" pom.xml ./*/pom.xml ./*/*/pom.xml
          sed -i "s/:[0-9.]*-SNAPSHOT/:${GITHUB_REF_NAME#v}/" k8s/base/generated/*.yaml
          sed -i "s/^version: .*/version: ${GITHUB_REF_NAME#v}/" k8s/Chart.yaml
      - name: Test, and make the package
        run: |
          mvn --batch-mode --no-transfer-progress verify -Pthorough -Dsqlserver.required
          mkdir dist
          cp "cli/target/broadsheet-$VERSION.tar.gz" dist
      - name: Push the images
        env:
          QUARKUS_CONTAINER_IMAGE_REGISTRY: ${{ vars.REGISTRY }}
          QUARKUS_CONTAINER_IMAGE_USERNAME: ${{ github.actor }}
          QUARKUS_CONTAINER_IMAGE_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          push() {
            mvn --batch-mode --no-transfer-progress package -Dquick -DskipTests "$@" \
              -pl capture-service,distribution-service,apply-service -am \
              -Dquarkus.container-image.push=true -Dquarkus.container-image.group="${GITHUB_REPOSITORY,,}"
          }
          push
          JAVA_HOME=$GRAALVM_HOME push -Dnative
      - name: Write the install manifest
        shell: bash
        run: kubectl kustomize k8s/base | sed "s#localhost/broadsheet/#$IMAGES/#" > dist/install.yaml
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        working-directory: dist
        run: |
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./* ../SHA256SUMS
