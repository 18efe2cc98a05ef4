package dev.broadsheet.apply.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.Schedule;
import dev.broadsheet.resources.Validation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle's moves for annotations that have new values, and for the schedule of validations.
 */
final class RequestRules {
  private RequestRules() {}

  static State take(State stored, Situation situation) {
    Requests requests = situation.wanted().requests();
    State state =
        once(
            stored,
            Requests.REINITIALIZE,
            requests.reinitialize(),
            (it, value) ->
                situation.wanted().first()
                    ? it
                    : reinitialize(it, Requests.table(value), situation));
    state = once(state, Requests.REPAIR, requests.repair(), RequestRules::repair);
    state = once(state, Requests.SYNC, requests.sync(), (it, value) -> it.syncedAt(Instant.EPOCH));
    // A validation that is asked for replaces any other, and waits for the end of a repair.
    if (state.running().filter(Check::repair).isEmpty()) {
      state =
          once(
              state,
              Requests.VALIDATE,
              requests.validate(),
              (it, value) ->
                  it.with(
                          it.tables().isDoing(Sync.Kind.VALIDATION)
                              ? it.tables().doing(null)
                              : it.tables())
                      .with(
                          Check.started(
                              value, false, Requests.table(value).map(List::of).orElse(null))));
    }
    return schedule(state, situation);
  }

  static Optional<Instant> nextValidation(State state, Situation situation) {
    Schedule schedule = situation.wanted().validation();
    return schedule == null
        ? Optional.empty()
        : Optional.ofNullable(state.scheduled()).map(schedule::after);
  }

  private static State once(
      State state,
      String annotation,
      @Nullable String value,
      BiFunction<State, String, State> effect) {
    return value != null && state.isNew(annotation, value)
        ? effect.apply(state.handling(annotation, value), value)
        : state;
  }

  private static State reinitialize(State state, Optional<TableName> table, Situation situation) {
    if (table.isEmpty()) {
      State whole = Handover.dissolve(state).withoutMismatch();
      TableStates tables = whole.tables();
      return whole.with(
          new TableStates(
              tables.pending(),
              new Sync(Sync.Kind.COPY, situation.newOrder().apply(null), null),
              List.of(),
              tables.unindexed(),
              List.of()));
    }
    UnaryOperator<TableStates> reload =
        it -> withoutComparison(it).with(List.of(table.get()), TableStates.Need.RELOAD);
    return state.workerOf(table.get()).isEmpty()
        ? state.with(reload.apply(state.tables()))
        : state.withWorkers(
            state.workers().stream()
                .map(
                    it ->
                        it.tables().contains(table.get())
                            ? it.with(reload.apply(it.states()), it.check())
                            : it)
                .toList());
  }

  /**
   * An unfinished repair may have skipped commands already, so its tables are taken over. Each
   * worker gets its part at once, since a conflict may be what has stopped it.
   */
  private static State repair(State state, String value) {
    List<TableName> unfinished =
        state.running().filter(Check::repair).isPresent()
            ? requireNonNull(state.check()).remaining()
            : List.<TableName>of();
    Check repair =
        Check.started(
            value,
            true,
            Requests.table(value)
                .filter(any -> unfinished != null)
                .map(
                    it ->
                        Stream.concat(Stream.of(it), requireNonNull(unfinished).stream())
                            .distinct()
                            .toList())
                .orElse(null));
    List<Assignment> workers = new ArrayList<>();
    for (Assignment worker : state.workers()) {
      List<TableName> part = worker.tables().stream().filter(repair::covers).toList();
      workers.add(
          part.isEmpty()
              ? worker
              : worker.with(withoutComparison(worker.states()), Check.started(value, true, part)));
    }
    return state.with(repair).with(withoutComparison(state.tables())).withWorkers(workers);
  }

  private static TableStates withoutComparison(TableStates tables) {
    return tables.isDoing(Sync.Kind.COPY) ? tables : tables.doing(null);
  }

  private static State schedule(State state, Situation situation) {
    if (situation.wanted().validation() == null
        || state.running().isPresent()
        || !state.tables().needsNoSnapshot()) {
      return state;
    }
    Optional<Instant> due = nextValidation(state, situation);
    if (due.isEmpty()) {
      return state.scheduledAt(situation.now());
    }
    return due.get().isAfter(situation.now())
        ? state
        : state
            .scheduledAt(situation.now())
            .with(
                new Check(
                    false,
                    null,
                    Validation.started(due.get().toString()),
                    state.check() == null ? null : state.check().status(),
                    0,
                    null));
  }
}
