package dev.broadsheet.distribution.operator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.distribution.source.ClusterKind;
import dev.broadsheet.distribution.source.ClusterSource;
import dev.broadsheet.distribution.source.ResourceSource;
import dev.broadsheet.distribution.status.Overview;
import dev.broadsheet.distribution.status.ProgressBoard;
import dev.broadsheet.distribution.status.Statuses;
import dev.broadsheet.resources.Api;
import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.Threads;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each object's finalizer and status in step with the catalog, while this instance leads. It
 * decides nothing about replication, and so goes on reporting when Kafka is away.
 */
@Singleton
final class Operator {
  private static final Logger LOG = Logger.getLogger(Operator.class);
  private static final Duration TICK = Duration.ofMillis(500);

  /** How far back operations become Events. It covers a change of leader. */
  private static final Duration RECENT = Duration.ofMinutes(5);

  private final Clock clock;
  private final Overview overview;
  private final ProgressBoard board;
  private final ObjectMapper mapper;
  private final StatusThrottle throttle = new StatusThrottle();
  private @Nullable Leadership leadership;
  private String lastError = "";

  Operator(Overview overview, ProgressBoard board, ObjectMapper mapper, Clock clock) {
    this.board = board;
    this.clock = clock;
    this.overview = overview;
    this.mapper = mapper;
  }

  void start(@Observes StartupEvent event, ResourceSource source, Settings settings) {
    if (source instanceof ClusterSource cluster) {
      Leadership lease = new Leadership(cluster.cluster(), settings.host(), overview::isInformed);
      leadership = lease;
      Events events = new Events(cluster.cluster().client(), settings.host(), clock);
      Threads.keepRunning(
          "operator",
          () -> {
            while (true) {
              if (lease.isHeld() && source.isLoaded()) {
                reconcile(cluster, events);
              }
              Thread.sleep(TICK.toMillis());
            }
          });
    }
  }

  void stop(@Observes ShutdownEvent event) {
    if (leadership != null) {
      leadership.close();
    }
  }

  private void reconcile(ClusterSource source, Events events) {
    Map<String, JsonNode> statuses = statuses(true);
    Set<String> present = new HashSet<>();
    for (ClusterKind<?> kind : source.kinds()) {
      for (GenericKubernetesResource object : kind.objects()) {
        String uid = object.getMetadata().getUid();
        present.add(uid);
        try {
          if (!object.isMarkedForDeletion() && !object.hasFinalizer(Api.FINALIZER)) {
            setFinalizer(kind, object, true);
          } else if (object.isMarkedForDeletion()
              && object.hasFinalizer(Api.FINALIZER)
              && overview.lacks(UUID.fromString(uid))) {
            setFinalizer(kind, object, false);
          } else if (statuses.containsKey(uid)) {
            setStatus(kind, object, statuses.get(uid), events);
          }
        } catch (KubernetesClientException e) {
          complain(object.getKind() + " " + object.getMetadata().getName(), e);
        }
      }
    }
    try {
      events.announce(board.operations().since(clock.instant().minus(RECENT)));
    } catch (KubernetesClientException e) {
      complain("an Event", e);
    }
    throttle.retain(present);
    events.retain(present);
  }

  private Map<String, JsonNode> statuses(boolean withValues) {
    Map<String, JsonNode> all = new HashMap<>();
    if (overview.isSettled()) {
      Statuses now = overview.statuses(withValues);
      Stream.concat(now.publications().stream(), now.subscriptions().stream())
          .forEach(it -> all.put(it.getMetadata().getUid(), mapper.valueToTree(it.getStatus())));
    }
    return all;
  }

  /** The version makes the server refuse it if the list has changed meanwhile. */
  private void setFinalizer(ClusterKind<?> kind, GenericKubernetesResource object, boolean wanted) {
    ObjectNode patch = mapper.createObjectNode();
    ArrayNode finalizers =
        patch
            .putObject("metadata")
            .put("resourceVersion", object.getMetadata().getResourceVersion())
            .putArray("finalizers");
    object.getFinalizers().stream()
        .filter(it -> !it.equals(Api.FINALIZER))
        .forEach(finalizers::add);
    if (wanted) {
      finalizers.add(Api.FINALIZER);
    }
    kind.handle(object).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
  }

  private void setStatus(
      ClusterKind<?> kind, GenericKubernetesResource object, JsonNode wanted, Events events) {
    String uid = object.getMetadata().getUid();
    JsonNode shown =
        mapper.valueToTree(object.getAdditionalProperties().getOrDefault("status", Map.of()));
    JsonNode next = throttle.due(uid, shown, wanted, clock.instant()).orElse(null);
    if (next != null) {
      // Another object may have taken the name.
      ArrayNode patch = mapper.createArrayNode();
      patch.addObject().put("op", "test").put("path", "/metadata/uid").put("value", uid);
      patch.addObject().put("op", "add").put("path", "/status").set("value", next);
      kind.handle(object)
          .subresource("status")
          .patch(PatchContext.of(PatchType.JSON), patch.toString());
      if (StatusThrottle.isNews(shown, next)) {
        // More people may read Events than the resource, so they quote no values.
        events.announce(object, shown, statuses(false).getOrDefault(uid, shown));
      }
    }
  }

  /** A conflict, or an object that has gone, only means that the watch is a moment behind. */
  private void complain(String what, KubernetesClientException e) {
    String error =
        "status " + e.getCode() + (e.getStatus() == null ? "" : " " + e.getStatus().getReason());
    if (e.getCode() != 404 && e.getCode() != 409 && !error.equals(lastError)) {
      lastError = error;
      LOG.warnf(
          "Cannot write %s: %s. Check the API server, the CRDs and this service's RoleBinding.",
          what, error);
    }
  }
}
