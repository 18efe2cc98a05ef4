package dev.broadsheet.sqlserver.cdc;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.capture.SplitUpdates;
import java.util.Arrays;
import java.util.List;

/**
 * An article and its capture instance.
 *
 * @param columns for each of the layout's columns
 * @param filtered whether updates and deletes need their old values
 */
record CapturedTable(String instance, Table layout, List<Captured> columns, boolean filtered)
    implements SplitUpdates.Source {

  /**
   * A column in the change table.
   *
   * @param large whether its old value is NULL unless the update set it
   * @param required whether it refuses NULL; one that was added with a default is still captured as
   *     NULL, in a row that has not been written since
   * @param always whether an update has its value even if it did not set it, as a large one must
   *     for a subscriber that needs whole rows
   */
  record Captured(String name, int ordinal, boolean large, boolean required, boolean always) {}

  /** An update's old values, as far as they are known. */
  Row before(ChangeRow before, ChangeRow after) {
    byte[][] values = new byte[columns.size()][];
    for (int i = 0; i < values.length; i++) {
      boolean leftOut = columns.get(i).large() && !after.touched(columns.get(i).ordinal());
      values[i] = (leftOut ? after : before).values().get(i);
    }
    return new Row(values);
  }

  /** An update's new values, without those that it did not set and are large or may be wrong. */
  Row after(ChangeRow after) {
    byte[][] values = new byte[columns.size()][];
    for (int i = 0; i < values.length; i++) {
      Captured column = columns.get(i);
      values[i] = after.values().get(i);
      if ((column.large() || values[i] == null)
          && !column.always()
          && !after.touched(column.ordinal())) {
        values[i] = Row.UNCHANGED;
      }
    }
    return new Row(values);
  }

  /** An inserted row as the new values of an update, without a NULL that cannot be true. */
  @Override
  public Row reinserted(Row row) {
    byte[][] values = new byte[columns.size()][];
    for (int i = 0; i < values.length; i++) {
      values[i] = row.get(i) == null && columns.get(i).required() ? Row.UNCHANGED : row.get(i);
    }
    return new Row(values);
  }

  /** Whether a deleted row may be one that was inserted, going by the values that a delete has. */
  @Override
  public boolean mayBeSame(Row deleted, Row inserted) {
    for (int i = 0; i < columns.size(); i++) {
      boolean unknown =
          deleted.get(i) == null && (columns.get(i).large() || columns.get(i).required());
      if (!unknown && !Arrays.equals(deleted.get(i), inserted.get(i))) {
        return false;
      }
    }
    return true;
  }
}
