package dev.broadsheet.system.manifests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.folder.Document;
import dev.broadsheet.runtime.folder.ResourceFolder;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The README and docs/ agree with the product. */
class ManualIT {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```yaml\n(.*?)```");
  private static final Pattern LINK = Pattern.compile("]\\(([^)#:]*)(?:#([^)]*))?\\)");

  /** What a part of a spec is added to. */
  private static final Map<String, Map<String, ?>> SPECS =
      Map.of(
          "Publication",
              Map.of(
                  "publisher",
                  Map.of("secretName", "s"),
                  "articles",
                  List.of(Map.of("schema", "a", "name", "b"))),
          "Subscription", Map.of("publication", "p", "subscriber", Map.of("secretName", "s")));

  static Stream<String> pages() {
    return Stream.concat(
        Stream.of("README.md", "CHANGELOG.md"),
        Stream.of("docs/tasks/", "docs/reference/", "docs/internals/")
            .flatMap(
                folder ->
                    Stream.of(Project.file(folder).toFile().list())
                        .sorted()
                        .map(it -> folder + it)));
  }

  @Test
  void readmeLeadsToEveryPage() {
    assertThat(Project.text("README.md")).contains(pages().skip(1).toList());
  }

  static Stream<String> examples() {
    return pages()
        .flatMap(page -> EXAMPLE.matcher(Project.text(page)).results().map(it -> it.group(1)));
  }

  @ParameterizedTest
  @MethodSource("examples")
  void yamlExampleIsValid(String example) {
    JsonNode first = Project.documents(example).get(0);
    if (example.startsWith("# kustomization.yaml")) {
      first
          .path("resources")
          .forEach(
              it ->
                  assertThat(Project.file(it.asText().replace("../broadsheet/", "")))
                      .isDirectory());
      first
          .path("images")
          .forEach(
              it ->
                  assertThat(
                          Stream.of(Service.values())
                              .map(
                                  service ->
                                      Project.text("k8s/base/generated/" + service + ".yaml")))
                      .anyMatch(deployment -> deployment.contains(it.path("name").asText() + ":")));
    } else if (first.has("kind")) {
      assertThat(faults(example)).isEmpty();
    } else {
      JsonNode part = first.has("spec") ? first.path("spec") : first;
      assertThat(SPECS.keySet().stream().map(kind -> faults(completed(kind, part))))
          .anyMatch(List::isEmpty);
    }
  }

  private static String completed(String kind, JsonNode part) {
    Map<String, Object> spec = new HashMap<>(SPECS.get(kind));
    if (part.has("messages")) {
      spec.remove("subscriber");
    }
    part.properties().forEach(it -> spec.put(it.getKey(), it.getValue()));
    return Yaml.resource(kind, "x", spec);
  }

  private static List<String> faults(String yaml) {
    Path folder = Scratch.folder();
    Scratch.write(folder.resolve("example.yaml"), yaml);
    ResourceFolder.Contents contents = new ResourceFolder(folder).contents();
    Declarations declared = Declarations.of(contents);
    contents.documents().stream()
        .filter(
            it ->
                it.kind().equals(Document.SECRET)
                    && !yaml.contains("secretRef")
                    && !yaml.contains(".env:"))
        .forEach(
            it ->
                Secret.in(contents, it.namespace(), new SecretRef(it.name()), Role.PUBLISHER)
                    .engine());
    return Stream.concat(
            declared.problems().stream(),
            Stream.concat(declared.publications().stream(), declared.subscriptions().stream())
                .filter(it -> it.fault() != null)
                .map(it -> it.fault().cause()))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhere(String page) {
    assertThat(LINK.matcher(Project.text(page)).results())
        .allSatisfy(
            link -> {
              Path target =
                  link.group(1).isEmpty()
                      ? Project.file(page)
                      : Project.file(page).resolveSibling(link.group(1));
              assertThat(target).exists();
              if (link.group(2) != null) {
                assertThat(
                        Files.readAllLines(target).stream()
                            .filter(it -> it.startsWith("#"))
                            .map(
                                it ->
                                    it.replaceAll("^#+ |[^\\w -]", "")
                                        .replace(' ', '-')
                                        .toLowerCase(Locale.ROOT)))
                    .contains(link.group(2));
              }
            });
  }

  @Test
  void referenceFollowsTheDefinitions() throws IOException {
    String wanted =
        Reference.of(
            Stream.of("publications", "subscriptions")
                .map(
                    it ->
                        Project.documents(
                                Project.text(
                                    "libs/resources/target/crds/" + it + ".broadsheet.dev-v1.yml"))
                            .get(0))
                .toList());
    assertGenerated("docs/reference/fields.md", wanted);
  }

  @Test
  void listOfReasonsFollowsTheirType() throws IOException {
    assertGenerated("docs/reference/reasons.md", ReasonList.page());
  }

  private static void assertGenerated(String page, String wanted) throws IOException {
    if (Boolean.getBoolean("manifests.update")) {
      Files.writeString(Project.file(page), wanted);
      Assumptions.abort("rewritten");
    }
    assertThat(Project.text(page)).as("-Dmanifests.update rewrites it").isEqualTo(wanted);
  }
}
