package dev.broadsheet.apply.sync;

import dev.broadsheet.apply.lifecycle.Check;
import dev.broadsheet.apply.lifecycle.Lifecycle;
import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.schema.KnownTable;
import dev.broadsheet.apply.schema.Refusals;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The life cycle's steps for a session that writes to tables, and so can repair them. */
public abstract class TableWork extends SinkWork {
  /** The faults that say the commands no longer lead on from the session's place. */
  private static final Set<Reason> LOST =
      Set.of(Reason.CommandsMissing, Reason.HistoryDiffers, Reason.DamagedRecord);

  protected final TableSink sink;
  private boolean rebased;
  private int snapshotsLeft = 3;

  protected TableWork(SessionContext context, TableSink sink, Situation.Wanted wanted) {
    super(context, sink.session(), sink, wanted);
    this.sink = sink;
  }

  @Override
  public final Optional<Instant> run(LifecycleRunner runner) throws InterruptedException {
    while (true) {
      try {
        return runner.run();
      } catch (Refusals.DefinitionNeeded e) {
        sink.refusals().answer(e, new ReadAhead(context.source(), context.clock())::definitions);
      } catch (ReplicationException e) {
        if (!recovers(e)) {
          throw sink.givingWay(e);
        }
      }
    }
  }

  private boolean recovers(ReplicationException e) {
    if (e.fault().is(Reason.CannotCreateTable)) {
      return createFunctions();
    }
    if (LOST.stream().anyMatch(e.fault()::is)) {
      return rebase();
    }
    return isRefusedRow(e) && leaveOutdatedSnapshot(e.fault());
  }

  @Override
  protected final boolean definitionsAreDue() {
    return sink.definitions().areDue();
  }

  @Override
  public final void updateDefinitions(boolean builds) {
    // Objects and definitions each have the other tried again, which must come to an end.
    if (sink.definitions().carry(builds)) {
      sink.afterNewTables();
    }
  }

  @Override
  public final void repair(Sync sync, LifecycleRunner.Commands commands)
      throws InterruptedException {
    new TableRepair(context.source(), sink, lease, context.reporter(), context.clock())
        .run(sync, commands);
  }

  /**
   * Gives up the session's place among the commands, if a repair of all its tables can make up for
   * them. Returns whether it can.
   */
  public final boolean rebase() {
    session.rollback();
    if (rebased
        || session
            .lifecycle()
            .state()
            .running()
            .filter(it -> it.repair() && coversAll(it))
            .isEmpty()) {
      return false;
    }
    rebased = true;
    stopOthers();
    List<TableName> tables =
        sink.known().all().stream()
            .map(KnownTable::name)
            .filter(session.lifecycle()::handles)
            .toList();
    session.lifecycle().store(Lifecycle.withoutCommands(session.lifecycle().state(), tables));
    PublicationTopics source = context.source();
    session.commit(
        Bookmark.unplaced(
            source.publication().meta().uid(), source.topics().end(source.commands())));
    return true;
  }

  private static boolean isRefusedRow(ReplicationException e) {
    return e.getCause() instanceof ReplicationException cause
        && cause.fault().severity() == Fault.Severity.ROW;
  }

  /** Only a few times, since a table that keeps changing would hide another cause for ever. */
  private boolean leaveOutdatedSnapshot(Fault refusal) {
    session.rollback();
    return snapshotsLeft-- > 0 && new OutdatedSnapshot(context.source(), session).leave(refusal);
  }

  /**
   * For a table that could not be created. Returns whether it has made a function that it may need.
   */
  protected boolean createFunctions() {
    return false;
  }

  protected abstract boolean coversAll(Check repair);

  /** Ends the work that runs beside this session. */
  protected void stopOthers() {}
}
