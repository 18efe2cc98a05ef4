package dev.broadsheet.cli.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.cli.status.Nearest;
import dev.broadsheet.cli.status.PassView;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Api;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** An installation's resources, through which a command acts: in a folder, or on Kubernetes. */
public interface Resources extends AutoCloseable {
  /** All that this user may see. */
  List<ResourceView> all(Kind kind);

  /** Those that a command without a name means: on Kubernetes, only the current namespace's. */
  default List<ResourceView> own(Kind kind) {
    return all(kind);
  }

  /** Those that have a name: a living one, and in a folder earlier ones that are being deleted. */
  List<ResourceView> all(Kind kind, String namespace, String name);

  /** The namespace that is meant by a name without one. */
  String namespaceOf(Kind kind, String name);

  Optional<String> annotation(Kind kind, ResourceView resource, String key);

  /** Sets an annotation, or with null removes it. */
  void annotate(Kind kind, ResourceView resource, String key, @Nullable String value);

  void pause(Kind kind, ResourceView resource, boolean paused);

  /**
   * Returns the UIDs that it has asked to have deleted. In a folder, that lasts while this is open.
   */
  List<UUID> delete(Kind kind, ResourceView resource, boolean abandon);

  /** Creates a resource, or edits one that was created in this way. */
  void declare(Kind kind, String namespace, String name, JsonNode spec);

  Secret secret(String namespace, SecretRef reference, Role role);

  /** Throws if it cannot be reached. */
  ApiClient api();

  /** For a sentence: which installation it is. */
  String place();

  @Override
  void close();

  /** Takes a name as a user gives it. */
  default Optional<ResourceView> find(Kind kind, String name) {
    return atName(kind, name, (namespace, own) -> find(kind, namespace, own));
  }

  /** Asks for something by the namespace and own name that a user's name stands for. */
  default <T> T atName(Kind kind, String name, BiFunction<String, String, T> ask) {
    String[] parts = name.split("/", 2);
    return ask.apply(
        parts.length == 1 ? namespaceOf(kind, name) : parts[0], parts[parts.length - 1]);
  }

  default Optional<ResourceView> find(Kind kind, String namespace, String name) {
    return all(kind, namespace, name).stream()
        .min(Comparator.comparing(ResourceView::isBeingDeleted));
  }

  /** The same, but it throws if there is none. */
  default ResourceView named(Kind kind, String name) {
    return find(kind, name).orElseThrow(() -> unknown(kind, name));
  }

  default UserError unknown(Kind kind, String name) {
    List<String> names =
        all(kind).stream()
            .map(it -> it.ownName().equals(name) ? it.namespace() + "/" + name : it.name())
            .toList();
    return new UserError(
        "there is no " + kind.label() + " named " + name + "." + Nearest.to(name, names));
  }

  /** A resource as it is now. Throws if it has gone. */
  default ResourceView again(Kind kind, ResourceView resource) {
    return find(kind, resource.namespace(), resource.ownName())
        .orElseThrow(() -> new UserError("the " + kind + " " + resource.name() + " has gone."));
  }

  /** A bar for the snapshot, validation or repair that is under way. */
  default Optional<String> progress(ResourceView subscription) {
    try {
      return api().progress().stream()
          .filter(it -> it.isOf(subscription))
          .map(PassView::bar)
          .findFirst();
    } catch (UserError e) {
      return Optional.empty();
    }
  }

  /** The value of {@link Requests#REQUESTED_BY} for this user. Takes what a label is made of. */
  static String requestedBy(String verb, @Nullable Object value) {
    return System.getProperty("user.name") + " " + Requests.label(verb, value == null ? "" : value);
  }

  static ObjectNode manifest(Kind kind, String namespace, String name, JsonNode spec) {
    ObjectNode resource =
        JsonNodeFactory.instance
            .objectNode()
            .put("apiVersion", Api.GROUP + "/" + Api.VERSION)
            .put("kind", kind.name());
    resource.putObject("metadata").put("name", name).put("namespace", namespace);
    return resource.set("spec", spec);
  }
}
