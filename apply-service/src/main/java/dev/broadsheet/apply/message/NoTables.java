package dev.broadsheet.apply.message;

import dev.broadsheet.model.engine.RowSet;
import dev.broadsheet.model.engine.SubscriberColumns;
import dev.broadsheet.model.engine.SubscriberSchema;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The schema of a recipient of messages, each of which names its own columns. There is nothing to
 * create or alter.
 */
final class NoTables implements SubscriberSchema, SubscriberColumns {
  @Override
  public void checkNames(List<TableDefinition> articles) {}

  @Override
  public boolean exists(TableName table) {
    return false;
  }

  @Override
  public List<Column> describe(TableName table) {
    return List.of();
  }

  @Override
  public Predicate<TableName> aliases(TableName table) {
    return other -> false;
  }

  @Override
  public ColumnType textType(int length) {
    throw new IllegalStateException("messages have no constants");
  }

  @Override
  public boolean hasRows(TableName table, RowSet rows) {
    return false;
  }

  @Override
  public void checkTypes(TableDefinition definition) {}

  @Override
  public long clear(TableName table, RowSet rows) {
    return 0;
  }

  @Override
  public List<String> create(TableDefinition definition) {
    return List.of();
  }

  @Override
  public List<String> index(TableDefinition definition) {
    return List.of();
  }

  @Override
  public SubscriberColumns columns(Table layout) {
    return this;
  }

  @Override
  public boolean has(String column) {
    return true;
  }

  @Override
  public void add(int column, byte @Nullable [] fill) {}

  @Override
  public void drop(String column) {}

  @Override
  public void rename(String from, String to) {}

  @Override
  public void widen(int column) {}

  @Override
  public void allowNull(String column) {}
}
