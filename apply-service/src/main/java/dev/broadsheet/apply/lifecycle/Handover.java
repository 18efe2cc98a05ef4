package dev.broadsheet.apply.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The life cycle's moves between the stream and its sync workers. */
final class Handover {
  private Handover() {}

  /**
   * Gives a free worker the tables that wait, with those that foreign keys tie to them. Tied tables
   * take their commands in one session, so they go on waiting while a worker has any of those.
   */
  static State assign(State state, Situation situation) {
    TableStates tables = state.tables();
    Check repair = state.running().filter(it -> it.repair() && it.remaining() != null).orElse(null);
    List<TableName> toRepair =
        repair == null
            ? List.of()
            : requireNonNull(repair.remaining()).stream()
                .filter(it -> state.workerOf(it).isEmpty())
                .toList();
    List<TableName> waiting =
        Stream.concat(tables.withWork().stream(), toRepair.stream()).distinct().toList();
    OptionalInt free =
        IntStream.rangeClosed(1, Lifecycle.MOST_WORKERS)
            .filter(n -> state.workers().stream().noneMatch(it -> it.worker() == n))
            .findFirst();
    boolean repairsAll =
        state.workers().isEmpty()
            && state.running().filter(it -> it.repair() && it.remaining() == null).isPresent();
    if (waiting.isEmpty() || free.isEmpty() || repairsAll) {
      return state;
    }
    List<TableName> tied = situation.tiedTo().apply(waiting);
    if (tied.stream().anyMatch(it -> state.workerOf(it).isPresent())) {
      return state;
    }
    Assignment worker =
        new Assignment(
            free.getAsInt(),
            Stream.concat(waiting.stream(), tied.stream()).distinct().toList(),
            situation.bookmark(),
            tables,
            repair == null || toRepair.isEmpty()
                ? null
                : Check.started(repair.status().request(), true, toRepair));
    return state
        .with(tables.without(any -> true).withUnindexed(List.of()))
        .withWorkers(Stream.concat(state.workers().stream(), Stream.of(worker)).toList());
  }

  /** Takes back the tables of a worker that {@link Assignment#canJoin}. */
  static State join(State state, Assignment worker, Situation situation) {
    List<StartPositions> starts = new ArrayList<>(worker.states().catchingUp());
    starts.add(StartPositions.of(worker.tables(), worker.bookmark().position(), List.of()));
    TableStates tables = state.tables().startingAt(starts);
    Bookmark stream = situation.bookmark();
    // If the two are level, no further frame may come to say so.
    State joined =
        state
            .with(stream.frame() > 0 ? tables.passing(stream.position()) : tables)
            .withWorkers(
                state.workers().stream().filter(it -> it.worker() != worker.worker()).toList());
    Check part = worker.check();
    return part == null
        ? joined
        : joined
            .running()
            .filter(it -> it.repair() && it.status().request().equals(part.status().request()))
            .map(it -> joined.with(it.joining(part, worker.tables(), situation.now())))
            .orElse(joined);
  }

  /** Takes back every worker's tables as they are. */
  static State dissolve(State state) {
    State left = state;
    for (Assignment worker : state.workers()) {
      left = takeBack(left, worker);
    }
    return left;
  }

  /**
   * For a worker that will not finish. The stream has passed its tables' commands, so each needs a
   * snapshot.
   */
  static State takeBack(State state, Assignment worker) {
    TableStates theirs = abandonSync(worker.states());
    TableStates tables =
        state
            .tables()
            .with(worker.tables(), TableStates.Need.RESYNC)
            .withUnindexed(
                Stream.concat(state.tables().unindexed().stream(), theirs.unindexed().stream())
                    .toList());
    for (TableStates.Need need : TableStates.Need.values()) {
      tables = tables.with(theirs.needing(need::equals), need);
    }
    return state
        .with(tables)
        .withWorkers(
            state.workers().stream().filter(it -> it.worker() != worker.worker()).toList());
  }

  /** The tables of a copy that is given up still need one. It must not be a copy of them all. */
  static TableStates abandonSync(TableStates tables) {
    Sync sync = tables.sync();
    return (sync != null && sync.kind() == Sync.Kind.COPY
            ? tables.with(requireNonNull(sync.tables()), TableStates.Need.COPY)
            : tables)
        .doing(null);
  }
}
