package dev.broadsheet.apply.fold;

import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;

/** The net effect of a series of changes on a table, or on its partitions. */
public final class Batch {
  /** Roughly what the JVM adds to each change, and to each of its values. */
  private static final int CHANGE_OVERHEAD = 120;

  private static final int VALUE_OVERHEAD = 24;

  private final IdentityHashMap<Table, TableFold> byLayout = new IdentityHashMap<>();
  private final List<TableFold> folds = new ArrayList<>();

  public void add(Change change) {
    Table table = change.table();
    TableFold fold = byLayout.get(table);
    if (fold == null) {
      fold = new TableFold(table);
      byLayout.put(table, fold);
      folds.add(fold);
    }
    fold.add(change);
  }

  /** An estimate of the memory that it takes to hold a change. */
  public static long bytes(Change change) {
    return change.weight()
        + CHANGE_OVERHEAD
        + (long) VALUE_OVERHEAD * change.table().columns().size();
  }

  /**
   * Writes the batch. Each kind of change is done for all partitions before the next, since a row
   * that moves between partitions may stay in one table at the subscriber.
   *
   * @return false if a row to change was not there exactly once, or a key that had to be free was
   *     taken; nothing more is written then
   */
  public boolean writeTo(Function<Table, TableWriter> writers) {
    for (TableFold fold : folds) {
      List<Row> deletes = fold.deletes();
      if (!deletes.isEmpty() && !writers.apply(fold.table()).delete(deletes)) {
        return false;
      }
      if (!fold.discards().isEmpty()) {
        writers.apply(fold.table()).delete(fold.discards());
      }
    }
    for (TableFold fold : folds) {
      List<Row> keys = fold.transientKeys();
      if (!keys.isEmpty() && writers.apply(fold.table()).hasAny(keys)) {
        return false;
      }
    }
    for (TableFold fold : folds) {
      List<Change.Update> updates = fold.updates();
      if (!updates.isEmpty() && !writers.apply(fold.table()).update(updates)) {
        return false;
      }
    }
    for (TableFold fold : folds) {
      List<Row> inserts = fold.inserts();
      if (!inserts.isEmpty()) {
        writers.apply(fold.table()).insert(inserts);
      }
    }
    return true;
  }
}
