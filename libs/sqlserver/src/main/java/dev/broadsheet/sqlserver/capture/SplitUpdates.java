package dev.broadsheet.sqlserver.capture;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowKey;
import dev.broadsheet.model.change.WholeRows;
import dev.broadsheet.model.table.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns updates that were logged as deletes and inserts back into updates, so that a subscriber
 * keeps the rows' children and its own columns.
 *
 * <p>It holds one table's stretch of such rows. A key that is both deleted and inserted is an
 * update of that key. What remains are keys that only went or only came, so no update can lead onto
 * another's row; of those, two that alone share a log position are one row whose key changed.
 */
public final class SplitUpdates {
  private final ChangeSink sink;
  private final long mostBytes;
  private final Map<RowKey, Half> deleted = new LinkedHashMap<>();
  private final Map<RowKey, Half> inserted = new LinkedHashMap<>();
  private @Nullable Source table;
  private int[] key = {};
  private long bytes;

  /** A table with a key, and how its rows are captured. */
  public interface Source {
    Table layout();

    /** Whether updates and deletes need their old values. */
    boolean filtered();

    /** As much of a row's old values as is passed on. */
    default Row old(Row row) {
      return WholeRows.old(layout(), row, filtered());
    }

    /** An inserted row as the new values of an update. */
    default Row reinserted(Row row) {
      return row;
    }

    /** Whether a deleted row may be one that was inserted with its key just before. */
    default boolean mayBeSame(Row deleted, Row inserted) {
      return true;
    }
  }

  private record Half(Row row, Lsn sequence) {}

  public SplitUpdates(ChangeSink sink, long mostBytes) {
    this.sink = sink;
    this.mostBytes = mostBytes;
  }

  public void delete(Source from, Row row, Lsn sequence) {
    turnTo(from);
    RowKey id = new RowKey(row, key);
    Half earlier = inserted.get(id);
    // Within one statement a key can be taken before its old row is shown to leave.
    if (deleted.containsKey(id)
        || (earlier != null && from.mayBeSame(row, earlier.row()))
        || bytes > mostBytes) {
      flush();
    }
    deleted.put(id, new Half(row, sequence));
    bytes += weight(row);
  }

  public void insert(Source into, Row row, Lsn sequence) {
    turnTo(into);
    RowKey id = new RowKey(row, key);
    if (inserted.containsKey(id) || bytes > 2 * mostBytes) {
      flush();
    }
    if (deleted.isEmpty()) {
      sink.change(new Change.Insert(into.layout(), row));
    } else {
      inserted.put(id, new Half(row, sequence));
      bytes += weight(row);
    }
  }

  /** Passes on what is held, in an order that frees each unique value before it is taken. */
  public void flush() {
    Source from = table;
    if (from == null || deleted.isEmpty()) {
      return;
    }
    Table layout = from.layout();
    List<Change> updates = new ArrayList<>();
    inserted
        .entrySet()
        .removeIf(
            half -> {
              Half old = deleted.remove(half.getKey());
              return old != null
                  && updates.add(
                      new Change.Update(
                          layout,
                          from.filtered() ? old.row() : null,
                          from.reinserted(half.getValue().row())));
            });
    Map<Lsn, List<RowKey>> went = bySequence(deleted);
    bySequence(inserted)
        .forEach(
            (sequence, came) -> {
              List<RowKey> gone = went.getOrDefault(sequence, List.of());
              if (came.size() == 1 && gone.size() == 1) {
                Row before = requireNonNull(deleted.remove(gone.get(0))).row();
                updates.add(
                    new Change.Update(
                        layout,
                        from.old(before),
                        from.reinserted(requireNonNull(inserted.remove(came.get(0))).row())));
              }
            });
    deleted.values().forEach(half -> sink.change(new Change.Delete(layout, from.old(half.row()))));
    updates.forEach(sink::change);
    inserted.values().forEach(half -> sink.change(new Change.Insert(layout, half.row())));
    deleted.clear();
    inserted.clear();
    bytes = 0;
  }

  private void turnTo(Source next) {
    if (table == null || !table.layout().equals(next.layout())) {
      flush();
      table = next;
      key = next.layout().identity();
    }
  }

  private static Map<Lsn, List<RowKey>> bySequence(Map<RowKey, Half> halves) {
    Map<Lsn, List<RowKey>> keys = new LinkedHashMap<>();
    halves.forEach(
        (id, half) -> keys.computeIfAbsent(half.sequence(), unused -> new ArrayList<>(1)).add(id));
    return keys;
  }

  public static long weight(Row row) {
    return row.weight() + 200 + 24L * row.size();
  }
}
