package dev.broadsheet.runtime.folder;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One YAML document that has a known kind and a name.
 *
 * @param location its file and line
 * @param body with every scalar as text, so that {@code 007} and {@code no} stay what was typed
 * @param twin the location of another document with the same kind and name, if there is one
 * @param lines the location of each field, by a path such as {@code spec.articles[0].name}
 */
public record Document(
    String kind,
    String namespace,
    String name,
    String location,
    JsonNode body,
    @Nullable String twin,
    Map<String, String> lines) {

  public static final String SECRET = "Secret";
  public static final String PUBLICATION = "Publication";
  public static final String SUBSCRIPTION = "Subscription";

  /** Where a field is, or else the nearest one around it. */
  public String locate(String path) {
    int last = Math.max(path.lastIndexOf('.'), path.lastIndexOf('['));
    return lines.getOrDefault(path, last < 0 ? location : locate(path.substring(0, last)));
  }

  Document repeatedAt(String other) {
    return new Document(kind, namespace, name, location, body, other, lines);
  }

  Document withBody(JsonNode edited) {
    return new Document(kind, namespace, name, location, edited, twin, lines);
  }

  /** Leaves the body out, since it may be a Secret's. */
  @Override
  public String toString() {
    return kind + " " + name + " (" + location + ")";
  }
}
