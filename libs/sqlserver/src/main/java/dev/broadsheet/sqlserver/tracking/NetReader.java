package dev.broadsheet.sqlserver.tracking;

import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.capture.Gaps;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes on everything between two versions as one transaction. It is all read in one snapshot,
 * which makes it consistent across tables and keeps clean-up from racing with it.
 */
final class NetReader {
  private static final int ROWS_PER_READ = 256;

  private final TrackedTables server;
  private final Deque<Supplier<TrackedTables.Changes>> waiting = new ArrayDeque<>();
  private final Set<Table> warned = new HashSet<>();
  private TrackedTables.@Nullable Changes current;
  private long version;
  private long through;
  private Instant asOf = Instant.EPOCH;
  private Instant opened = Instant.EPOCH;

  NetReader(TrackedTables server, long after) {
    this.server = server;
    this.version = after;
  }

  long version() {
    return version;
  }

  /** Everything committed before this time has been passed on. */
  Instant asOf() {
    return asOf;
  }

  /** Passes on a little, and returns false if no published table had changed. */
  boolean read(ChangeSink sink) {
    TrackedTables.Changes table = current;
    if (table == null) {
      if (!open()) {
        return false;
      }
      sink.begin(new Transaction(Position.of(through), opened, "", Position.of(version)));
      table = waiting.remove().get();
    }
    for (int rows = 0; rows < ROWS_PER_READ; rows++) {
      NetChange change = table.rows().get();
      if (change != null) {
        change.warning(table.table()).filter(warned::add).ifPresent(sink::describe);
        sink.change(change.since(version, table.table()));
      } else if (!waiting.isEmpty()) {
        table = waiting.remove().get();
      } else {
        close();
        sink.commit();
        return true;
      }
    }
    current = table;
    return true;
  }

  /**
   * An expired version gives wrong changes and no error. A table whose tracking has begun anew is
   * left for subscribers to compare.
   */
  void proveKept(List<TrackedTables.History> histories) {
    for (TrackedTables.History history : histories) {
      if (history.oldest() == null) {
        throw Gaps.gap("The tracking of " + history.table() + " has been switched off");
      } else if (!history.restarted() && history.oldest() > version) {
        throw Gaps.gap(
            "Change Tracking keeps the changes of "
                + history.table()
                + " only from version "
                + history.oldest()
                + ", and Kafka has them only up to "
                + version);
      }
    }
    List<TableName> restarted =
        histories.stream()
            .filter(TrackedTables.History::restarted)
            .map(TrackedTables.History::table)
            .toList();
    if (!restarted.isEmpty()) {
      server.renew(restarted, version);
      throw new StreamOutdated(restarted.get(0) + " was truncated, or its tracking has been off");
    }
  }

  private boolean open() {
    opened = Instant.now();
    through = server.open();
    if (through > version) {
      proveKept(server.histories());
      waiting.addAll(server.changed(version));
    }
    if (waiting.isEmpty()) {
      close();
      return false;
    }
    server.witness(through);
    return true;
  }

  private void close() {
    server.close();
    warned.clear();
    current = null;
    version = Math.max(version, through);
    asOf = opened;
  }
}
