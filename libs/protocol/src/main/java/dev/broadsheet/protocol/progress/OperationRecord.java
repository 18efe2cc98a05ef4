package dev.broadsheet.protocol.progress;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.resources.Phase;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One entry in a resource's history of operations. It names its resource, which it outlasts.
 *
 * @param message quotes no keys or values
 * @param by who asked for it, by their own word
 * @param phase the new one, if that is what has changed
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record OperationRecord(
    Kind kind,
    UUID uid,
    String namespace,
    String name,
    Instant at,
    Type type,
    String message,
    @Nullable String by,
    @Nullable Phase phase) {
  public static final String KEY_PREFIX = "operation/";

  private static final int LONGEST = 2000;

  /** The names are also the reasons of Kubernetes Events. */
  public enum Type {
    Created,
    Edited,
    Requested,
    /** It has left its folder, or come back. */
    Absence,
    Deletion,
    PhaseChanged,
    SchemaChanged,
    Copied,
    Validated,
    Repaired,
    /** A repair that nobody asked for. */
    Resynchronised,
    /** Rows were deleted or overwritten that no command named. */
    RowsReplaced
  }

  public OperationRecord {
    message = message.length() > LONGEST ? message.substring(0, LONGEST) + "..." : message;
  }

  public static OperationRecord of(Kind kind, Meta meta, Instant at, Type type, String message) {
    return new OperationRecord(
        kind, meta.uid(), meta.namespace(), meta.name(), at, type, message, null, null);
  }

  public OperationRecord askedBy(@Nullable String who) {
    return new OperationRecord(kind, uid, namespace, name, at, type, message, who, phase);
  }

  public OperationRecord entering(Phase next) {
    return new OperationRecord(kind, uid, namespace, name, at, type, message, by, next);
  }

  public UUID id() {
    return UUID.nameUUIDFromBytes((uid + " " + at + " " + message).getBytes(UTF_8));
  }

  public String key() {
    return KEY_PREFIX + id();
  }

  /** Its message, with who asked for it. */
  public String sentence() {
    return by == null ? message : message + " By " + by + ".";
  }
}
