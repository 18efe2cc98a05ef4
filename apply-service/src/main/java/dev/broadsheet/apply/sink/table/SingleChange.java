package dev.broadsheet.apply.sink.table;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.apply.sink.FailedCommands;
import dev.broadsheet.apply.sink.RowFaults;
import dev.broadsheet.apply.stream.Replay;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.SubscriptionSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies one change by itself, so that a conflict can be resolved, or its row named. */
final class SingleChange {

  private final TableSink sink;
  private final FailedCommands failures;
  private final Change change;
  private final long command;
  private final CommandName name;

  private final boolean repairing;
  private final SubscriptionSpec.OnConflict policy;

  /** Whether its write was refused under a savepoint, which leaves the transaction usable. */
  private boolean undone;

  SingleChange(
      TableSink sink,
      FailedCommands failures,
      Change change,
      Transaction transaction,
      long command) {

    this.sink = sink;
    this.failures = failures;
    this.change = change;
    this.command = command;
    this.name = new CommandName(transaction.position(), command);
    // A repair is about to correct whatever is skipped, and a dropped table stops no other.
    this.repairing =
        sink.session().lifecycle().state().isRepairing(change.table().name())
            || (change.table().version().wasDropped() && sink.known().knowsAllArticles());
    this.policy =
        repairing ? SubscriptionSpec.OnConflict.Skip : sink.subscription().spec().onConflict();
  }

  /** May throw {@link Replay}. */
  void apply() {
    if (change instanceof Change.Discard && failures.isAbsent(command)) {
      return;
    }
    boolean found;
    try {
      boolean asItIs =
          policy == SubscriptionSpec.OnConflict.Stop || sink.procedures().isUsers(change);
      found = asItIs ? write(change) || (skips() && missing(change)) : resolve(change);
    } catch (ReplicationException e) {
      Fault fault = e.fault();
      if (fault.severity() != Fault.Severity.ROW) {
        throw e;
      }
      if (change instanceof Change.Discard && fault.is(Reason.RowNotFound)) {
        failures.absent(command);
        throw new Replay();
      }
      awaitDefinition();
      if (repairing || (skips() && fault.is(Reason.DuplicateKey, Reason.RowNotFound))) {
        if (undone) {
          sink.conflicts().add(change, name, fault.reason(), ConflictLog.Resolution.Skipped, null);
          return;
        }
        // The error has ended the transaction.
        failures.refused(command, fault.reason());
        throw new Replay();
      }
      throw stop(fault.within(" was refused. ", fault.remedy() + orRewrite())).exception(e);
    }
    if (!found) {
      if (!change.table().partitions().isEmpty()) {
        awaitDefinition();
      }
      String what =
          " found no row, or more than one, on the subscriber (SQL Server's 20598)."
              + (policy == SubscriptionSpec.OnConflict.Overwrite
                  ? " Overwrite needs one row, or else every value to insert it with."
                  : "");
      throw stop(Reason.RowNotFound.fault(
                  what,
                  "Put that row back on the subscriber, once; replication then goes on."
                      + orRewrite())
              .as(Fault.Severity.PERMANENT))
          .exception();
    }
  }

  /** For a partition that is gone. The table of its rows need not have had them all. */
  void applyAside(TableWriter writer) {
    try {
      if (change instanceof Change.Insert insert) {
        writer.insert(List.of(insert.row()));
      } else if (change instanceof Change.Update update) {
        if (!writer.update(List.of(update)) && update.after().isWhole()) {
          writer.insert(List.of(update.after()));
        }
      } else if (change instanceof Change.Truncate) {
        writer.truncate(RowSet.ALL);
      } else {
        writer.delete(List.of(requireNonNull(change.subject())));
      }
    } catch (ReplicationException e) {
      if (e.fault().severity() == Fault.Severity.TRANSIENT) {
        throw e;
      }
      failures.refused(command, e.fault().reason());
      throw new Replay();
    }
  }

  private void awaitDefinition() {
    TableName table = change.table().name();
    if (!repairing && sink.refusals().mayPass(table)) {
      failures.commitEarlier(command);
      throw sink.refusals().refused(change.table());
    }
  }

  /**
   * Looks before it writes, since an error would end the transaction. Returns false if the policy
   * has no answer.
   */
  private boolean resolve(Change next) {
    Table table = next.table();
    Row subject = next.subject();
    if (subject == null || next instanceof Change.Discard) {
      return write(next);
    }
    if (table.key().isEmpty()) {
      return write(next) || missing(next);
    }
    List<Row> found = sink.mapping().writer(table).find(subject);
    if (found.size() > 1) {
      return repairing && record(Reason.DuplicateKey, found.get(0));
    }
    if (next instanceof Change.Insert) {
      return found.isEmpty()
          ? write(next)
          : record(Reason.DuplicateKey, found.get(0))
              && (skips() || write(new Change.Update(table, null, subject)));
    }
    if (found.isEmpty()) {
      return missing(next);
    }
    if (next instanceof Change.Update update && !subject.agrees(update.after(), table.identity())) {
      // The subscriber may take the old key and the new for the same.
      List<Row> inTheWay = sink.mapping().writer(table).find(update.after());
      if (!inTheWay.isEmpty() && !inTheWay.equals(found)) {
        return record(Reason.DuplicateKey, inTheWay.get(0))
            && (skips() || (write(new Change.Delete(table, update.after())) && write(next)));
      }
    }
    return write(next);
  }

  private boolean missing(Change next) {
    if (skips() || !(next instanceof Change.Update update)) {
      return record(Reason.RowNotFound, null);
    }
    Row row =
        update.before() == null || !next.table().key().isEmpty()
            ? update.after()
            : update.after().over(update.before());
    return row.isWhole()
        && record(Reason.RowNotFound, null)
        && resolve(new Change.Insert(next.table(), row));
  }

  private boolean skips() {
    return policy == SubscriptionSpec.OnConflict.Skip;
  }

  private boolean record(Reason type, @Nullable Row found) {
    sink.conflicts()
        .add(
            change,
            name,
            type.name(),
            skips() ? ConflictLog.Resolution.Skipped : ConflictLog.Resolution.Overwritten,
            found);
    return true;
  }

  private boolean write(Change next) {
    if (next instanceof Change.Truncate) {
      if (sink.shares().truncate(next.table(), name) != Shares.Left.NOTHING) {
        // The inserts that follow, as in a refresh, would meet the rows that had to stay.
        sink.schemas().resynchronize(next.table().name());
      }
      return true;
    }
    if (!skips()
        || !sink.subscriber().hasSavepoints()
        || sink.procedures().styleOf(next.table()).hasCalls()) {
      return sink.procedures().deliver(next);
    }
    undone = true;
    boolean found = sink.subscriber().attempt(() -> sink.procedures().deliver(next));
    undone = false;
    return found;
  }

  private Fault stop(Fault refusal) {
    failures.commitEarlier(command);
    return RowFaults.ofCommand(change, name, refusal);
  }

  private String orRewrite() {
    TableName table = change.table().name();
    return " Or correct the table with "
        + Remedies.repair(table.toString())
        + ", or copy it again with "
        + Remedies.reinitialize(table.toString())
        + ".";
  }
}
