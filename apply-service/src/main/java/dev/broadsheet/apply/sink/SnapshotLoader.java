package dev.broadsheet.apply.sink;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.function.Predicate;

/**
 * Writes one snapshot into a sink, in the session's open transaction. Tables go by the publisher's
 * names.
 */
public interface SnapshotLoader {
  /** Those that it can take. */
  List<TableDefinition> articles();

  /**
   * Whether an earlier {@link #prepare} still holds, which it does not once a mapping has been
   * edited.
   */
  boolean isPrepared();

  /**
   * Gets every table ready, and deletes no row. A table that cannot be copied is left pending. May
   * commit.
   *
   * @param reloaded those whose rows may be replaced, whoever wrote them
   * @return the tables that have old rows, which {@link #clear} must take out first
   */
  List<TableName> prepare(Position position, Predicate<TableName> reloaded);

  void clear(TableName table, Position position);

  /** Takes the layout that a table or partition has when its rows begin. */
  void start(Table part);

  /** Takes out the rows of a table or partition that have been written. */
  void restart(Table part, Position position);

  void write(Table part, List<Row> rows, Position position);

  /** Whether single rows of a table can be taken out again, once they have been written. */
  boolean removesRows(TableName table);

  /** Takes out those that have some keys. */
  void remove(Table part, List<Row> keys);

  /** Does what is left once all rows are in place, such as building indexes. May commit. */
  void finish();
}
