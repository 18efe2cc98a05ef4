package dev.broadsheet.engine.subscriber;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.ReplicationException;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Writes sets of rows to one table. A row that the database refuses is reported with severity
 * {@code ROW}, after which the transaction must be rolled back.
 */
public interface TableWriter {
  /** Whether something, such as a live trigger, must see every single change, in order. */
  boolean seesEveryChange();

  LiveForeignKeys foreignKeys();

  /** Whether the table is as it was when the writer was made. False if that takes long to tell. */
  default boolean isCurrent() {
    return false;
  }

  /**
   * Inserts a snapshot's rows, which come in no order that foreign keys could rely on. It may
   * return while the database is still taking them. A refusal is then thrown by the subscriber's
   * next statement, at the latest by its commit.
   *
   * @param late gives what to throw for such a refusal
   */
  default void load(List<Row> rows, UnaryOperator<ReplicationException> late) {
    insert(rows);
  }

  void insert(List<Row> rows);

  /**
   * Makes the updates as one statement would: each finds its row by the values it had before any of
   * them, and rows may swap unique values.
   *
   * @return whether each found exactly one row
   */
  boolean update(List<Change.Update> updates);

  /** Deletes one row for each given that is there, and returns whether each found exactly one. */
  boolean delete(List<Row> rows);

  /**
   * Makes inserts, updates and deletes one after another, each by a statement of its own.
   *
   * @return whether each found exactly one row. If not, later ones may have been made
   */
  default boolean writeInOrder(List<Change> changes) {
    return changes.stream().allMatch(this::writeOne);
  }

  private boolean writeOne(Change change) {
    if (change instanceof Change.Insert insert) {
      insert(List.of(insert.row()));
      return true;
    }
    return change instanceof Change.Update update
        ? update(List.of(update))
        : delete(List.of(((Change.Delete) change).before()));
  }

  /** The rows that have the same key as one. The layout must have a key. */
  List<Row> find(Row row);

  /** Whether any of some keys has a row. The layout must have a key. */
  boolean hasAny(List<Row> keys);

  /**
   * Deletes rows of the layout's table or partition, in a way that leaves them visible to readers
   * that started earlier. Returns how many they were.
   */
  long truncate(RowSet rows);
}
