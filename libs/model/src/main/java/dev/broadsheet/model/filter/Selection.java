package dev.broadsheet.model.filter;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an article publishes of its table.
 *
 * @param columns null for all of them
 * @param excludedColumns in any case
 * @param expectedColumns those of them that its table must have, unlike a wildcard's
 * @param oldRows whether updates and deletes keep the old values that were captured
 * @param wholeRows whether a new row has the values that its update left alone, where capture can
 *     find them
 */
public record Selection(
    @Nullable List<String> columns,
    @Nullable Filter filter,
    boolean ignoresDeletes,
    boolean oldRows,
    List<String> excludedColumns,
    List<String> expectedColumns,
    boolean wholeRows) {
  public static final Selection ALL = new Selection(null, null, false, false);

  public Selection(
      @Nullable List<String> columns,
      @Nullable Filter filter,
      boolean ignoresDeletes,
      boolean oldRows) {
    this(columns, filter, ignoresDeletes, oldRows, List.of(), List.of(), false);
  }

  public Selection withWholeRows() {
    return new Selection(
        columns, filter, ignoresDeletes, oldRows, excludedColumns, expectedColumns, true);
  }

  /** Whether capture has to read more of an old row than its key. */
  public boolean readsOldValues() {
    return filter != null || oldRows;
  }

  public boolean leavesOutAnythingOf(Table layout) {
    return choosesColumnsOf(layout) || filter != null || ignoresDeletes;
  }

  /** A wildcard's excluded columns need not be in each of its tables. */
  public boolean choosesColumnsOf(Table layout) {
    return columns != null
        || Stream.concat(layout.columnNames().stream(), layout.computed().stream())
            .anyMatch(this::excludes);
  }

  public boolean choosesColumns() {
    return columns != null || !excludedColumns.isEmpty();
  }

  public boolean publishes(String column) {
    return (columns == null || columns.contains(column)) && !excludes(column);
  }

  public boolean excludes(String column) {
    return excludedColumns.stream().anyMatch(column::equalsIgnoreCase);
  }

  /** The same for a table that a wildcard stands for too. */
  public Selection under(Selection wildcard) {
    return columns != null
        ? this
        : new Selection(
            null,
            filter,
            ignoresDeletes,
            oldRows,
            Stream.concat(excludedColumns.stream(), wildcard.excludedColumns.stream())
                .distinct()
                .toList(),
            expectedColumns,
            wholeRows);
  }

  /**
   * The indexes of the columns that it publishes. Throws if it names one that the layout lacks, or
   * leaves its key out.
   */
  public int[] kept(Table layout) {
    List<String> names = layout.columnNames();
    String field = columns == null ? "excludeColumns" : "columns";
    for (String name : columns != null ? columns : expectedColumns) {
      if (!names.contains(name) && (columns != null || !layout.computed().contains(name))) {
        throw unfit(
            layout.name(),
            field,
            "name "
                + name
                + ", which is not one of the columns that can be read; names are case-sensitive");
      }
    }
    for (int column : layout.key()) {
      if (!publishes(names.get(column))) {
        throw unfit(
            layout.name(), field, "leave out " + names.get(column) + ", which is part of the key");
      }
    }
    return IntStream.range(0, names.size()).filter(i -> publishes(names.get(i))).toArray();
  }

  /** The error for a field of the article that does not fit its table. */
  public static ReplicationException unfit(TableName table, String field, String clause) {
    return Reason.InvalidArticle.fault(
            "The " + field + " of " + table + " " + clause + ".",
            "Correct the article in spec.articles.")
        .exception();
  }
}
