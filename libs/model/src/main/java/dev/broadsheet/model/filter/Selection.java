package dev.broadsheet.model.filter;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What an article publishes of its table.
 *
 * @param columns null for all of them
 * @param oldRows whether updates and deletes keep the old values that were captured
 */
public record Selection(
    @Nullable List<String> columns,
    @Nullable Filter filter,
    boolean ignoresDeletes,
    boolean oldRows) {
  public static final Selection ALL = new Selection(null, null, false, false);

  /** Whether capture has to read more of an old row than its key. */
  public boolean readsOldValues() {
    return filter != null || oldRows;
  }

  public boolean leavesOutAnything() {
    return columns != null || filter != null || ignoresDeletes;
  }

  /**
   * The indexes of the columns that it publishes. Throws if it names one that the layout lacks, or
   * leaves its key out.
   */
  public int[] kept(Table layout) {
    List<String> names = layout.columnNames();
    List<String> listed = columns == null ? names : columns;
    for (String name : listed) {
      if (!names.contains(name)) {
        throw unfit(
            layout.name(),
            "columns",
            "name "
                + name
                + ", which is not one of the columns that can be read; names are case-sensitive");
      }
    }
    for (int column : layout.key()) {
      if (!listed.contains(names.get(column))) {
        throw unfit(
            layout.name(),
            "columns",
            "leave out " + names.get(column) + ", which is part of the key");
      }
    }
    return IntStream.range(0, names.size()).filter(i -> listed.contains(names.get(i))).toArray();
  }

  /** The error for a field of the article that does not fit its table. */
  public static ReplicationException unfit(TableName table, String field, String clause) {
    return Reason.InvalidArticle.fault(
            "The " + field + " of " + table + " " + clause + ".",
            "Correct the article in spec.articles.")
        .exception();
  }
}
