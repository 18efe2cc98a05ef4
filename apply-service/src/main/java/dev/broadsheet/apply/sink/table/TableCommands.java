package dev.broadsheet.apply.sink.table;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.schema.LaterKeys;
import dev.broadsheet.apply.schema.PartitionRows;
import dev.broadsheet.apply.sink.FailedCommands;
import dev.broadsheet.apply.stream.CatalogWriter;
import dev.broadsheet.apply.stream.CommandWriter;
import dev.broadsheet.apply.stream.Replay;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.frame.Envelope;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;

/**
 * Writes the changes of a group of transactions into the subscriber's open transaction, set-wise
 * wherever nothing forces an order.
 */
final class TableCommands implements CommandWriter {
  private static final long BATCH_BYTES = 24 << 20;

  private final TableSink sink;
  private final List<CommandName> skipped;
  private final Runnable flush = this::flush;
  private final ByteBudget.Lease lease;
  private final CatalogWriter catalog;

  private final IdentityHashMap<Table, PartitionRows.Route> routes = new IdentityHashMap<>();
  private final LaterKeys laterKeys;
  private long routedAt;

  private FailedCommands failures = new FailedCommands();
  private HeldChanges held = new HeldChanges(HeldChanges.Style.FOLDED, false);
  private boolean wantsCommit;

  TableCommands(TableSink sink, ByteBudget.Lease lease) {
    this.sink = sink;
    this.skipped = sink.subscription().requests().skipped();
    this.lease = lease;
    this.catalog = new TableCatalog(sink, flush, () -> wantsCommit = true);
    this.laterKeys = new LaterKeys(sink.session().records(), sink.defined());
  }

  @Override
  public boolean wantsCommit() {
    return wantsCommit;
  }

  @Override
  public boolean commitsAlone(long command) {
    return failures.commitsAlone(command);
  }

  @Override
  public CatalogWriter catalog() {
    return catalog;
  }

  @Override
  public void describe(Table layout) {
    admit(layout, 0);
  }

  @Override
  public void at(long offset) {
    sink.refusals().at(offset);
  }

  private boolean admit(Table layout, long command) {
    try {
      return sink.schemas().admit(layout, flush);
    } catch (ReplicationException e) {
      throw refusal(layout, command, e);
    }
  }

  /** Takes 0 for a layout that comes without a command. */
  private RuntimeException refusal(Table layout, long command, ReplicationException e) {
    if (!e.fault()
            .is(
                Reason.TypeMismatch,
                Reason.ColumnNotFound,
                Reason.CannotAlterTable,
                Reason.PartitionNotFound)
        || !sink.refusals().mayPass(layout.name())) {
      return e;
    }
    if (command > 0) {
      failures.commitEarlier(command);
    }
    return sink.refusals().refused(layout);
  }

  /** Anywhere else the second key is refused. Here it would take the first one's place. */
  @Override
  public void replacesNearKeys(Table key) {
    if (sink.keys().cutsTimes(key)) {
      describe(key.broken());
    }
  }

  @Override
  public void write(Change change, long command, Transaction transaction) {
    Position position = transaction.position();
    String refusal =
        !skipped.isEmpty() && skipped.stream().anyMatch(it -> it.covers(position, command))
            ? "Requested"
            : failures.refusal(command).orElse(null);
    if (refusal != null) {
      skip(change, command, transaction, refusal);
      return;
    }
    if (!admit(change.table(), command) || isLeftForARepair(change)) {
      if (change.table().version().keepsDeleted()
          && sink.session()
              .lifecycle()
              .tables()
              .need(change.table().name())
              .equals(Optional.of(TableStates.Need.RESYNC))) {
        // The publisher may have deleted the row by the time of the snapshot that corrects the
        // table.
        skip(change, command, transaction, "TableMended");
      }
      return;
    }
    try {
      if (change.table().partitions().isEmpty()) {
        deliver(change, command, transaction);
      } else {
        route(change, command, transaction);
      }
    } catch (ReplicationException e) {
      throw refusal(change.table(), command, e);
    }
  }

  private boolean isLeftForARepair(Change change) {
    boolean unsure = laterKeys.mayMissItsRow(change);
    if (unsure) {
      resynchronize(change.table().name());
    }
    return unsure;
  }

  private void resynchronize(TableName table) {
    flush();
    sink.schemas().resynchronize(table);
  }

  /** A partition may have to be created, which needs its rows to have left a default partition. */
  private void route(Change change, long command, Transaction transaction) {
    if (routedAt != sink.session().records().version()) {
      routes.clear();
    }
    PartitionRows.Route route = routes.get(change.table());
    if (route == null) {
      flush();
      route = sink.partitions().route(change.table(), sink.refusals());
      routes.put(change.table(), route);
      routedAt = sink.session().records().version();
    }
    if (route instanceof PartitionRows.Route.Whole whole) {
      if (change instanceof Change.Truncate && !sink.partitions().canTruncate(whole.layout())) {
        resynchronize(change.table().name());
      } else {
        deliver(change.to(whole.layout()), command, transaction);
      }
    } else if (route instanceof PartitionRows.Route.Aside aside) {
      new SingleChange(sink, failures, change, transaction, command).applyAside(aside.writer());
    } else if (route instanceof PartitionRows.Route.Recorded
        || change.table().version().keepsDeleted()) {
      skip(change, command, transaction, "TableMended");
    }
  }

  private void deliver(Change change, long command, Transaction transaction) {
    List<Change> halves =
        change instanceof Change.Update update
                && sink.procedures().styleOf(change.table()).splitsUpdates()
            ? sink.procedures().split(update, flush)
            : List.of();
    if (halves.isEmpty()) {
      place(change, command, transaction);
    } else {
      halves.forEach(half -> place(half, command, transaction));
    }
  }

  private void skip(Change change, long command, Transaction transaction, String reason) {
    sink.conflicts()
        .add(
            change,
            new CommandName(transaction.position(), command),
            reason,
            ConflictLog.Resolution.Skipped,
            null);
  }

  /**
   * A conflict that does not stop the subscription may be one of many, and is looked into later.
   */
  private boolean isSpelledOtherwise(Change change, Transaction transaction) {
    if (!isNet(change, transaction) || !sink.keys().misses(change)) {
      return false;
    }
    if (sink.subscription().spec().onConflict() == SubscriptionSpec.OnConflict.Stop
        && !sink.session().lifecycle().state().isRepairing(change.table().name())) {
      return sink.keys().isSpelledOtherwise(change);
    }
    sink.keys().note(change);
    return false;
  }

  /** A user's own procedure need not write to the table at all. */
  private boolean isNet(Change change, Transaction transaction) {
    return transaction.mergedSince() != null && !sink.procedures().isUsers(change);
  }

  private void place(Change change, long command, Transaction transaction) {
    Position position = transaction.position();
    if (change instanceof Change.Discard && isNet(change, transaction)) {
      sink.keys().note(change);
    }
    // A procedure needs no table.
    TableWriter writer =
        sink.procedures().styleOf(change.table()).hasCalls()
            ? null
            : sink.mapping().writer(change.table());
    boolean inOrder = writer == null || writer.seesEveryChange();
    boolean suspect = failures.goesAlone(command);
    // A net change may name its row in another spelling, which is looked into before it is written.
    boolean plain = transaction.mergedSince() == null && !(change instanceof Change.Discard);
    if (change instanceof Change.Truncate
        || writer == null
        || ((inOrder || suspect) && !plain)
        || (suspect && !sink.subscriber().hasSavepoints())) {
      flush();
      if (isSpelledOtherwise(change, transaction)) {
        sink.schemas().resynchronize(change.table().name());
        write(change, command, transaction);
      } else {
        new SingleChange(sink, failures, change, transaction, command).apply();
      }
      return;
    }
    HeldChanges.Style style = inOrder ? HeldChanges.Style.IN_ORDER : HeldChanges.Style.FOLDED;
    // A discard fails in no order, and the subscriber may take an earlier row's key for its own.
    boolean discardsLater =
        change instanceof Change.Discard
            && !held.isEmpty()
            && !position.equals(held.first().transaction().position());
    if (discardsLater || !held.accepts(change.table(), style, suspect)) {
      flush();
      held = new HeldChanges(style, suspect);
    }
    held.add(new HeldChanges.Numbered(change, command, transaction, writer.foreignKeys()));
    if (held.bytes() >= BATCH_BYTES || !lease.covers(held.bytes())) {
      flush();
      wantsCommit = true;
    }
  }

  @Override
  public void reserve(int rowBytes) {
    if (rowBytes > Envelope.BODY_BYTES && !lease.covers(held.bytes() + 3L * rowBytes)) {
      flush();
      lease.await(3L * rowBytes);
    }
  }

  @Override
  public void flush() {
    if (held.isEmpty()) {
      return;
    }
    HeldChanges changes = held;
    held = new HeldChanges(HeldChanges.Style.FOLDED, false);
    if (changes.isSuspect()) {
      changes.narrow(sink.subscriber(), sink.mapping()::writer, this::applyAlone);
    } else if (!changes.writeTo(sink.mapping()::writer)) {
      HeldChanges.Numbered first = changes.first();
      HeldChanges.Numbered last = changes.last();
      failures.failed(
          first.command(),
          last.command(),
          first.transaction().position().equals(last.transaction().position()));
      throw new Replay();
    }
    lease.close();
  }

  private void applyAlone(HeldChanges.Numbered one) {
    try {
      new SingleChange(sink, failures, one.change(), one.transaction(), one.command()).apply();
    } catch (ReplicationException e) {
      throw refusal(one.change().table(), one.command(), e);
    }
  }

  /** The rollback also undid the creation of partitions. */
  @Override
  public void abandon() {
    routes.clear();
    reset();
  }

  @Override
  public void committed(long command) {
    reset();
    failures.committed(command);
  }

  @Override
  public void forgetFailures() {
    failures = new FailedCommands();
  }

  private void reset() {
    held = new HeldChanges(HeldChanges.Style.FOLDED, false);
    lease.close();
    wantsCommit = false;
  }
}
