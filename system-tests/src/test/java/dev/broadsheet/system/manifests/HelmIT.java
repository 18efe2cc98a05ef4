package dev.broadsheet.system.manifests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Project;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chart gives what the Kustomize base and its overlays do. */
class HelmIT {
  @BeforeEach
  void needsTools() {
    assumeTrue(
        Program.isInstalled("helm") && Program.isInstalled("kubectl"), "needs helm and kubectl");
  }

  @ParameterizedTest
  @CsvSource({
    "base, apply.replicas=1",
    "overlays/strimzi, kafka.strimzi.enabled=true",
    "overlays/all-namespaces, namespaces={*}",
    "base overlays/prometheus-operator, monitoring.enabled=true"
  })
  void chartAgreesWithKustomize(String folders, String value) {
    String kustomized =
        Stream.of(folders.split(" "))
            .map(
                it ->
                    Program.run("", "kubectl", "kustomize", Project.file("k8s/" + it)).succeeded())
            .collect(joining("\n---\n"));

    assertThat(objects(template("broadsheet", value).succeeded())).isEqualTo(objects(kustomized));
  }

  @Test
  void valuesReachTheirObjectsAndNoRightIsGivenOutsideTheNamespacesServed() {
    Map<String, JsonNode> objects =
        objects(
            template(
                    "own",
                    "namespaces={a,b},image.repository=r.example.com/b,image.tag=v,apply.resources.limits.memory=2Gi,kafka.loginSecret=login,settings.BROADSHEET_MAXIMUM_RETENTION=9h")
                .succeeded());

    JsonNode container =
        objects.get("Deployment broadsheet-apply").at("/spec/template/spec/containers/0");
    assertThat(container.toString())
        .contains(
            "r.example.com/b/apply-service:v",
            "\"memory\":\"2Gi\"",
            "\"cpu\":\"100m\"",
            "\"login\"");
    assertThat(objects.get("ConfigMap broadsheet-settings").path("data").toString())
        .contains("\"a,b\"", "\"9h\"");
    assertThat(objects.keySet())
        .filteredOn(it -> it.startsWith("RoleBinding") && it.contains("secrets"))
        .containsExactly("RoleBinding a/broadsheet-secrets", "RoleBinding b/broadsheet-secrets");
    assertThat(objects.get("RoleBinding a/broadsheet-secrets").findValuesAsText("namespace"))
        .containsExactly("own", "own");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "kafka.bootstrapServer=k:9092 | bootstrapServer",
        "kafka.bootstrapServers=k | bootstrapServers",
        "namespaces={*,a} | namespaces"
      })
  void wrongValueIsRefusedByName(String value, String named) {
    Program refused = template("broadsheet", value);

    assertThat(refused.status()).isNotZero();
    assertThat(refused.output()).contains("schema", named);
  }

  private static Program template(String namespace, String values) {
    return Program.run(
        "",
        "helm",
        "template",
        "broadsheet",
        Project.file("k8s"),
        "--namespace",
        namespace,
        "--set",
        values);
  }

  /** By kind and name, less what each tool does in a way of its own. */
  private static Map<String, JsonNode> objects(String yaml) {
    Map<String, JsonNode> all = new TreeMap<>();
    for (JsonNode object :
        Project.documents(yaml.replaceAll("broadsheet-settings-\\w+", "broadsheet-settings"))) {
      if (object.has("kind") && !object.path("kind").asText().equals("Namespace")) {
        ObjectNode metadata = (ObjectNode) object.path("metadata");
        String namespace = metadata.path("namespace").asText("broadsheet");
        metadata.remove(List.of("namespace", "annotations"));
        if (object.path("kind").asText().equals("Deployment")) {
          metadata.withObjectProperty("labels").remove("app.kubernetes.io/managed-by");
          object
              .withObject("/spec/template/metadata/annotations")
              .remove("broadsheet.dev/settings");
        }
        all.put(
            object.path("kind").asText()
                + " "
                + (namespace.equals("broadsheet") ? "" : namespace + "/")
                + metadata.path("name").asText(),
            object);
      }
    }
    return all;
  }
}
