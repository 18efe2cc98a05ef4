package dev.broadsheet.cli.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Api;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.folder.ResourceEdit;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Acts through kubectl, and so with its current context, namespace and login. */
public final class ClusterResources implements Resources {
  /** How long after a failure the API is not tried again, so that a wait stays quick without it. */
  private static final Duration REST = Duration.ofSeconds(10);

  private final Kubectl kubectl;
  private @Nullable PortForward forward;
  private @Nullable UserError unreachable;
  private Instant nextTry = Instant.MIN;

  /** Takes the address at which no run was found. */
  public ClusterResources(String triedFirst) {
    this.kubectl = new Kubectl("no run answers at " + triedFirst);
  }

  /** Those of every namespace, for a login that may list them. */
  @Override
  public List<ResourceView> all(Kind kind) {
    try {
      return list(type(kind), "--all-namespaces");
    } catch (UserError e) {
      return own(kind);
    }
  }

  @Override
  public List<ResourceView> own(Kind kind) {
    return list(type(kind));
  }

  @Override
  public List<ResourceView> all(Kind kind, String namespace, String name) {
    return get(type(kind), namespace, name).map(ResourceView::new).stream().toList();
  }

  /** Never another than kubectl would take, since that may be another team's. */
  @Override
  public String namespaceOf(Kind kind, String name) {
    return kubectl.namespace();
  }

  @Override
  public Optional<String> annotation(Kind kind, ResourceView resource, String key) {
    return Optional.ofNullable(resource.json().at("/metadata/annotations").path(key).textValue());
  }

  @Override
  public void annotate(Kind kind, ResourceView resource, String key, @Nullable String value) {
    ObjectNode patch = patch(resource, Requests.verb(key), value);
    patch.withObject("/metadata/annotations").put(key, value);
    send(kind, resource, patch);
  }

  @Override
  public void pause(Kind kind, ResourceView resource, boolean paused) {
    if (resource.spec(ResourceEdit.PAUSED).asBoolean() != paused) {
      ObjectNode patch = patch(resource, ResourceEdit.PAUSED, resource.generation() + 1);
      patch.putObject("spec").put(ResourceEdit.PAUSED, paused);
      send(kind, resource, patch);
    }
  }

  @Override
  public List<UUID> delete(Kind kind, ResourceView resource, boolean abandon) {
    UUID uid = resource.uid().orElseThrow();
    ObjectNode patch = patch(resource, "delete", uid);
    send(kind, resource, patch);
    kubectl.run(
        "delete",
        "--wait=false",
        "--ignore-not-found",
        "--namespace=" + resource.namespace(),
        type(kind) + "/" + resource.ownName());
    // Only now, or a deletion that is refused would leave it for the next one.
    if (abandon) {
      patch.withObject("/metadata/annotations").put(Api.ABANDON, "true");
      try {
        send(kind, resource, patch);
      } catch (UserError e) {
        if (!all(kind, resource.namespace(), resource.ownName()).isEmpty()) {
          throw e;
        }
      }
    }
    return List.of(uid);
  }

  @Override
  public void declare(Kind kind, String namespace, String name, JsonNode spec) {
    kubectl.runWith(
        Resources.manifest(kind, namespace, name, spec).toString(),
        "apply",
        "--server-side",
        "--field-manager=broadsheet",
        "--force-conflicts",
        "--filename=-");
  }

  /** The services see only a Secret that has the label. */
  @Override
  public Secret secret(String namespace, SecretRef reference, Role role) {
    return Secret.inCluster(
        namespace,
        reference,
        role,
        name ->
            get("secret", namespace, name)
                .filter(it -> it.at("/metadata/labels").has(Api.ROLE_LABEL)));
  }

  @Override
  public ApiClient api() {
    if (forward != null && forward.isOpen()) {
      return forward.api();
    }
    if (unreachable != null && nextTry.isAfter(Instant.now())) {
      throw unreachable;
    }
    close();
    try {
      forward = new PortForward(kubectl);
      return forward.api();
    } catch (UserError e) {
      unreachable = e;
      nextTry = Instant.now().plus(REST);
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String place() {
    return "the Kubernetes context " + kubectl.run("config", "current-context").strip();
  }

  /** The UID makes the server refuse it if another object has taken the name. */
  private static ObjectNode patch(ResourceView resource, String verb, @Nullable Object value) {
    ObjectNode patch = JsonNodeFactory.instance.objectNode();
    patch
        .putObject("metadata")
        .put("uid", resource.uid().orElseThrow().toString())
        .putObject("annotations")
        .put(Requests.REQUESTED_BY, Resources.requestedBy(verb, value));
    return patch;
  }

  private void send(Kind kind, ResourceView resource, JsonNode patch) {
    kubectl.run(
        "patch",
        "--namespace=" + resource.namespace(),
        type(kind) + "/" + resource.ownName(),
        "--type=merge",
        "--patch=" + patch);
  }

  private List<ResourceView> list(String... what) {
    return kubectl.list(what).stream().map(ResourceView::new).toList();
  }

  private Optional<JsonNode> get(String type, String namespace, String name) {
    return kubectl.get("--namespace=" + namespace, type + "/" + name, "--ignore-not-found");
  }

  private static String type(Kind kind) {
    return kind.label() + "s." + Api.GROUP;
  }

  @Override
  public void close() {
    if (forward != null) {
      forward.close();
    }
  }
}
