package dev.broadsheet.apply.command;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.snapshot.Initialization;
import dev.broadsheet.apply.state.Agenda;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import dev.broadsheet.runtime.progress.Progress;
import dev.broadsheet.runtime.work.Run;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Reports each commit to the subscriber, and how long after being stored its last frame got there.
 */
public final class Deliveries implements Destination.Listener {
  private final Run run;
  private @Nullable Instant stored;
  private @Nullable Progress last;
  private long elsewhere;

  public Deliveries(Run run) {
    this.run = run;
  }

  /** Notes when distribution stored the frame that is about to be applied. */
  void next(Instant storedAt) {
    stored = storedAt;
  }

  /** Takes how many of the subscription's conflicts another database has recorded. */
  public void conflictsElsewhere(long count) {
    elsewhere = count;
  }

  @Override
  public void around(Runnable step) {
    run.commit(step);
  }

  @Override
  public void committed(Bookmark durable, Agenda agenda, ConflictLog.Recorded recorded) {
    recorded.conflicts().forEach(run.meters()::resolved);
    recorded
        .rows()
        .forEach(
            (table, rows) ->
                run.log(
                    Logger.Level.INFO,
                    String.format(
                        Locale.ROOT,
                        "rows of %s that no command named: %,d deleted, %,d overwritten. See broadsheet.conflict on the subscriber.",
                        table,
                        rows.deleted(),
                        rows.overwritten())));
    Optional<Initialization> initialization = Initialization.of(durable);
    boolean initializing = initialization.filter(Initialization::holdsAllCommands).isPresent();
    SnapshotOrder wanted =
        initialization
            .filter(it -> !it.loaded())
            .map(it -> Optional.ofNullable(it.own()))
            .orElseGet(agenda::wanted)
            .orElse(null);
    Progress reached = last;
    // A commit that applies nothing says nothing of latency.
    if (reached == null
        || reached.offset() != durable.offset()
        || !reached.position().equals(durable.position())
        || reached.initializing() != initializing) {
      reached =
          Progress.reached(
              durable.position(),
              durable.command(),
              durable.offset(),
              durable.asOf(),
              initializing);
      reached = stored == null ? reached : reached.storedAt(stored);
    }
    last = reached;
    run.progress(
        reached.with(
            new Progress.Upkeep(
                wanted,
                agenda.validation().orElse(null),
                agenda.conflicts() + elsewhere,
                agenda.deletedRows(),
                agenda.overwrittenRows())));
  }

  @Override
  public void shareNotices(List<String> notices) {
    run.shareNotices(notices);
  }
}
