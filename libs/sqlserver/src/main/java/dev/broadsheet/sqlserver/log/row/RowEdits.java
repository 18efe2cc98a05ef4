package dev.broadsheet.sqlserver.log.row;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.log.record.Committed;
import dev.broadsheet.sqlserver.log.record.LogRecord;
import dev.broadsheet.sqlserver.log.record.Patch;
import dev.broadsheet.sqlserver.log.record.Undecodable;
import java.nio.BufferUnderflowException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a committed transaction's records as changes to rows, one at a time. */
public final class RowEdits {
  private final Iterator<LogRecord> records;
  private final StoredTable.Finder tables;
  private final Lookup lookup;
  private final boolean marked;
  private final Fragments fragments = new Fragments();
  private final Set<Long> markedPartitions = new HashSet<>();
  private boolean whole;

  /** Fetches the stored bytes that an off-row value has now. */
  @FunctionalInterface
  public interface Lookup {
    /** For a file, whose records are never cut. */
    Lookup NONE = value -> null;

    /** Returns null if it cannot be found, or may have changed since. */
    byte @Nullable [] find(CutValue value);
  }

  /**
   * An off-row value of which fn_dblog has left some bytes out.
   *
   * @param row its row's values so far
   * @param written the record that put the pointer into the row
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record CutValue(StoredTable table, Row row, int column, byte[] pointer, Lsn written) {}

  public RowEdits(Committed transaction, StoredTable.Finder tables, Lookup lookup) {
    this.tables = tables;
    this.lookup = lookup;
    this.marked = transaction.replicated();
    if (marked) {
      transaction
          .records()
          .forEachRemaining(
              record -> {
                if (record.isReplicated()) {
                  markedPartitions.add(guarded(record, record::partition));
                }
              });
    }
    this.records = transaction.records();
  }

  /** The next change, or null after the last. */
  public @Nullable RowEdit next() {
    while (records.hasNext()) {
      LogRecord record = records.next();
      RowEdit edit = guarded(record, () -> Optional.ofNullable(read(record))).orElse(null);
      if (edit != null) {
        return edit;
      }
    }
    return null;
  }

  private @Nullable RowEdit read(LogRecord record) {
    StoredTable table = tables.at(record.partition(), record.lsn());
    if (table != null && record.changesAFragment()) {
      fragments.take(record);
      return null;
    }
    // In a marked table, the other records only move rows about.
    if (table == null
        || (marked && !record.isReplicated() && markedPartitions.contains(record.partition()))) {
      return null;
    }
    if (record.operation() == LogRecord.INSERT || record.operation() == LogRecord.DELETE) {
      boolean insert = record.operation() == LogRecord.INSERT;
      byte[] row = record.element(0);
      return edit(
          table, record, insert ? null : row, insert ? row : null, record.known(0) == row.length);
    }
    List<Patch> patches = record.patches();
    Patch first = patches.get(0);
    boolean fromStart =
        patches.size() == 1
            && first.offset() == 0
            && first.before().length > 0
            && first.after().length > 0;
    if (fromStart
        && (RowImage.isPlaceholder(first.before())
            || RowImage.isPlaceholder(first.after())
            || (record.isReplicated() && isRow(first.before())))) {
      return edit(
          table,
          record,
          first.before(),
          first.after(),
          first.known() == first.after().length && record.known(0) == first.before().length);
    }
    return PartialUpdate.of(table, record, patches);
  }

  /** Whether bytes reach at least past a row's fixed columns. */
  private static boolean isRow(byte[] bytes) {
    return bytes.length > 4 && ((bytes[2] & 0xFF) | (bytes[3] & 0xFF) << 8) < bytes.length;
  }

  private @Nullable RowEdit edit(
      StoredTable table,
      LogRecord record,
      byte @Nullable [] before,
      byte @Nullable [] after,
      boolean known) {
    boolean had = before != null && !RowImage.isPlaceholder(before);
    boolean has = after != null && !RowImage.isPlaceholder(after);
    if (!had && !has) {
      return null;
    }
    if (!known) {
      byte[][] nothing = new byte[table.columns().size()][];
      Arrays.fill(nothing, Row.UNCHANGED);
      return new RowEdit(
          table,
          record,
          had ? new Row(nothing) : null,
          has ? new Row(nothing) : null,
          false,
          List.of());
    }
    whole = true;
    RowImage old = had ? RowImage.of(requireNonNull(before), table) : null;
    Row next =
        has ? newRow(table, RowImage.of(requireNonNull(after), table), old, record.lsn()) : null;
    return new RowEdit(
        table, record, old == null ? null : new Row(inRow(table, old)), next, whole, List.of());
  }

  private static byte[] @Nullable [] inRow(StoredTable table, RowImage image) {
    byte[][] values = new byte[table.columns().size()][];
    for (int i = 0; i < values.length; i++) {
      StoredColumn column = table.columns().get(i);
      values[i] =
          image.lacks(column)
              ? column.fill()
              : !image.isNull(column) && (image.isPointer(column) || isLegacyPointer(image, column))
                  ? Row.UNCHANGED
                  : image.value(table, i, column);
    }
    return values;
  }

  /** Version 2005 does not always mark one. */
  private static boolean isLegacyPointer(RowImage image, StoredColumn column) {
    return column.type().isLegacy()
        && column.length() == 16
        && image.to(column) - image.from(column) == 16;
  }

  private Row newRow(StoredTable table, RowImage image, @Nullable RowImage old, Lsn lsn) {
    byte[][] values = inRow(table, image);
    Row row = new Row(values);
    boolean anyWritten = !fragments.isEmpty();
    for (int i = 0; i < values.length; i++) {
      if (row.isUnchanged(i)) {
        StoredColumn column = table.columns().get(i);
        byte[] pointer = image.slice(column);
        OffRowValue value = fragments.resolve(pointer);
        byte[] bytes =
            value == null
                ? null
                : value.holes().isEmpty()
                    ? value.bytes()
                    : lookup.find(new CutValue(table, row, i, pointer, lsn));
        if (value != null && bytes != null && value.matches(bytes)) {
          values[i] = table.decode(i, bytes, 0, bytes.length);
        } else {
          // A pointer counts its value's changes, unless its root is outside the row.
          whole &=
              value == null
                  && old != null
                  && !old.lacks(column)
                  && !old.isNull(column)
                  && Arrays.equals(pointer, old.slice(column))
                  && !(pointer.length == Fragments.ROOT_POINTER && anyWritten);
        }
      }
    }
    return row;
  }

  private static <T> T guarded(LogRecord record, Supplier<T> work) {
    try {
      return work.get();
    } catch (IndexOutOfBoundsException | BufferUnderflowException | DateTimeException e) {
      throw new Undecodable("the record at " + record.lsn() + " does not fit its table's layout");
    } catch (Undecodable e) {
      throw new Undecodable("in the record at " + record.lsn() + ", " + e.getMessage());
    }
  }
}
