package dev.broadsheet.apply.schema;

import dev.broadsheet.model.table.TableName;
import java.util.Collection;

/**
 * Clears away the copied objects that would keep a table from changing. They are made again later.
 */
public interface Obstacles {
  /** For columns that are dropped or retyped, and those that are renamed or lose NOT NULL. */
  void remove(TableName table, Collection<String> altered, Collection<String> redeclared);

  /** For a key that is dropped. */
  void removeForKey(TableName table, Collection<String> columns);

  /** For a table that loses a partition. */
  void removeForeignKeys(TableName table);

  /** For a table that is renamed. */
  void removeFrom(TableName table);
}
