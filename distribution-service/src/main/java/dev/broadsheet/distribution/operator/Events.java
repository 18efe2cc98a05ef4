package dev.broadsheet.distribution.operator;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.resources.Api;
import dev.broadsheet.resources.Phase;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Records a resource's new reasons and notices. One that comes again raises its Event's count. */
final class Events {
  private static final int LONGEST_MESSAGE = 1000;

  private final Clock clock;
  private final KubernetesClient client;
  private final String instance;
  private final Map<String, Map<String, Event>> recorded = new HashMap<>();

  Events(KubernetesClient client, String instance, Clock clock) {
    this.clock = clock;
    this.client = client;
    this.instance = instance;
  }

  void announce(HasMetadata object, JsonNode before, JsonNode after) {
    JsonNode ready = StatusThrottle.ready(after);
    String reason = ready.path("reason").asText();
    String phase = after.path("phase").asText();
    if (!reason.equals(StatusThrottle.ready(before).path("reason").asText())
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
        new EventBuilder()
            .withNewMetadata()
            .withNamespace(metadata.getNamespace())
            .withName(
                earlier == null
                    ? metadata.getName() + "." + UUID.randomUUID()
                    : earlier.getMetadata().getName())
            .endMetadata()
            .withInvolvedObject(
                new ObjectReferenceBuilder()
                    .withApiVersion(Api.GROUP + "/" + Api.VERSION)
                    .withKind(object.getKind())
                    .withNamespace(metadata.getNamespace())
                    .withName(metadata.getName())
                    .withUid(metadata.getUid())
                    .build())
            .withType(type)
            .withReason(reason)
            .withMessage(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)))
            .withNewSource("broadsheet", instance)
            .withFirstTimestamp(earlier == null ? time : earlier.getFirstTimestamp())
            .withLastTimestamp(time)
            .withCount(earlier == null ? 1 : earlier.getCount() + 1)
            .build();
    own.put(reason, event);
    // This also creates it again if it has expired.
    client
        .v1()
        .events()
        .inNamespace(metadata.getNamespace())
        .resource(event)
        .forceConflicts()
        .serverSideApply();
  }
}
