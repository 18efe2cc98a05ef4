package dev.broadsheet.distribution.operator;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.resources.Api;
import dev.broadsheet.resources.Phase;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Records a resource's operations, and its new phases, reasons and notices. A reason that comes
 * again raises its Event's count.
 */
final class Events {
  private static final int LONGEST_MESSAGE = 1000;

  private final Clock clock;
  private final KubernetesClient client;
  private final String instance;
  private final Map<String, Map<String, Event>> recorded = new HashMap<>();
  private final Set<OperationRecord> announced = new HashSet<>();

  Events(KubernetesClient client, String instance, Clock clock) {
    this.clock = clock;
    this.client = client;
    this.instance = instance;
  }

  void announce(HasMetadata object, JsonNode before, JsonNode after) {
    JsonNode ready = StatusThrottle.ready(after);
    String reason = ready.path("reason").asText();
    String phase = after.path("phase").asText();
    if (!(reason.equals(StatusThrottle.ready(before).path("reason").asText())
            && phase.equals(before.path("phase").asText()))
        && !phase.equals(Phase.Pending.name())) {
      boolean trouble = phase.equals(Phase.Stopped.name()) || phase.equals(Phase.Retrying.name());
      String message = ready.path("message").asText();
      record(
          object,
          trouble ? "Warning" : "Normal",
          reason,
          message.isEmpty() ? "It is ready." : message);
    }
    String notices =
        after
            .path("notices")
            .valueStream()
            .filter(notice -> before.path("notices").valueStream().noneMatch(notice::equals))
            .map(JsonNode::asText)
            .collect(joining(" "));
    if (!notices.isEmpty()) {
      record(object, "Warning", "Notice", notices);
    }
  }

  /**
   * Takes the latest operations, the newest first. Each Event is named after its operation, so a
   * new leader adds none twice. Phases are announced from the statuses, which go on without Kafka,
   * but for a Pending that has lasted.
   */
  void announce(List<OperationRecord> latest) {
    announced.retainAll(Set.copyOf(latest));
    for (int i = latest.size() - 1; i >= 0; i--) {
      OperationRecord it = latest.get(i);
      if (!announced.contains(it)
          && (it.phase() == null || it.phase() == Phase.Pending)
          && !it.name().endsWith(PublicationEntry.hubOf(""))) {
        String time = it.at().truncatedTo(ChronoUnit.SECONDS).toString();
        applyOnce(
            it,
            about(it.kind().name(), it.namespace(), it.name(), it.uid().toString(), it.sentence())
                .editMetadata()
                .withName(it.name() + "." + it.id())
                .endMetadata()
                .withType("Normal")
                .withReason(it.type().name())
                .withFirstTimestamp(time)
                .withLastTimestamp(time)
                .withCount(1)
                .build());
      }
    }
  }

  void retain(Set<String> uids) {
    recorded.keySet().retainAll(uids);
  }

  private void record(HasMetadata object, String type, String reason, String message) {
    ObjectMeta metadata = object.getMetadata();
    Map<String, Event> own = recorded.computeIfAbsent(metadata.getUid(), unused -> new HashMap<>());
    Event earlier = own.get(reason);
    Instant now = clock.instant();
    String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
    Event event =
        about(
                object.getKind(),
                metadata.getNamespace(),
                metadata.getName(),
                metadata.getUid(),
                message)
            .editMetadata()
            .withName(
                earlier == null
                    ? metadata.getName() + "." + UUID.randomUUID()
                    : earlier.getMetadata().getName())
            .endMetadata()
            .withType(type)
            .withReason(reason)
            .withFirstTimestamp(earlier == null ? time : earlier.getFirstTimestamp())
            .withLastTimestamp(time)
            .withCount(earlier == null ? 1 : earlier.getCount() + 1)
            .build();
    own.put(reason, event);
    apply(event);
  }

  private EventBuilder about(
      String kind, String namespace, String name, String uid, String message) {
    return new EventBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .endMetadata()
        .withInvolvedObject(
            new ObjectReferenceBuilder()
                .withApiVersion(Api.GROUP + "/" + Api.VERSION)
                .withKind(kind)
                .withNamespace(namespace)
                .withName(name)
                .withUid(uid)
                .build())
        .withMessage(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)))
        .withNewSource("broadsheet", instance);
  }

  /** One that is refused, as in a namespace that is being deleted, must not hold up the rest. */
  private void applyOnce(OperationRecord operation, Event event) {
    try {
      apply(event);
    } catch (KubernetesClientException e) {
      if (e.getCode() < 400 || e.getCode() >= 429) {
        throw e;
      }
    }
    announced.add(operation);
  }

  /** This also creates it again if it has expired. */
  private void apply(Event event) {
    client
        .v1()
        .events()
        .inNamespace(event.getMetadata().getNamespace())
        .resource(event)
        .forceConflicts()
        .serverSideApply();
  }
}
