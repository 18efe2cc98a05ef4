package dev.broadsheet.capture.snapshot;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.snapshot.SnapshotCodec;
import dev.broadsheet.runtime.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.Run;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Puts the messages of many threads into one order, and ends each commit with the standing. */
final class SnapshotWriter {
  private static final int RECORDS_PER_COMMIT = 16;

  private final FencedWriter writer;
  private final Set<TableName> finished;
  private final Checkpoint latest;
  private final Run run;

  /** Stays set if a send fails or the copy stops, so that no other thread adds to the topic. */
  private boolean torn;

  private @Nullable ReplicationException stopped;

  SnapshotWriter(FencedWriter writer, List<TableName> finished, Checkpoint latest, Run run) {
    this.writer = writer;
    this.run = run;
    this.latest = latest;
    this.finished = new LinkedHashSet<>(finished);
  }

  synchronized List<TableName> finished() {
    return List.copyOf(finished);
  }

  void write(SnapshotMessage message) {
    List<byte[]> records = SnapshotCodec.encode(message);
    run.meters()
        .count(message.rowCount(), records.stream().mapToLong(record -> record.length).sum());
    synchronized (this) {
      send(records);
      if (writer.uncommitted() >= RECORDS_PER_COMMIT) {
        commit();
      }
    }
  }

  synchronized void finish(Table table, long rows) {
    finished.add(table.storage());
    write(new SnapshotMessage.Finished(table, rows));
  }

  synchronized void commit() {
    if (writer.uncommitted() > 0) {
      commit(false);
    }
  }

  synchronized void commit(boolean complete) {
    send(SnapshotCodec.encode(new SnapshotMessage.Standing(finished(), latest, complete)));
    run.commit(writer::commit);
  }

  /** Stores that a lasting fault has stopped the reading of an article. Nothing follows that. */
  synchronized void stop(TableName article, ReplicationException fault) {
    if (!torn) {
      stopped = fault;
      send(SnapshotCodec.encode(new SnapshotMessage.Standing(finished(), latest, false, article)));
      torn = true;
      run.commit(writer::commit);
    }
  }

  private void send(List<byte[]> records) {
    if (torn) {
      throw stopped != null
          ? stopped
          : new CancellationException("an earlier message was sent only in part");
    }
    torn = true;
    records.forEach(record -> writer.send(null, record));
    torn = false;
  }
}
