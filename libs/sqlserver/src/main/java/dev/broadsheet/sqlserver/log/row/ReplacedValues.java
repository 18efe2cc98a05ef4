package dev.broadsheet.sqlserver.log.row;

import dev.broadsheet.sqlserver.log.record.LogRecord;
import dev.broadsheet.sqlserver.log.record.Patch;
import dev.broadsheet.sqlserver.log.record.Undecodable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds the off-row values that a marked table's record takes out of its row. */
public final class ReplacedValues {
  private ReplacedValues() {}

  /**
   * The pointers that the old row has and the new one does not. A pointer counts its value's
   * changes, so this covers a value that is changed in place. Empty if the record does not tell.
   */
  public static Optional<List<byte[]>> of(LogRecord record, StoredTable table) {
    try {
      if (record.operation() == LogRecord.INSERT) {
        return Optional.of(List.of());
      }
      if (record.operation() == LogRecord.DELETE) {
        byte[] row = record.element(0);
        return record.known(0) == row.length ? Optional.of(pointers(row, table)) : Optional.empty();
      }
      List<Patch> patches = record.patches();
      Patch rows = patches.get(0);
      if (patches.size() > 1
          || rows.offset() > 0
          || record.known(0) < rows.before().length
          || rows.known() < rows.after().length) {
        return Optional.empty();
      }
      List<byte[]> kept = pointers(rows.after(), table);
      return Optional.of(
          pointers(rows.before(), table).stream()
              .filter(old -> kept.stream().noneMatch(it -> Arrays.equals(it, old)))
              .toList());
    } catch (IndexOutOfBoundsException | Undecodable e) {
      // It may be from after a change to the columns. The stream judges it when it gets there.
      return Optional.empty();
    }
  }

  private static List<byte[]> pointers(byte[] row, StoredTable table) {
    if (RowImage.isPlaceholder(row)) {
      return List.of();
    }
    RowImage image = RowImage.of(row, table);
    return table.columns().stream()
        .filter(it -> !image.lacks(it) && !image.isNull(it) && image.isPointer(it))
        .map(image::slice)
        .toList();
  }
}
