package dev.broadsheet.apply.stream;

import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.SchemaEditor;
import dev.broadsheet.engine.subscriber.SubscriberColumns;
import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.function.Predicate;

/** The schema of a {@link MemorySubscriber}, in which every table exists and none is shared. */
final class MemorySchema implements SubscriberSchema {
  @Override
  public boolean exists(TableName table) {
    return true;
  }

  @Override
  public List<Column> describe(TableName table) {
    return List.of();
  }

  @Override
  public void checkNames(List<TableDefinition> articles) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Predicate<TableName> aliases(TableName table) {
    throw new UnsupportedOperationException();
  }

  @Override
  public ColumnType textType(int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean hasRows(TableName table, RowSet rows) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long clear(TableName table, RowSet rows) {
    throw new UnsupportedOperationException();
  }

  @Override
  public SchemaEditor editor() {
    throw new UnsupportedOperationException();
  }

  @Override
  public SubscriberColumns columns(Table layout) {
    throw new UnsupportedOperationException();
  }
}
