package dev.broadsheet.distribution.operator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Decides when a status is worth a write: news within a second, and moving numbers seldom. */
final class StatusThrottle {
  private static final Duration NEWS = Duration.ofSeconds(1);
  private static final Duration NUMBERS = Duration.ofSeconds(15);
  private static final String TIME = "lastTransitionTime";

  private final Map<String, Instant> written = new HashMap<>();

  /** The status to write now, if any. */
  Optional<JsonNode> due(String uid, JsonNode shown, JsonNode wanted, Instant now) {
    JsonNode next = wanted.deepCopy();
    if (ready(next) instanceof ObjectNode condition
        && condition.path("status").equals(ready(shown).path("status"))) {
      condition.set(TIME, ready(shown).path(TIME));
    }
    // A number's Java type depends on who parsed it.
    boolean same =
        next.equals(
            (left, right) ->
                left.equals(right)
                        || (left.isNumber()
                            && right.isNumber()
                            && left.asDouble() == right.asDouble())
                    ? 0
                    : 1,
            shown);
    Duration wait = isNews(shown, next) ? NEWS : NUMBERS;
    if (same || written.getOrDefault(uid, Instant.EPOCH).plus(wait).isAfter(now)) {
      return Optional.empty();
    }
    written.put(uid, now);
    return Optional.of(next);
  }

  void retain(Set<String> uids) {
    written.keySet().retainAll(uids);
  }

  static boolean isNews(JsonNode shown, JsonNode next) {
    return Stream.of("notices", "requests", "remedies")
            .anyMatch(field -> !shown.path(field).equals(next.path(field)))
        || Stream.of(
                "/phase",
                "/synced",
                "/observedGeneration",
                "/validation/request",
                "/validation/result",
                "/validation/message",
                "/conditions/0/reason",
                "/conditions/0/observedGeneration")
            .anyMatch(field -> !shown.at(field).asText().equals(next.at(field).asText()));
  }

  static JsonNode ready(JsonNode status) {
    return status.path("conditions").path(0);
  }
}
