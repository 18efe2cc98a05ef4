package dev.broadsheet.apply.mapping;

import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Adds a mapping's constants to each row, so that it finds and changes only rows that have them.
 *
 * @param layout with the constant columns
 */
record ConstantsWriter(Table layout, Constants constants, TableWriter writer)
    implements TableWriter {
  @Override
  public boolean seesEveryChange() {
    return writer.seesEveryChange();
  }

  @Override
  public LiveForeignKeys foreignKeys() {
    return writer.foreignKeys();
  }

  @Override
  public void load(List<Row> rows, UnaryOperator<ReplicationException> late) {
    writer.load(extended(rows), late);
  }

  @Override
  public void insert(List<Row> rows) {
    writer.insert(extended(rows));
  }

  @Override
  public boolean update(List<Change.Update> updates) {
    return writer.update(
        updates.stream()
            .map(
                it ->
                    new Change.Update(
                        layout, constants.addTo(it.subject()), constants.addTo(it.after())))
            .toList());
  }

  @Override
  public boolean delete(List<Row> rows) {
    return writer.delete(extended(rows));
  }

  @Override
  public boolean writeInOrder(List<Change> changes) {
    return writer.writeInOrder(
        changes.stream().map(it -> it.to(layout, constants::addTo)).toList());
  }

  @Override
  public List<Row> find(Row row) {
    return writer.find(constants.addTo(row)).stream().map(constants::removeFrom).toList();
  }

  @Override
  public boolean hasAny(List<Row> keys) {
    return writer.hasAny(extended(keys));
  }

  /** The set is a share, which has the constants already. */
  @Override
  public long truncate(RowSet rows) {
    return writer.truncate(rows);
  }

  private List<Row> extended(List<Row> rows) {
    return rows.stream().map(constants::addTo).toList();
  }
}
