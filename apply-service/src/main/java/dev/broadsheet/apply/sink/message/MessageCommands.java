package dev.broadsheet.apply.sink.message;

import dev.broadsheet.apply.activity.SessionActivity;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.schema.KnownTable;
import dev.broadsheet.apply.schema.KnownTables;
import dev.broadsheet.apply.schema.LayoutChange;
import dev.broadsheet.apply.sink.FailedCommands;
import dev.broadsheet.apply.sink.RowFaults;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.apply.stream.CatalogWriter;
import dev.broadsheet.apply.stream.CommandWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.frame.Envelope;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sends each command as it comes. */
final class MessageCommands implements CommandWriter, CatalogWriter {
  private final MessageSender sender;
  private final KnownTables known;
  private final SentPartitions partitions;
  private final LifecycleStore lifecycle;
  private final SessionActivity activity;
  private final List<CommandName> skipped;
  private final ByteBudget.Lease lease;
  private FailedCommands failed = new FailedCommands();

  MessageCommands(
      MessageSender sender,
      KnownTables known,
      SentPartitions partitions,
      ApplySession session,
      SubscriptionEntry subscription,
      ByteBudget.Lease lease) {
    this.sender = sender;
    this.known = known;
    this.partitions = partitions;
    this.lifecycle = session.lifecycle();
    this.activity = session.activity();
    this.skipped = subscription.requests().skipped();
    this.lease = lease;
  }

  @Override
  public boolean wantsCommit() {
    return false;
  }

  @Override
  public boolean commitsAlone(long firstCommand) {
    return failed.commitsAlone(firstCommand);
  }

  @Override
  public void describe(Table layout) {
    known.admit(layout, this::continues);
  }

  @Override
  public CatalogWriter catalog() {
    return this;
  }

  @Override
  public void define(TableDefinition table, @Nullable Position reached) {
    sender.define(table);
    if (reached != null && known.isReceiving(table.name()) && !partitions.reach(table)) {
      lifecycle.require(List.of(table.name()), TableStates.Need.COPY);
    }
  }

  @Override
  public void hear(Table layout) {
    known.hear(layout);
  }

  @Override
  public void allDescribed(int articles) {
    known.allDescribed(articles);
  }

  @Override
  public void write(Change change, long command, Transaction transaction) {
    CommandName name = new CommandName(transaction.position(), command);
    if (skipped.stream().anyMatch(it -> it.covers(transaction.position(), command))) {
      sender.skipped(change, name, transaction);
    } else if (known.admit(change.table(), this::continues)) {
      try {
        if (!(change instanceof Change.Truncate)) {
          if (!sender.changed(change, name, transaction)) {
            lifecycle.require(List.of(change.table().name()), TableStates.Need.COPY);
          }
        } else if (sender.truncated(change.table(), name, transaction)) {
          partitions.truncated(change.table());
        } else {
          lifecycle.require(List.of(change.table().name()), TableStates.Need.COPY);
        }
      } catch (ReplicationException e) {
        Fault fault = e.fault();
        if (fault.severity() != Fault.Severity.ROW) {
          throw e;
        }
        failed.commitEarlier(command);
        throw RowFaults.ofCommand(change, name, fault.within(" was refused. ", fault.remedy()))
            .exception(e);
      }
    }
  }

  /**
   * A message names its own columns, so all that matters is whether the stream has every change.
   */
  private boolean continues(Table layout) {
    TableVersion now = layout.version();
    TableVersion was =
        known.find(layout.name()).map(KnownTable::version).orElse(TableVersion.UNKNOWN);
    if (now.wasDropped()) {
      return true;
    }
    Optional<String> change =
        known
            .find(layout.name())
            .filter(any -> !now.lacksChanges())
            .flatMap(it -> it.changeTo(layout));
    change.ifPresent(it -> activity.note(OperationRecord.Type.SchemaChanged, it));
    if (now.lacksChanges()
        || !(was.equals(TableVersion.UNKNOWN) || LayoutChange.continues(was, now))) {
      lifecycle.require(List.of(layout.name()), TableStates.Need.COPY);
      return false;
    }
    if (was.equals(TableVersion.UNKNOWN) || now.hasOtherStamps(was) || change.isPresent()) {
      known.remember(layout.name(), layout.columns(), now);
    }
    return true;
  }

  @Override
  public void transactionEnded() {
    sender.transactionEnded();
  }

  @Override
  public void reserve(int rowBytes) {
    if (rowBytes > Envelope.BODY_BYTES) {
      lease.await(3L * rowBytes);
    }
  }

  @Override
  public void flush() {}

  @Override
  public void committed(long lastCommand) {
    lease.close();
    failed.committed(lastCommand);
  }

  @Override
  public void abandon() {
    sender.abandon();
    lease.close();
  }

  @Override
  public void forgetFailures() {
    failed = new FailedCommands();
  }
}
