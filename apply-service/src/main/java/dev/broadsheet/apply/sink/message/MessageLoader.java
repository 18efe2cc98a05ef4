package dev.broadsheet.apply.sink.message;

import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.schema.KnownTables;
import dev.broadsheet.apply.sink.RowFaults;
import dev.broadsheet.apply.sink.SnapshotLoader;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.function.Predicate;

/** Sends a snapshot: for each table word that it is empty, and then its rows. */
record MessageLoader(
    MessageSender sender,
    KnownTables known,
    SentPartitions partitions,
    LifecycleStore lifecycle,
    List<TableDefinition> articles)
    implements SnapshotLoader {
  @Override
  public boolean isPrepared() {
    return articles.stream().allMatch(it -> it.parts().isEmpty() || known.owns(it.name()));
  }

  @Override
  public List<TableName> prepare(Position position, Predicate<TableName> reloaded) {
    for (TableDefinition article : articles) {
      sender.copyBegins(article, position, !known.owns(article.name()));
      partitions.hold(article);
      article.parts().stream().findFirst().ifPresent(this::start);
      lifecycle.update(it -> it.without(article.name()::equals));
    }
    return List.of();
  }

  @Override
  public void clear(TableName table, Position position) {
    throw new UnsupportedOperationException("no table has old rows once it is prepared");
  }

  @Override
  public void start(Table part) {
    known.remember(part.name(), part.columns(), part.version());
  }

  @Override
  public void restart(Table part, Position position) {
    if (!sender.truncated(part, new CommandName(position, null), null)) {
      lifecycle.require(List.of(part.name()), TableStates.Need.COPY);
    }
  }

  @Override
  public void write(Table part, List<Row> rows, Position position) {
    try {
      rows.forEach(row -> sender.copied(part, row, position));
    } catch (ReplicationException e) {
      throw e.fault().severity() == Fault.Severity.ROW
          ? RowFaults.ofSnapshot(part.name(), e.fault(), e.fault().remedy()).exception(e)
          : e;
    }
  }

  @Override
  public boolean removesRows(TableName table) {
    return false;
  }

  @Override
  public void remove(Table part, List<Row> keys) {
    throw new UnsupportedOperationException("a message cannot be taken back");
  }

  @Override
  public void finish() {}
}
