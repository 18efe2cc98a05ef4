package dev.broadsheet.apply.command;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.message.Messenger;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.SubscriptionEntry;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies one change by itself, so that a conflict can be resolved, or its row named. */
final class SingleChange {
  private static final String MISSING = "RowNotFound";
  private static final String DUPLICATE = "DuplicateKey";

  private final Destination destination;
  private final Caution caution;
  private final Change change;
  private final long command;
  private final CommandName name;
  private final Instant committedAt;
  private final boolean repairing;
  private final SubscriptionSpec.OnConflict policy;

  SingleChange(
      Destination destination,
      Caution caution,
      Change change,
      Transaction transaction,
      long command) {
    this.committedAt = transaction.committedAt();
    this.destination = destination;
    this.caution = caution;
    this.change = change;
    this.command = command;
    this.name = new CommandName(transaction.position(), command);
    // A repair is about to mend whatever is skipped.
    this.repairing = destination.agenda().isRepairing(change.table().name());
    this.policy =
        repairing
            ? SubscriptionSpec.OnConflict.Skip
            : destination.messenger().isPresent()
                ? SubscriptionSpec.OnConflict.Stop
                : destination.subscription().spec().onConflict();
  }

  /** May throw {@link Replay}. */
  void apply() {
    if (change instanceof Change.Discard && caution.isAbsent(command)) {
      return;
    }
    boolean found;
    try {
      boolean asItIs =
          policy == SubscriptionSpec.OnConflict.Stop || destination.courier().isUsers(change);
      found = asItIs ? write(change) || (skips() && missing(change)) : resolve(change);
    } catch (ReplicationException e) {
      Fault fault = e.fault();
      if (fault.severity() != Fault.Severity.ROW) {
        throw e;
      }
      if (change instanceof Change.Discard && fault.reason().equals(MISSING)) {
        caution.absent(command);
        throw new Replay();
      }
      if (repairing || (skips() && List.of(DUPLICATE, MISSING).contains(fault.reason()))) {
        // The error has ended the transaction.
        caution.refused(command, fault.reason());
        throw new Replay();
      }
      commitEarlier();
      throw stop(
              fault.reason(),
              " was refused. " + fault.cause(),
              " was refused. " + fault.causeWithoutValues(),
              fault.remedy())
          .exception(e);
    }
    if (!found) {
      commitEarlier();
      String what =
          " found no row, or more than one, on the subscriber (SQL Server's 20598)."
              + (policy == SubscriptionSpec.OnConflict.Overwrite
                  ? " Overwrite needs one row, or else every value to insert it with."
                  : "");
      throw stop(
              MISSING,
              what,
              what,
              "Put that row back on the subscriber, once; replication then goes on.")
          .exception();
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
    List<Row> found = destination.writer(table).find(subject);
    if (found.size() > 1) {
      return repairing && record(DUPLICATE, found.get(0));
    }
    if (next instanceof Change.Insert) {
      return found.isEmpty()
          ? write(next)
          : record(DUPLICATE, found.get(0))
              && (skips() || write(new Change.Update(table, null, subject)));
    }
    if (found.isEmpty()) {
      return missing(next);
    }
    if (next instanceof Change.Update update && !subject.agrees(update.after(), table.identity())) {
      // The subscriber may take the old key and the new for the same.
      List<Row> inTheWay = destination.writer(table).find(update.after());
      if (!inTheWay.isEmpty() && !inTheWay.equals(found)) {
        return record(DUPLICATE, inTheWay.get(0))
            && (skips() || (write(new Change.Delete(table, update.after())) && write(next)));
      }
    }
    return write(next);
  }

  private boolean missing(Change next) {
    if (skips() || !(next instanceof Change.Update update)) {
      return record(MISSING, null);
    }
    Row row =
        update.before() == null || !next.table().key().isEmpty()
            ? update.after()
            : update.after().over(update.before());
    return row.isWhole() && record(MISSING, null) && resolve(new Change.Insert(next.table(), row));
  }

  private boolean skips() {
    return policy == SubscriptionSpec.OnConflict.Skip;
  }

  private boolean record(String type, @Nullable Row found) {
    destination
        .conflicts()
        .add(
            change,
            name,
            type,
            skips() ? ConflictLog.Resolution.Skipped : ConflictLog.Resolution.Overwritten,
            found);
    return true;
  }

  private boolean write(Change next) {
    Optional<Messenger> messenger = destination.messenger();
    if (messenger.isPresent()) {
      messenger.get().send(next, name, committedAt);
    } else if (next instanceof Change.Truncate) {
      if (destination.shares().truncate(next.table(), name) != Shares.Left.NOTHING) {
        // The inserts that follow, as in a refresh, would meet the rows that had to stay.
        destination.schemas().resynchronize(next.table().name());
      }
    } else {
      return destination.courier().deliver(next);
    }
    return true;
  }

  /** The good transactions of its group are committed before the subscription stops. */
  private void commitEarlier() {
    if (!caution.commitsAlone(command)) {
      caution.failed(command, command, false);
      throw new Replay();
    }
  }

  /**
   * The transaction is rolled back, so the rows of it that were passed already have to be named
   * again.
   */
  private Fault stop(String reason, String what, String withoutValues, String remedy) {
    SubscriptionEntry subscription = destination.subscription();
    String skips =
        Stream.concat(
                subscription.requests().skipped().stream()
                    .filter(it -> it.position().equals(name.position())),
                Stream.of(name))
            .map(CommandName::toString)
            .collect(joining(","));
    String others =
        (destination.messenger().isPresent()
                ? ""
                : " Or annotate the Subscription with " + Requests.REPAIR + ".")
            + " To pass this row instead: kubectl annotate --overwrite -n "
            + subscription.meta().namespace()
            + " bsub "
            + subscription.meta().name()
            + " '"
            + Requests.SKIP
            + "="
            + skips
            + "'";
    return new Fault(
        Fault.Severity.PERMANENT,
        reason,
        describe(true) + what,
        describe(false) + withoutValues,
        remedy + others);
  }

  private String describe(boolean withValues) {
    Row row = change.subject();
    String key = row == null || !withValues ? "" : " " + RowText.key(change.table(), row);
    return change.operation() + " of " + change.table().name() + key + " at " + name.position();
  }
}
