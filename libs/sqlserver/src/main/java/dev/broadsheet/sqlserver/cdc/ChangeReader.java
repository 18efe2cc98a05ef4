package dev.broadsheet.sqlserver.cdc;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.capture.Gaps;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.SplitUpdates;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Merges change tables into whole transactions, in commit order.
 *
 * <p>It takes a window of commits that the capture job has finished, and pages through the tables
 * that changed in it. Clean-up raises an instance's minimum before it deletes, so the minimums are
 * looked at after every read, before any of it is passed on: it is then known to be complete.
 */
final class ChangeReader {
  private static final int ROWS_PER_READ = 256;

  private final ChangeTables server;
  private final int mostCommits;
  private final long mostBytes;
  private final Queue<Pages> heads = new PriorityQueue<>(Comparator.comparing(Pages::head));
  private final NavigableMap<Lsn, Instant> window = new TreeMap<>();
  private Lsn position;
  private @Nullable Open open;
  private boolean unproved;

  private record Open(Lsn commit, SplitUpdates reunion) {}

  /** Takes the size of a window, and about how many bytes of rows to hold. */
  ChangeReader(ChangeTables server, Lsn after, int mostCommits, long mostBytes) {
    this.server = server;
    this.position = after;
    this.mostCommits = mostCommits;
    this.mostBytes = mostBytes;
  }

  /** Every commit up to here has been passed on. */
  Lsn position() {
    return position;
  }

  /** Passes on a little, and returns false if there was nothing new. */
  boolean read(ChangeSink sink) {
    if (window.isEmpty() && !openWindow()) {
      return false;
    }
    for (int rows = 0; rows < ROWS_PER_READ && !heads.isEmpty(); rows++) {
      prove();
      Pages pages = heads.remove();
      Open transaction = open == null ? begin(pages.head().commit(), sink) : open;
      take(pages, transaction.reunion(), sink);
      if (pages.hasNext()) {
        heads.add(pages);
      }
      if (heads.isEmpty() || !heads.element().head().commit().equals(transaction.commit())) {
        prove();
        transaction.reunion().flush();
        sink.commit();
        open = null;
        position = transaction.commit();
      }
    }
    if (heads.isEmpty()) {
      prove();
      position = window.lastKey();
      window.clear();
    }
    return true;
  }

  /** Throws if changes after the position are gone. */
  void proveKept() {
    server
        .purged(position.next())
        .ifPresent(
            purged -> {
              throw Gaps.gap(
                  "CDC keeps the changes of "
                      + purged.table()
                      + " only from "
                      + purged.oldest()
                      + ", and Kafka has them only up to "
                      + position);
            });
    unproved = false;
  }

  private void prove() {
    if (unproved) {
      proveKept();
    }
  }

  private boolean openWindow() {
    server.commits(position, mostCommits).forEach(commit -> window.put(commit.lsn(), commit.at()));
    if (window.isEmpty()) {
      return false;
    }
    Lsn through = window.lastKey();
    List<CapturedTable> changed = server.changed(position, through);
    unproved = true;
    if (!changed.isEmpty()) {
      server.witness(through);
    }
    for (CapturedTable table : changed) {
      Pages pages =
          new Pages(
              server, table, position, through, mostBytes / changed.size(), () -> unproved = true);
      if (pages.hasNext()) {
        heads.add(pages);
      }
    }
    return true;
  }

  private Open begin(Lsn commit, ChangeSink sink) {
    sink.begin(
        new Transaction(commit.position(), requireNonNull(window.ceilingEntry(commit)).getValue()));
    open = new Open(commit, new SplitUpdates(sink, mostBytes));
    return open;
  }

  private void take(Pages pages, SplitUpdates reunion, ChangeSink sink) {
    CapturedTable table = pages.table();
    Table layout = table.layout();
    ChangeRow row = pages.next();
    int operation = row.key().operation();
    if (operation == ChangeRow.BEFORE || operation == ChangeRow.AFTER) {
      update(table, row, otherHalf(pages, row), reunion, sink);
    } else if (layout.key().isEmpty()) {
      reunion.flush();
      sink.change(
          operation == ChangeRow.DELETE
              ? new Change.Delete(layout, row.values())
              : new Change.Insert(layout, row.values()));
    } else if (operation == ChangeRow.DELETE) {
      reunion.delete(table, row.values(), row.key().sequence());
    } else {
      reunion.insert(table, row.values(), row.key().sequence());
    }
  }

  private ChangeRow otherHalf(Pages pages, ChangeRow before) {
    if (before.key().operation() == ChangeRow.BEFORE
        && pages.hasNext()
        && pages.head().operation() == ChangeRow.AFTER
        && pages.head().commit().equals(before.key().commit())) {
      prove();
      return pages.next();
    }
    // Clean-up may have taken the other half.
    proveKept();
    throw Gaps.unreadable(
        "half of an update of " + pages.table().layout().name() + " at " + before.key().commit());
  }

  private static void update(
      CapturedTable table,
      ChangeRow before,
      ChangeRow after,
      SplitUpdates reunion,
      ChangeSink sink) {
    Table layout = table.layout();
    if (layout.key().isEmpty()) {
      reunion.flush();
      sink.change(new Change.Update(layout, table.before(before, after), after.values()));
    } else if (before.values().agrees(after.values(), layout.identity())) {
      reunion.flush();
      sink.change(
          new Change.Update(
              layout, table.filtered() ? table.before(before, after) : null, table.after(after)));
    } else {
      reunion.delete(table, table.before(before, after), before.key().sequence());
      reunion.insert(table, after.values(), before.key().sequence());
    }
  }
}
