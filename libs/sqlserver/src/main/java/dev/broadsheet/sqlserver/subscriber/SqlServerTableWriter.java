package dev.broadsheet.sqlserver.subscriber;

import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.session.Session;
import java.util.List;
import java.util.function.UnaryOperator;

/** Writes sets of rows to one table. */
final class SqlServerTableWriter implements TableWriter {
  private final Session session;
  private final Target target;
  private final Inserter inserter;
  private final Padding padding;
  private final LiveForeignKeys foreignKeys;

  SqlServerTableWriter(Session session, Target target) {
    this.session = session;
    this.target = target;
    this.inserter = new Inserter(session, target);
    this.padding = new Padding(target);
    this.foreignKeys = ForeignKey.live(target.shape().id(), target.foreignKeys());
  }

  @Override
  public boolean seesEveryChange() {
    return target.triggered();
  }

  @Override
  public LiveForeignKeys foreignKeys() {
    return foreignKeys;
  }

  @Override
  public void load(List<Row> rows, UnaryOperator<ReplicationException> late) {
    rows.forEach(padding::check);
    inserter.insert(
        rows,
        target.foreignKeys().stream().filter(it -> it.childId() == target.shape().id()).toList());
  }

  @Override
  public void insert(List<Row> rows) {
    rows.forEach(padding::check);
    inserter.insert(rows, List.of());
  }

  @Override
  public boolean update(List<Change.Update> updates) {
    updates.forEach(it -> padding.check(it.after()));
    return new SetStatement(session, target, updates.stream().map(Change.Update::subject).toList())
        .update(updates.stream().map(Change.Update::after).toList());
  }

  @Override
  public boolean delete(List<Row> rows) {
    return new SetStatement(session, target, rows).delete();
  }

  @Override
  public List<Row> find(Row row) {
    return new SetStatement(session, target, List.of(row)).select();
  }

  @Override
  public boolean hasAny(List<Row> keys) {
    return new SetStatement(session, target, keys).findsAny();
  }

  @Override
  public long truncate(RowSet rows) {
    Table source = target.source();
    if (!source.partitions().isEmpty()) {
      throw Reason.PartitionNotFound.fault(
              "The partition "
                  + source.storage()
                  + " was emptied, and the subscriber's "
                  + target.shape().name()
                  + " does not know which rows were in it.",
              "Run "
                  + Remedies.REINITIALIZE_ALL
                  + ". With --table and the publisher's name for it, only that table is copied again.")
          .exception();
    }
    return SqlServerSchema.empty(session, target.shape(), rows);
  }
}
