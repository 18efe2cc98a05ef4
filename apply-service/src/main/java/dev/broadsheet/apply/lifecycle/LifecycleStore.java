package dev.broadsheet.apply.lifecycle;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Keeps one session's {@link State} in the state records, so that it commits and rolls back with
 * the rows.
 */
public final class LifecycleStore {
  /**
   * A bookmark has this while there is work that the first release would not see. That release then
   * refuses the subscription.
   */
  static final String MARK = "{\"format\":2}";

  private static final String TABLES = "tables";
  private static final String CHECK = "check";
  private static final String WORKER = "worker/";
  private static final String SCHEDULED = "scheduled";
  private static final String SYNCED = "synced";

  private final StateRecords records;
  private final int session;
  private State state = State.of(TableStates.NONE, null);
  private Set<TableName> assigned = Set.of();
  private long readAt = -1;

  /** The latest values of one annotation that have been acted on. */
  @RegisterForReflection
  public record Handled(List<String> values) {}

  /** Takes 0 for the stream, or a sync worker's number. */
  public LifecycleStore(StateRecords records, int session) {
    this.records = records;
    this.session = session;
  }

  public int session() {
    return session;
  }

  /** The same object until a record changes. */
  public State state() {
    if (readAt != records.version()) {
      readAt = records.version();
      state = session == 0 ? ofStream() : State.of(assignment().states(), assignment().check());
      assigned =
          (session == 0 ? state.workers() : List.of(assignment()))
              .stream().flatMap(it -> it.tables().stream()).collect(toSet());
    }
    return state;
  }

  public TableStates tables() {
    return state().tables();
  }

  /** A sync worker's own. */
  public Assignment assignment() {
    return records.get(WORKER + session, Assignment.class).orElseThrow();
  }

  /** Whether a table is this session's. No other may write its rows, or its records. */
  public boolean handles(TableName table) {
    state();
    return session == 0
        ? assigned.isEmpty() || !assigned.contains(table)
        : assigned.contains(table);
  }

  /** Has some tables' commands passed over, until a snapshot has given them what they need. */
  public void require(Collection<TableName> tables, TableStates.Need need) {
    update(it -> it.with(tables.stream().filter(this::handles).toList(), need));
  }

  public void update(UnaryOperator<TableStates> change) {
    store(state().with(change.apply(tables())));
  }

  /** Writes only what differs, since a worker that is running writes its own record. */
  public void store(State next) {
    State old = state();
    if (session != 0) {
      records.put(WORKER + session, assignment().with(next.tables(), next.check()));
      return;
    }
    if (!next.tables().equals(old.tables())) {
      records.put(TABLES, next.tables());
    }
    Optional.ofNullable(next.check())
        .ifPresentOrElse(it -> records.put(CHECK, it), () -> records.remove(CHECK));
    Optional.ofNullable(next.scheduled()).ifPresent(it -> records.put(SCHEDULED, it));
    Optional.ofNullable(next.synced()).ifPresent(it -> records.put(SYNCED, it));
    next.handled().forEach((annotation, values) -> records.put(annotation, new Handled(values)));
    old.workers().stream()
        .filter(it -> next.workers().stream().noneMatch(other -> other.worker() == it.worker()))
        .forEach(
            it ->
                records.put(
                    WORKER + it.worker(),
                    new Assignment(it.worker(), List.of(), it.bookmark(), TableStates.NONE, null)));
    next.workers().forEach(it -> records.put(WORKER + it.worker(), it));
  }

  /** Readies a bookmark for a commit. A worker's is a part of its record. */
  public Bookmark place(Bookmark bookmark) {
    if (session == 0) {
      return bookmark.withInitialization(
          state().allAreStreaming() && tables().sync() == null ? null : MARK);
    }
    Assignment own = assignment();
    records.put(
        WORKER + session,
        new Assignment(session, own.tables(), bookmark, own.states(), own.check()));
    return bookmark;
  }

  private State ofStream() {
    Map<String, List<String>> handled = new HashMap<>();
    Requests.NAMES.forEach(
        name -> records.get(name, Handled.class).ifPresent(it -> handled.put(name, it.values())));
    return new State(
        records.get(TABLES, TableStates.class).orElse(TableStates.NONE),
        records.get(CHECK, Check.class).orElse(null),
        IntStream.rangeClosed(1, Lifecycle.MOST_WORKERS)
            .boxed()
            .flatMap(it -> records.get(WORKER + it, Assignment.class).stream())
            .filter(it -> !it.tables().isEmpty())
            .toList(),
        handled,
        records.get(SCHEDULED, Instant.class).orElse(null),
        records.get(SYNCED, Instant.class).orElse(null));
  }
}
