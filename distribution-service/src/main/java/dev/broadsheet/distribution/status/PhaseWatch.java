package dev.broadsheet.distribution.status;

import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.resources.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Finds the changes of phase that belong in the history. */
public final class PhaseWatch {
  /** Every edit and request passes through Pending, which is news only if it lasts. */
  private static final Duration PENDING = Duration.ofSeconds(10);

  /** After a restart of everything, the last reports are old until the other services are up. */
  private static final Duration STARTUP = Duration.ofSeconds(30);

  private final OperationHistory history;
  private final Instant started;
  private final Map<UUID, Optional<Phase>> recorded = new HashMap<>();
  private final Map<UUID, Instant> pendingSince = new HashMap<>();

  /** The history has to be complete by the first look. */
  public PhaseWatch(OperationHistory history, Instant started) {
    this.history = history;
    this.started = started;
  }

  /** Takes statuses that quote no values. */
  public List<OperationRecord> changes(Statuses statuses) {
    recorded.keySet().removeIf(uid -> !statuses.catalog().has(uid));
    pendingSince.keySet().retainAll(recorded.keySet());
    List<OperationRecord> changes = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      for (CatalogEntry entry : statuses.catalog().entries(kind).values()) {
        UUID uid = entry.meta().uid();
        Health health = statuses.health(entry);
        Optional<Phase> before = recorded.computeIfAbsent(uid, history::lastPhase);
        if (isSettled(uid, health, statuses.now()) && !before.equals(Optional.of(health.phase()))) {
          recorded.put(uid, Optional.of(health.phase()));
          String message = entry.commands(statuses.commands()).fill(sentence(before, health));
          changes.add(
              OperationRecord.of(
                      kind,
                      entry.meta(),
                      statuses.now(),
                      OperationRecord.Type.PhaseChanged,
                      message)
                  .entering(health.phase()));
        }
      }
    }
    return changes;
  }

  private boolean isSettled(UUID uid, Health health, Instant now) {
    if (health.phase() == Phase.Pending) {
      return pendingSince.computeIfAbsent(uid, unused -> now).plus(PENDING).isBefore(now);
    }
    pendingSince.remove(uid);
    return !Set.of("NotReporting", "PublicationNotReady").contains(health.reason())
        || started.plus(STARTUP).isBefore(now);
  }

  private static String sentence(Optional<Phase> before, Health health) {
    return "It is "
        + health.phase()
        + before.map(it -> ", and was " + it).orElse("")
        + "."
        + (health.isTrouble() || health.phase() == Phase.Pending
            ? " " + health.reason() + ": " + health.message()
            : "");
  }
}
