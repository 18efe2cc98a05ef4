package dev.broadsheet.protocol.catalog;

import dev.broadsheet.model.fault.Remedies;
import java.util.UUID;

/**
 * A resource's identity and lifecycle. One that is deleted and created again has a new UID.
 *
 * @param generation rises with each change of the spec
 * @param deleting set from when the resource is removed until its clean-up is acknowledged
 * @param abandoned whether the deletion is to end even if the database cannot be cleaned
 */
public record Meta(
    UUID uid, String namespace, String name, long generation, boolean deleting, boolean abandoned) {

  public Meta atGeneration(long next) {
    return new Meta(uid, namespace, name, next, deleting, abandoned);
  }

  public Meta deleted(boolean abandon) {
    return new Meta(
        uid, namespace, name, deleting ? generation : generation + 1, true, abandoned || abandon);
  }

  /** Whether this is the living resource of that name. */
  public boolean answersTo(String otherNamespace, String otherName) {
    return !deleting && namespace.equals(otherNamespace) && name.equals(otherName);
  }

  /** As metrics name it. */
  public String qualifiedName() {
    return namespace + "/" + name;
  }

  /** What ends it in a folder. */
  public String deleteCommand(Kind kind) {
    return Remedies.command(
        "delete " + kind.label() + " " + (namespace.equals("default") ? name : qualifiedName()));
  }
}
