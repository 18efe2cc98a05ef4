package dev.broadsheet.capture.snapshot;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.snapshot.SnapshotCodec;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.work.Run;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts the messages of many threads into one order, and ends each commit with how far the copy has
 * come.
 */
final class SnapshotWriter {
  private static final int RECORDS_PER_COMMIT = 16;
  private static final long RANGE_COMMIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final FencedWriter writer;
  private final Set<TableName> finished;
  private final Map<TableName, SnapshotMessage.Unfinished> unfinished = new LinkedHashMap<>();
  private final Checkpoint latest;
  private final Run run;
  private long lastCommit = System.nanoTime();

  /** Stays set if a send fails or the copy stops, so that no other thread adds to the topic. */
  private boolean torn;

  private @Nullable ReplicationException stopped;

  /** Goes on from an earlier copy state, with rows from a later position. */
  SnapshotWriter(
      FencedWriter writer,
      SnapshotMessage.@Nullable CopyState earlier,
      Checkpoint latest,
      Run run) {
    this.writer = writer;
    this.run = run;
    this.latest = latest;
    this.finished = new LinkedHashSet<>(earlier == null ? List.of() : earlier.finished());
    if (earlier != null) {
      earlier.unfinished().forEach(it -> unfinished.put(it.table(), it));
    }
  }

  synchronized SnapshotMessage.CopyState copyState(
      boolean complete, @Nullable TableName stoppedIn) {
    return new SnapshotMessage.CopyState(
        List.copyOf(finished), latest, complete, stoppedIn, List.copyOf(unfinished.values()));
  }

  List<byte[]> encode(SnapshotMessage message) {
    List<byte[]> records = SnapshotCodec.encode(message);
    run.meters()
        .count(message.rowCount(), records.stream().mapToLong(record -> record.length).sum());
    return records;
  }

  void write(SnapshotMessage message) {
    List<byte[]> records = encode(message);
    synchronized (this) {
      if (message instanceof SnapshotMessage.Started
          || message instanceof SnapshotMessage.Finished) {
        unfinished.remove(((SnapshotMessage.OfTable) message).table().storage());
      }
      if (message instanceof SnapshotMessage.Finished it) {
        finished.add(it.table().storage());
      }
      send(records.iterator());
      if (writer.uncommitted() >= RECORDS_PER_COMMIT) {
        commit();
      }
    }
  }

  /** Sends a whole range, which commits together with what is then left of its table. */
  synchronized void write(Iterator<byte[]> records, Supplier<SnapshotMessage.Unfinished> left) {
    send(records);
    SnapshotMessage.Unfinished table = left.get();
    unfinished.put(table.table(), table);
    if (System.nanoTime() - lastCommit > RANGE_COMMIT_NANOS) {
      commit(false);
    }
  }

  synchronized void commit() {
    if (writer.uncommitted() > 0) {
      commit(false);
    }
  }

  synchronized void commit(boolean complete) {
    send(SnapshotCodec.encode(copyState(complete, null)).iterator());
    run.commit(writer::commit);
    lastCommit = System.nanoTime();
  }

  /** Stores that a lasting fault has stopped the reading of an article. Nothing follows that. */
  synchronized void stop(TableName article, ReplicationException fault) {
    if (!torn) {
      stopped = fault;
      send(SnapshotCodec.encode(copyState(false, article)).iterator());
      torn = true;
      run.commit(writer::commit);
    }
  }

  private void send(Iterator<byte[]> records) {
    if (torn) {
      throw stopped != null
          ? stopped
          : new CancellationException("an earlier message was sent only in part");
    }
    torn = true;
    records.forEachRemaining(record -> writer.send(null, record));
    torn = false;
  }
}
