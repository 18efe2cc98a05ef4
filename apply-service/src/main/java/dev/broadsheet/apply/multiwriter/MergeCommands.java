package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.apply.stream.CommandWriter;
import dev.broadsheet.apply.stream.Replay;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowKey;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.multiwriter.RowVersion;
import dev.broadsheet.multiwriter.VersionedRow;
import dev.broadsheet.protocol.frame.Envelope;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Collects a source's writes for a merger, keeping the last of each key. A group that fails is
 * tried again a transaction at a time, since another node's rows may have to come between two of
 * them.
 */
final class MergeCommands implements CommandWriter {
  private static final long BATCH_BYTES = 16 << 20;
  private static final int BATCH_ROWS = 20_000;

  private final Merger merger;
  private final Position merged;
  private final Consumer<Table> layouts;
  private final ByteBudget.Lease lease;
  private final WriteRetries retries;
  private final Map<TableName, Held> tables = new LinkedHashMap<>();
  private long bytes;
  private int rows;
  private boolean wantsCommit;
  private @Nullable Position first;
  private Position last = Position.START;
  private long lastCommand;
  private long singlyThrough;

  private record Held(Table layout, Function<Row, RowKey> key, Map<RowKey, Merger.Arrival> rows) {
    static Held of(Table layout) {
      int[] key = layout.identity();
      return new Held(layout, row -> new RowKey(row, key), new LinkedHashMap<>());
    }
  }

  /**
   * Starts with nothing held.
   *
   * @param merged a snapshot has brought all up to here, which might otherwise come back after its
   *     tombstone has gone
   * @param layouts takes those that come without a row
   */
  MergeCommands(
      Merger merger,
      Position merged,
      Consumer<Table> layouts,
      ByteBudget.Lease lease,
      WriteRetries retries) {
    this.merger = merger;
    this.merged = merged;
    this.layouts = layouts;
    this.lease = lease;
    this.retries = retries;
  }

  /** A subscriber that writes too cannot be repaired. */
  @Override
  public String remedyForLostCommands() {
    return Remedies.REINITIALIZE;
  }

  @Override
  public boolean wantsCommit() {
    return wantsCommit;
  }

  @Override
  public boolean commitsAlone(long firstCommand) {
    return firstCommand <= singlyThrough;
  }

  @Override
  public void describe(Table layout) {
    layouts.accept(layout);
  }

  @Override
  public void announce(Announcement announcement) {
    merger.node().hear(announcement);
  }

  @Override
  public void write(Change change, long command, Transaction transaction) {
    if (!transaction.position().isAfter(merged)) {
      return;
    }
    Table layout = change.table();
    Held held = tables.get(layout.name());
    if (held != null && !held.layout().equals(layout)) {
      spill();
    }
    held = tables.computeIfAbsent(layout.name(), unused -> Held.of(layout));
    Row row = rowOf(change);
    held.rows()
        .put(
            held.key().apply(row),
            new Merger.Arrival(
                VersionedRow.of(row), new CommandName(transaction.position(), command)));
    first = requireNonNullElse(first, transaction.position());
    last = transaction.position();
    lastCommand = command;
    // The row that it meets takes as much again.
    bytes += 2 * (row.weight() + 32L * row.size());
    if (++rows >= BATCH_ROWS || bytes >= BATCH_BYTES || !lease.covers(bytes)) {
      spill();
      wantsCommit = true;
    }
  }

  /** A write travels as the row that it has left, with its kind in the version. */
  @Override
  public Change counted(Change change) {
    Row row = rowOf(change);
    RowVersion version = VersionedRow.of(row).version();
    return switch (version == null ? RowVersion.Kind.Update : version.kind().statement()) {
      case Insert -> new Change.Insert(change.table(), row);
      case Update -> new Change.Update(change.table(), null, row);
      default -> new Change.Delete(change.table(), row);
    };
  }

  private static Row rowOf(Change change) {
    return change instanceof Change.Update update
        ? update.after()
        : requireNonNull(change.subject());
  }

  @Override
  public void reserve(int rowBytes) {
    if (rowBytes > Envelope.BODY_BYTES && !lease.covers(bytes + 4L * rowBytes)) {
      spill();
      lease.await(4L * rowBytes);
    }
  }

  @Override
  public void flush() {
    spill();
    attempt(merger::checkReferences);
  }

  @Override
  public void committed(long command) {
    retries.succeeded();
    reset();
  }

  @Override
  public void abandon() {
    reset();
    retries.pause();
  }

  private void spill() {
    attempt(() -> tables.values().forEach(it -> merger.merge(it.layout(), it.rows().values())));
    release();
  }

  private void attempt(Runnable work) {
    try {
      work.run();
    } catch (ReplicationException e) {
      if (!WriteRetries.concerns(e)) {
        throw e;
      }
      if (last.equals(first)) {
        retries.bear(e);
      }
      singlyThrough = Math.max(singlyThrough, lastCommand);
      throw new Replay();
    }
  }

  private void release() {
    tables.clear();
    bytes = 0;
    rows = 0;
    lease.close();
  }

  private void reset() {
    release();
    merger.ended();
    wantsCommit = false;
    first = null;
  }
}
