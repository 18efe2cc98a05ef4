package dev.broadsheet.runtime.folder;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.spec.Declarations;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResourceFolderTest {
  private static final String CLEAN =
      """
      apiVersion: v1
      kind: Secret
      metadata: {name: db}
      stringData:
        port: "5432"
        password: "007"
        database: "no"
      """;

  @TempDir Path folder;

  static Stream<byte[]> asPeopleSaveIt() {
    return Stream.of(
        CLEAN.replace("\n", "\r\n").getBytes(UTF_8),
        ("\uFEFF" + CLEAN).getBytes(UTF_8),
        ("\uFEFF" + CLEAN).getBytes(UTF_16LE),
        ("# A comment\n---\n" + CLEAN + "---\n# Nothing more\n").getBytes(UTF_8),
        CLEAN.replace("\"", "").stripTrailing().getBytes(UTF_8));
  }

  @ParameterizedTest
  @MethodSource("asPeopleSaveIt")
  void fileAsPeopleSaveItGivesTheSameResources(byte[] saved) throws IOException {
    Files.writeString(folder.resolve("a.yaml"), CLEAN);
    JsonNode clean = read().documents().get(0).body();
    Files.delete(folder.resolve("a.yaml"));
    Files.write(folder.resolve("b.YML"), saved);
    Files.writeString(folder.resolve(".b.yml"), "an editor's: [own file");

    assertThat(read().problems()).isEmpty();
    assertThat(read().documents()).singleElement().extracting(Document::body).isEqualTo(clean);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "  hunter2: [",
        "  other: *hunter2",
        "  other: \"hunter2",
        "  password: hunter2",
        "\tother: hunter2"
      })
  void brokenFileIsNamedWithItsLineAndNeverQuoted(String line) throws IOException {
    Files.writeString(folder.resolve("a.yaml"), CLEAN + line);

    assertThat(read().problems())
        .singleElement()
        .asString()
        .startsWith("a.yaml:8:")
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "kind: Sec", "kind: Secret", "a: &a [*a]", "just text"})
  void halfSavedFileKeepsItsLastGoodResources(String half) throws IOException {
    ResourceFolder resources = new ResourceFolder(folder);
    Files.writeString(folder.resolve("a.yaml"), CLEAN);
    List<Document> before = resources.read().documents();

    Files.writeString(folder.resolve("a.yaml"), half);

    assertThat(resources.read().documents()).isEqualTo(before).hasSize(1);
    assertThat(resources.read().problems()).hasSize(1);
  }

  @Test
  void repeatedNameAndOversizedFileAreReported() throws IOException {
    Files.writeString(folder.resolve("a.yaml"), CLEAN);
    Files.writeString(folder.resolve("b.yaml"), CLEAN);
    Files.writeString(folder.resolve("c.yaml"), "#".repeat(3 << 20));

    assertThat(read().documents()).singleElement().extracting(Document::twin).isEqualTo("b.yaml:1");
    assertThat(read().problems()).singleElement().asString().contains("c.yaml", "2 MiB");
  }

  private ResourceFolder.Contents read() {
    return new ResourceFolder(folder).read();
  }

  @Test
  void fileThatIsCutAnywhereInsideADocumentLosesNoPublication() throws IOException {
    String publication =
        "apiVersion: broadsheet.dev/v1alpha1\nkind: Publication\nmetadata:\n  name: sales\nspec:\n  paused: false\n";
    String whole = "# Sales\n" + CLEAN + "---\n" + publication;
    for (int length = 0; length < whole.length(); length++) {
      ResourceFolder resources = new ResourceFolder(folder);
      Files.writeString(folder.resolve("a.yaml"), whole);
      resources.read();
      String cut = whole.substring(0, length);
      Files.setLastModifiedTime(
          Files.writeString(folder.resolve("a.yaml"), cut), FileTime.fromMillis(0));

      boolean removedOnPurpose =
          cut.strip().replaceFirst("\n---$", "").equals(("# Sales\n" + CLEAN).strip());
      assertThat(resources.read().find("Publication", "default", "sales").isEmpty())
          .as(cut)
          .isEqualTo(removedOnPurpose);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\n",
        "{kind: Secret, metadata: {name: db}, data: {a: edited}}\n",
        "{kind: Secret, metadata: {name: db}, data: {a: edited, b: c}}",
        "{kind: Secret, metadata: {name: db}, data: {a: 1, b: 2}}\n---\nkind: Publication\nmetadata: {name: p}\nspec:\n  a: 1\n"
      })
  void saveThatIsUnderWayChangesNothing(String half) throws IOException {
    ResourceFolder resources = new ResourceFolder(folder);
    Files.writeString(
        folder.resolve("a.yaml"),
        "{kind: Secret, metadata: {name: db}, data: {a: 1, b: 2}}\n---\nkind: Publication\nmetadata: {name: p}\nspec:\n  a: 1\n  filter: b\n");
    List<Document> before = resources.read().documents();
    Files.writeString(folder.resolve("a.yaml"), half);

    assertThat(resources.read().documents()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metadata: {name: Sales}",
        "metadata: {name: sales, namespce: prod}",
        "metadata: {name: sales}, namespace: prod"
      })
  void slipInWhatNamesAResourceHoldsDeletionsBack(String metadata) throws IOException {
    Files.writeString(folder.resolve("a.yaml"), "{kind: Publication, " + metadata + ", spec: {}}");

    assertThat(Declarations.of(read()).problems())
        .singleElement()
        .asString()
        .startsWith("a.yaml:1:")
        .contains("No resource is deleted");
  }

  @Test
  void mistakeIsNamedWithItsOwnLine() throws IOException {
    Files.writeString(
        folder.resolve("a.yaml"),
        CLEAN.replace("5432", "many")
            + """
          host: here
        ---
        apiVersion: broadsheet.dev/v1alpha1
        kind: Publication
        metadata: {name: sales}
        spec:
          publisher: {secretName: db}
          articles:
            - schema: a
              name: b
              colums: [id]
        """);
    Files.write(
        folder.resolve("b.yaml"),
        (CLEAN + "  username: Jürgen\n").getBytes(StandardCharsets.ISO_8859_1));

    assertThat(Declarations.of(read()).publications().get(0).fault().cause())
        .startsWith("a.yaml:18: there is no field spec.articles[0].colums");
    assertThatThrownBy(
            () -> Secret.in(read(), "default", new SecretRef("db"), Role.PUBLISHER).endpoint())
        .hasMessageContaining("a.yaml:5: The Secret db has a port");
    assertThat(read().problems()).singleElement().asString().startsWith("b.yaml:8: not YAML text");
  }

  @ParameterizedTest
  @ValueSource(ints = {21, 60, 100_000})
  void deepNestingIsNamedAsThatWithItsLine(int depth) throws IOException {
    Files.writeString(
        folder.resolve("a.yaml"), CLEAN + "  other: " + "[".repeat(depth) + "]".repeat(depth));

    assertThat(read().problems())
        .singleElement()
        .asString()
        .startsWith("a.yaml:8: nested too deeply");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a: &a {<<: *a}", "a: {<<: text}", "a: &a {b: {<<: *a}}"})
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void mergeThatCannotBeFollowedIsNotBlamedOnTheEncoding(String yaml) throws IOException {
    Files.writeString(folder.resolve("a.yaml"), yaml);

    assertThat(read().problems())
        .singleElement()
        .asString()
        .startsWith("a.yaml")
        .doesNotContain("UTF-8");
  }
}
