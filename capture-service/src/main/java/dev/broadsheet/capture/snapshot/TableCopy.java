package dev.broadsheet.capture.snapshot;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.engine.Snapshot;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.filter.FilterQueue;
import dev.broadsheet.model.filter.Selected;
import dev.broadsheet.model.skip.RowScreen;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.runtime.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Sends one table's ranges, from any threads, between one start and one finish. */
final class TableCopy {
  private static final int CHUNK_BYTES = 400 << 10;

  /** Roughly what the JVM adds to each value. */
  private static final int VALUE_OVERHEAD = 8;

  private final Selected selected;
  private final RowScreen screen;
  private final Table table;
  private final Position position;
  private final SnapshotWriter writer;
  private final Throttle throttle;
  private final ByteBudget budget;
  private final AtomicLong rows = new AtomicLong();
  private final AtomicInteger unread;
  private boolean started;

  TableCopy(
      Selected selected,
      RowScreen screen,
      Position position,
      int ranges,
      SnapshotWriter writer,
      Throttle throttle,
      ByteBudget budget) {
    this.selected = selected;
    this.screen = screen;
    this.table = screen.skipped().mark(selected.layout());
    this.position = position;
    this.unread = new AtomicInteger(ranges);
    this.writer = writer;
    this.throttle = throttle;
    this.budget = budget;
  }

  void read(Snapshot.Range range) {
    start();
    Chunk chunk = new Chunk();
    try {
      range.read(chunk::read);
      chunk.queue.flush();
    } catch (ReplicationException e) {
      if (e.fault().severity() != Fault.Severity.TRANSIENT
          && !e.fault().reason().equals(Fault.OUT_OF_MEMORY)) {
        writer.stop(table.name(), e);
      }
      throw e;
    }
    chunk.send();
    if (unread.decrementAndGet() == 0) {
      writer.finish(table, rows.get());
    }
  }

  private synchronized void start() {
    if (!started) {
      writer.write(new SnapshotMessage.Started(table, position));
      started = true;
    }
  }

  private final class Chunk {
    private final FilterQueue queue = new FilterQueue();
    private final List<Row> held = new ArrayList<>();
    private long bytes;
    private int read;

    /** The cap is on the publisher's work, so rows that the filter leaves out count too. */
    void read(Row row) {
      screen.pass(selected, row, queue, this::add);
      if (++read >= throttle.burst() || bytes >= CHUNK_BYTES) {
        send();
      }
    }

    private void add(Row row) {

      long weight = row.weight();
      held.add(row);
      bytes += weight + (long) VALUE_OVERHEAD * row.size();
    }

    void send() {
      throttle.pass(read);
      read = 0;
      if (held.isEmpty()) {
        return;
      }
      try (ByteBudget.Lease lease = budget.lease()) {
        // The rows, their encoding, and the compressed records.
        lease.await(3 * bytes);
        writer.write(new SnapshotMessage.Rows(table, held));
      }
      rows.addAndGet(held.size());
      held.clear();
      bytes = 0;
    }
  }
}
