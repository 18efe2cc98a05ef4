package dev.broadsheet.apply.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.apply.activity.Activity;
import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.lifecycle.Assignment;
import dev.broadsheet.apply.lifecycle.State;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.state.Counter;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.apply.stream.CommandFeed;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.ConflictReport;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Pass;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.resources.TableActivity;
import dev.broadsheet.resources.TableState;
import dev.broadsheet.runtime.metrics.GaugeKind;
import dev.broadsheet.runtime.work.Run;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts together what a subscription's sessions have committed, as its reports, its requests for
 * snapshots and its list of tables. Any thread may call it.
 */
public final class Reporter implements AutoCloseable {
  private static final Duration LIST_EVERY = Duration.ofSeconds(1);

  private final Run run;
  private final SubscriptionEntry subscription;
  private final UUID uid;
  private final Activity activity;
  private final Clock clock;
  private final Map<Integer, Assignment> workers = new TreeMap<>();
  private final Map<Integer, String> details = new TreeMap<>();
  private final Map<Integer, Fault> faults = new TreeMap<>();
  private final Map<TableName, Long> copied = new HashMap<>();
  private final Map<String, Long> expected = new HashMap<>();
  private Map<TableName, Boolean> tables = Map.of();
  private State state = State.of(TableStates.NONE, null);
  private @Nullable Progress progress;
  private Progress.Upkeep upkeep = Progress.Upkeep.NONE;
  private volatile @Nullable Instant stored;
  private long conflictsElsewhere;
  private Instant listed = Instant.MIN;
  private boolean outdated;
  private Set<String> published = Set.of();

  public Reporter(Run run, SubscriptionEntry subscription, Activity activity, Clock clock) {
    this.run = run;
    this.subscription = subscription;
    this.uid = subscription.meta().uid();
    this.activity = activity;
    this.clock = clock;
    run.partialFault(null);
  }

  /**
   * Has each commit of the stream reported.
   *
   * @param known gives the tables that it has met, and whether each is still published
   */
  public void follow(ApplySession stream, Supplier<Map<TableName, Boolean>> known) {
    stream.enlist(new ActivityKeeper(stream, activity, true, run, this::outdate));
    stream.enlist(
        new ApplySession.Participant() {
          private long version = -1;

          @Override
          public void committed() {
            StateRecords records = stream.records();
            streamCommitted(stream, version == records.version() ? null : known.get());
            version = records.version();
          }
        });
  }

  /** Has the commits of any other session counted. */
  public void count(ApplySession session) {
    session.enlist(new ActivityKeeper(session, activity, false, run, this::outdate));
  }

  /** Each table's, as it has been committed. */
  public Map<String, TableActivity> activity() {
    return activity.tables(clock.instant());
  }

  private synchronized void outdate() {
    outdated = true;
  }

  private synchronized void streamCommitted(
      ApplySession stream, @Nullable Map<TableName, Boolean> known) {
    // A count of conflicts changes a record too, and is no reason to list every table at once.
    boolean moved =
        known != null
            && (progress == null
                || !known.equals(tables)
                || !stream.lifecycle().state().equals(state));
    if (known != null) {
      tables = known;
      state = stream.lifecycle().state();
      Set<Integer> numbers = state.workers().stream().map(Assignment::worker).collect(toSet());
      Stream.of(workers, details, faults)
          .forEach(it -> it.keySet().removeIf(number -> number > 0 && !numbers.contains(number)));
      state.workers().forEach(it -> workers.putIfAbsent(it.worker(), it));
      run.partialFault(faults.values().stream().findFirst().orElse(null));
      StateRecords records = stream.records();
      upkeep =
          new Progress.Upkeep(
              state.check() == null ? null : state.check().shown(),
              Counter.CONFLICTS.total(records),
              Counter.DELETED_ROWS.total(records),
              Counter.OVERWRITTEN_ROWS.total(records),
              !numbers.isEmpty(),
              state.taken(subscription.requests(), subscription.spec().schedule() != null));
    }
    Bookmark durable = stream.durable();
    boolean placeless =
        state.tables().isCopyingAll()
            || (durable.frame() == 0
                && state.tables().catchingUp().stream()
                    .anyMatch(it -> it.tables() == null && !it.given()));
    Progress reached = progress;
    // A commit that applies nothing says nothing of latency.
    if (reached == null
        || reached.offset() != durable.offset()
        || !reached.position().equals(durable.position())
        || reached.initializing() != placeless) {
      reached =
          Progress.reached(
              durable.position(), durable.command(), durable.offset(), durable.asOf(), placeless);
      Instant at = stored;
      progress = at == null ? reached : reached.storedAt(at);
    }
    report(moved);
  }

  /** Forgets an earlier worker that had the same number. */
  public synchronized void workerStarted(Assignment worker) {
    workers.put(worker.worker(), worker);
    details.remove(worker.worker());
    workerFailed(worker.worker(), null, clock.instant());
    report(true);
  }

  public synchronized void workerCommitted(Assignment worker) {
    Assignment old = workers.replace(worker.worker(), worker);
    outdated = true;
    report(old != null && !old.states().equals(worker.states()));
  }

  /** Shows what has stopped a sync worker, or with null that nothing has. */
  public synchronized void workerFailed(int worker, @Nullable Fault fault, Instant began) {
    if (fault != null) {
      run.failedInPart(fault, began);
    }
    faults.compute(worker, (unused, old) -> fault);
    run.partialFault(faults.values().stream().findFirst().orElse(null));
  }

  /** Says what a session is doing for its tables. */
  public synchronized void doing(int session, String what) {
    details.put(session, what);
    if (session == 0) {
      run.initializing(what);
    }
  }

  /** For a session's commands. Takes what else to do whenever they are getting on well. */
  public CommandFeed.Listener commands(int session, Runnable healthy) {
    return new CommandFeed.Listener() {
      @Override
      public void next(Instant at) {
        if (session == 0) {
          stored = at;
        }
      }

      @Override
      public void applied(long rows, long bytes) {
        if (session == 0) {
          run.meters().count(rows, bytes);
        }
      }

      @Override
      public void healthy() {
        healthy.run();
        if (session == 0) {
          showActivity();
        }
      }
    };
  }

  private synchronized void showActivity() {
    if (state.allAreStreaming()) {
      run.running();
    } else {
      run.initializing(
          details.entrySet().stream()
              .filter(
                  it ->
                      it.getKey() == 0
                          ? state.tables().isDoing(Sync.Kind.REPAIR)
                          : !requireNonNull(workers.get(it.getKey())).onlyCatchesUp())
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse(
                  workers.values().stream().allMatch(Assignment::onlyCatchesUp)
                      ? "Applying the changes made while the tables were copied."
                      : "Waiting for a snapshot."));
    }
    list(false);
  }

  /** Takes the article of each table or partition that is to be counted. */
  public PassCounter countPass(
      Pass.Kind kind, Map<TableName, TableName> articles, Map<String, Long> estimates) {
    return new PassCounter(this, kind, articles, estimates);
  }

  synchronized void show(
      @Nullable Pass pass, Map<TableName, Long> rows, Map<String, Long> estimates) {
    run.pass(pass);
    if (pass != null && pass.kind() == Pass.Kind.Snapshot) {
      run.meters()
          .show(
              Map.of(
                  GaugeKind.SNAPSHOT_TABLES,
                  (double) pass.tables(),
                  GaugeKind.SNAPSHOT_LOADED_TABLES,
                  (double) pass.finishedTables(),
                  GaugeKind.SNAPSHOT_LOADED_ROWS,
                  (double) pass.rows()));
    }
    copied.putAll(rows);
    expected.putAll(estimates);
    outdated |= !rows.isEmpty();
    list(false);
  }

  /** Counts a snapshot's rows and bytes. */
  public void loaded(long rows, long bytes) {
    run.meters().count(rows, bytes);
  }

  /** Takes a line for each thing that a copy has left out. */
  public void notices(List<String> all) {
    run.notices(all);
  }

  /** Takes what a commit has added to {@code broadsheet.conflict}. */
  public void recorded(ConflictLog.Recorded recorded) {
    recorded.conflicts().forEach(run.meters()::resolved);
    recorded
        .rows()
        .forEach(
            (table, rows) ->
                run.operation(
                    OperationRecord.Type.RowsReplaced,
                    String.format(
                        Locale.ROOT,
                        "Rows of %s that no command named: %,d deleted, %,d overwritten. See %s.",
                        table,
                        rows.deleted(),
                        rows.overwritten(),
                        Remedies.command("conflicts SUBSCRIPTION"))));
  }

  /** Takes how many of the subscription's conflicts another database has recorded. */
  public synchronized void conflictsElsewhere(long count) {
    conflictsElsewhere = count;
  }

  private void report(boolean moved) {
    if (progress != null) {
      long needed =
          workers.values().stream()
              .mapToLong(it -> it.bookmark().offset())
              .reduce(progress.offset(), Math::min);
      run.progress(progress.with(upkeep.withMoreConflicts(conflictsElsewhere), needed));
    }
    if (moved) {
      Map<Integer, SnapshotOrder> own = new HashMap<>();
      Optional<Sync> sync = Optional.ofNullable(state.tables().sync());
      sync.map(Sync::order).ifPresent(it -> own.put(0, it));
      workers.forEach(
          (number, worker) ->
              Optional.ofNullable(worker.states().sync())
                  .map(Sync::order)
                  .ifPresent(it -> own.put(number, it)));
      run.post(new SnapshotRequest(uid, sync.isPresent() && !own.containsKey(0), own));
    }
    list(moved);
  }

  private void list(boolean now) {
    if (now
        || (outdated && listed.plus(LIST_EVERY).plus(activity.pause()).isBefore(clock.instant()))) {
      listed = clock.instant();
      Map<String, TableActivity> counts = activity.tables(listed);
      // A rate falls without any commit.
      outdated = counts.values().stream().anyMatch(it -> it.changesPerSecond() > 0);
      List<TableReport.Line> lines =
          TableLines.of(tables, state.tables(), workers.values(), copied, expected, counts);
      noteRemoved(lines);
      run.post(TableReport.of(uid, lines));
      run.post(new ConflictReport(uid, activity.conflicts()));
    }
  }

  private void noteRemoved(List<TableReport.Line> lines) {
    Map<Boolean, Set<String>> byRemoval =
        lines.stream()
            .collect(
                Collectors.partitioningBy(
                    it -> it.state() == TableState.Removed,
                    Collectors.mapping(TableReport.Line::table, toSet())));
    requireNonNull(byRemoval.get(true)).stream()
        .filter(published::contains)
        .forEach(
            it ->
                run.operation(
                    OperationRecord.Type.SchemaChanged,
                    it + " is no longer published. Its rows stay."));
    published = requireNonNull(byRemoval.get(false));
  }

  /** Lists what the last commits have done. */
  @Override
  public synchronized void close() {
    list(outdated && progress != null);
  }
}
