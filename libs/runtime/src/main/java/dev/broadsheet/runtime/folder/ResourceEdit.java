package dev.broadsheet.runtime.folder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Requests;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a command has set in a folder's resource, in the place of an edit of its user's file. It
 * stands until another takes its place, the user edits that same field, or the resource is deleted.
 *
 * @param field {@link #PAUSED}, or the name of an annotation
 * @param value null to take the field away
 * @param was what the user's file had there
 * @param by the value of {@link Requests#REQUESTED_BY}
 */
@RegisterForReflection(registerFullHierarchy = true)
public record ResourceEdit(
    Kind kind,
    UUID uid,
    String namespace,
    String name,
    String field,
    @Nullable String value,
    @Nullable String was,
    String by) {
  public static final String PAUSED = "paused";

  /** What a document has in a field that can be edited. */
  public static @Nullable String valueIn(Document document, String field) {
    JsonNode value = document.body().at(parentOf(field)).path(field);
    return value.isMissingNode() || value.isNull() ? null : value.asText();
  }

  boolean isOf(Document document) {
    return document.kind().equals(kind.name())
        && document.namespace().equals(namespace)
        && document.name().equals(name);
  }

  /** Whether the user has edited its field since. */
  boolean isOverruledBy(Document document) {
    return !Objects.equals(valueIn(document, field), was);
  }

  /** A document without a spec is left as it is, to be refused. */
  Document appliedTo(Document document) {
    if (!document.body().path("spec").isObject()) {
      return document;
    }
    ObjectNode body = document.body().deepCopy();
    ObjectNode metadata = body.withObjectProperty("metadata");
    if (!metadata.path("annotations").isObject()) {
      metadata.putObject("annotations");
    }
    metadata.withObjectProperty("annotations").put(Requests.REQUESTED_BY, by);
    ObjectNode parent = body.withObject(parentOf(field));
    if (value == null) {
      parent.remove(field);
    } else {
      parent.put(field, value);
    }
    return document.withBody(body);
  }

  private static String parentOf(String field) {
    return field.equals(PAUSED) ? "/spec" : "/metadata/annotations";
  }
}
