package dev.broadsheet.runtime.spec;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.resources.Requests;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A resource as its user wrote it: with a spec, or with the fault that keeps it from having one.
 *
 * @param stored null for one in a folder, which has only its name
 * @param requestedBy its annotation {@link Requests#REQUESTED_BY}, or empty
 */
public record Declared<S>(
    String namespace,
    String name,
    @Nullable S spec,
    @Nullable Fault fault,
    @Nullable Stored stored,
    Requests requests,
    String requestedBy) {

  /** What an API server knows of a resource. */
  public record Stored(UUID uid, long generation, Stage stage) {}

  /** Where a stored resource is in its life. */
  public enum Stage {
    /** It has no finalizer yet, so nothing may be created for it. */
    NEW,
    GUARDED,
    DELETING,
    /** It is to go even if its database cannot be cleaned. */
    ABANDONED
  }

  public Declared(String namespace, String name, @Nullable S spec, @Nullable Fault fault) {
    this(namespace, name, spec, fault, null);
  }

  public Declared(
      String namespace,
      String name,
      @Nullable S spec,
      @Nullable Fault fault,
      @Nullable Stored stored) {
    this(namespace, name, spec, fault, stored, Requests.NONE, "");
  }

  /** Only the word that a resource is to go. */
  public static <S> Declared<S> deletion(UUID uid, boolean abandon) {
    return new Declared<>(
        "", "", null, null, new Stored(uid, 0, abandon ? Stage.ABANDONED : Stage.DELETING));
  }

  /** Whether its user has deleted it. */
  public boolean isDeleted() {
    return stored != null
        && (stored.stage() == Stage.DELETING || stored.stage() == Stage.ABANDONED);
  }

  public Declared<S> storedAs(Stored object) {
    return new Declared<>(namespace, name, spec, fault, object, requests, requestedBy);
  }

  public Declared<S> askedBy(String annotation) {
    return new Declared<>(namespace, name, spec, fault, stored, requests, annotation);
  }

  /** Who has made a request, if the annotation speaks of that one. Takes its label. */
  public Optional<String> requester(String label) {
    return Optional.of(requestedBy)
        .filter(it -> it.endsWith(" " + label))
        .map(it -> it.substring(0, it.length() - label.length() - 1));
  }

  public boolean is(Meta meta) {
    return stored == null ? meta.answersTo(namespace, name) : stored.uid().equals(meta.uid());
  }
}
