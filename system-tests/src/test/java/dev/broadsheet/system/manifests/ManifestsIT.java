package dev.broadsheet.system.manifests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.runtime.folder.ResourceFolder;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.system.harness.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The committed manifests are what the build generates. {@code -Dmanifests.update} rewrites them.
 */
class ManifestsIT {

  @ParameterizedTest
  @ValueSource(strings = {"publications", "subscriptions"})
  void definitionsFollowTheJavaTypes(String plural) throws IOException {
    check(
        "k8s/base/generated/" + plural + ".yaml",
        "libs/resources",
        Project.text("libs/resources/target/crds/" + plural + ".broadsheet.dev-v1.yml")
            .replaceFirst("^#.*\n", ""));
  }

  /** Quarkus also writes a Service, which nothing needs. A JVM's image differs only in its tag. */
  @ParameterizedTest
  @EnumSource
  void deploymentsFollowTheServicesSettings(Service service) throws IOException {
    String deployment =
        Stream.of(
                Project.text(service + "-service/target/kubernetes/kubernetes.yml")
                    .split("(?m)^---\n"))
            .filter(it -> it.contains("\nkind: Deployment\n"))
            .findFirst()
            .orElseThrow();

    check(
        "k8s/base/generated/" + service + ".yaml",
        "the service's Quarkus settings",
        deployment.replace("-jvm\n", "\n"));
  }

  @Test
  void operatorsRulesAreTheAlerts() throws IOException {
    check(
        "k8s/overlays/prometheus-operator/generated/rules.yaml",
        "k8s/monitoring/alerts.yaml",
        "apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nmetadata:\n  name: broadsheet\nspec:\n"
            + Project.text("k8s/monitoring/alerts.yaml").indent(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"k8s/examples", "trial/resources", "examples/service-broker"})
  void examplesAreValid(String folder) {
    Declarations declared = Declarations.of(new ResourceFolder(Project.file(folder)).contents());

    assertThat(declared.problems()).isEmpty();
    assertThat(declared.publications()).isNotEmpty().allMatch(it -> it.fault() == null);
    assertThat(declared.subscriptions()).isNotEmpty().allMatch(it -> it.fault() == null);
  }

  @Test
  void trialMountsFilesThatExist() {
    assertThat(
            Project.documents(Project.text("compose.yaml"))
                .get(0)
                .path("services")
                .findValues("volumes")
                .stream()
                .flatMap(JsonNode::valueStream)
                .map(volume -> Project.file(volume.asText().split(":")[0])))
        .isNotEmpty()
        .allMatch(Files::exists);
  }

  private static void check(String committed, String source, String generated) throws IOException {
    String wanted =
        "# Generated from "
            + source
            + ". To update it, see docs/internals/testing.md.\n"
            + generated;
    if (Boolean.getBoolean("manifests.update")) {
      Files.writeString(Project.file(committed), wanted);
      Assumptions.abort("rewritten");
    }
    assertThat(content(Project.text(committed)))
        .as(committed + "; -Dmanifests.update rewrites it")
        .isEqualTo(content(wanted));
  }

  /** Quarkus writes labels and ports in no fixed order. */
  private static List<JsonNode> content(String yaml) {
    List<JsonNode> documents = Project.documents(yaml);
    for (JsonNode document : documents) {
      for (JsonNode ports : document.findValues("ports")) {
        List<JsonNode> sorted =
            ports
                .valueStream()
                .sorted(Comparator.comparing(it -> it.path("name").asText()))
                .toList();
        ((ArrayNode) ports).removeAll().addAll(sorted);
      }
    }
    return documents;
  }
}
