package dev.broadsheet.system.manifests;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;

/** Writes docs/reference/fields.md from the CRDs. */
final class Reference {
  private final StringBuilder page = new StringBuilder();

  static String of(List<JsonNode> definitions) {
    Reference reference = new Reference();
    reference.page.append(
        """
        <!-- Generated from the CRDs. To update it, see docs/internals/testing.md. -->
        # Fields

        [Resources](resources.md) has an example, and `kubectl explain` has this list too. A field in bold is required.
        """);
    for (JsonNode definition : definitions) {
      for (String part : List.of("spec", "status")) {
        JsonNode schema =
            definition.at("/spec/versions/0/schema/openAPIV3Schema/properties/" + part);
        reference.page.append(
            "\n## %s %s\n\n| Field | Type | Meaning |\n|---|---|---|\n"
                .formatted(definition.at("/spec/names/kind").asText(), part));
        reference.fields("", schema);
      }
    }
    return reference.page.toString();
  }

  private void fields(String prefix, JsonNode schema) {
    List<String> required = schema.path("required").valueStream().map(JsonNode::asText).toList();
    for (Map.Entry<String, JsonNode> entry : schema.path("properties").properties()) {
      JsonNode field = entry.getValue();
      String path = prefix + entry.getKey() + (field.has("items") ? "[]" : "");
      JsonNode element = field.has("items") ? field.path("items") : field;
      page.append(
          "| %s | %s | %s%s |\n"
              .formatted(
                  (required.contains(entry.getKey()) ? "**`%s`**" : "`%s`").formatted(path),
                  type(element),
                  field.path("description").asText().replaceAll("[|*<_]", "\\\\$0"),
                  field.has("default")
                      ? " By default `" + field.path("default").asText("{}") + "`."
                      : ""));
      // Kubernetes has its own reference for those.
      if (!entry.getKey().equals("conditions")) {
        fields(path + ".", element);
      }
    }
  }

  private static String type(JsonNode field) {
    if (field.has("enum")) {
      return field
          .path("enum")
          .valueStream()
          .map(it -> "`" + it.asText() + "`")
          .collect(joining(", "));
    }
    return field.path("type").asText()
        + (field.has("minimum") ? " from " + field.path("minimum").asLong() : "")
        + (field.has("maximum") ? " to " + field.path("maximum").asLong() : "")
        + (field.has("maxLength") ? " of up to " + field.path("maxLength").asLong() : "");
  }
}
