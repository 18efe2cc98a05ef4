package dev.broadsheet.apply.lifecycle;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.Validation;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a session has stored of its life cycle. A sync worker has only the first two.
 *
 * @param handled for each annotation, its latest values that have been acted on
 * @param scheduled when the schedule of validations was last acted on, or first seen
 * @param synced when a subscription with a schedule last set out to catch up, and did
 */
public record State(
    TableStates tables,
    @Nullable Check check,
    List<Assignment> workers,
    Map<String, List<String>> handled,
    @Nullable Instant scheduled,
    @Nullable Instant synced) {
  /** An old value may come back with an old manifest. */
  private static final int REMEMBERED = 50;

  public static State of(TableStates tables, @Nullable Check check) {
    return new State(tables, check, List.of(), Map.of(), null, null);
  }

  /** The validation or repair that is under way. */
  public Optional<Check> running() {
    return Optional.ofNullable(check).filter(Check::running);
  }

  /** Whether a repair is about to correct a table, so that its conflicts can be skipped. */
  public boolean isRepairing(TableName table) {
    return check != null && check.repair() && check.covers(table);
  }

  /** Whether a reader of the subscriber sees a state that the publisher was in. */
  public boolean allAreStreaming() {
    return tables.needsNoSnapshot()
        && tables.catchingUp().isEmpty()
        && tables.unindexed().isEmpty()
        && workers.isEmpty()
        && running().filter(Check::repair).isEmpty();
  }

  public Optional<Assignment> workerOf(TableName table) {
    return workers.stream().filter(it -> it.tables().contains(table)).findFirst();
  }

  public State with(TableStates next) {
    return new State(next, check, workers, handled, scheduled, synced);
  }

  public State with(Check next) {
    return new State(tables, next, workers, handled, scheduled, synced);
  }

  public State syncedAt(Instant time) {
    return new State(tables, check, workers, handled, scheduled, time);
  }

  /** What a validation has found says nothing of a new copy. */
  State withoutMismatch() {
    return check != null && check.status().result() == Validation.Result.Mismatch
        ? new State(tables, null, workers, handled, scheduled, synced)
        : this;
  }

  State withWorkers(List<Assignment> next) {
    return new State(
        tables,
        check,
        next.stream().sorted(Comparator.comparing(Assignment::worker)).toList(),
        handled,
        scheduled,
        synced);
  }

  State scheduledAt(Instant time) {
    return new State(tables, check, workers, handled, time, synced);
  }

  /** Whether an annotation has a value that has not been acted on. */
  public boolean isNew(String annotation, @Nullable String value) {
    return value != null && !handled.getOrDefault(annotation, List.of()).contains(value);
  }

  /**
   * Those of some requests whose effects are stored. With a schedule, a sync's is to have caught
   * up.
   */
  public Map<String, String> taken(Requests requests, boolean hasSchedule) {
    Map<String, String> taken = new HashMap<>(requests.values());
    taken.entrySet().removeIf(it -> isNew(it.getKey(), it.getValue()));
    if (hasSchedule && Instant.EPOCH.equals(synced)) {
      taken.remove(Requests.SYNC);
    }
    return taken;
  }

  State handling(String annotation, String value) {
    Map<String, List<String>> next = new HashMap<>(handled);
    next.put(
        annotation,
        Stream.concat(Stream.of(value), handled.getOrDefault(annotation, List.of()).stream())
            .limit(REMEMBERED)
            .toList());
    return new State(tables, check, workers, next, scheduled, synced);
  }
}
