package dev.broadsheet.apply.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.validate.ComparedTable;
import dev.broadsheet.apply.validate.Findings;
import dev.broadsheet.compare.RowFile;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowDifference;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Writes what a repair has found into the open transaction, in the order that frees each unique
 * value before it is taken.
 */
final class Corrections {
  private final TableSink sink;
  private final List<ComparedTable> tables;
  private final Findings.Rows rows;
  private final Position position;

  /**
   * A unique value has moved between rows that one statement did not both have. The transaction
   * must be rolled back.
   */
  static final class ValuesHaveMoved extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ValuesHaveMoved() {
      super(null, null, false, false);
    }
  }

  Corrections(TableSink sink, List<ComparedTable> tables, Findings.Rows rows, Position position) {
    this.sink = sink;
    this.tables = tables;
    this.rows = rows;
    this.position = position;
  }

  boolean recordsAny() {
    return rows.extra().count() + rows.overwritten().count() > 0;
  }

  /**
   * May throw {@link ValuesHaveMoved}, if it updates.
   *
   * @param updates false to delete all the different rows first, and then insert them again
   */
  void write(boolean updates) {
    record(rows.extra(), RowDifference.Extra);
    record(rows.overwritten(), RowDifference.Different);
    if (rows.extra().count() + rows.different().count() + rows.missing().count() == 0) {
      return;
    }
    sink.subscriber()
        .schema()
        .unconstrained(
            tables.stream().map(it -> it.target().name()).toList(),
            () -> {
              write(rows.extra(), this::delete);
              // Making a writer creates a partition that came while the table's commands were
              // passed over.
              tables.forEach(table -> table.parts().forEach(sink.mapping()::writer));
              if (updates) {
                write(rows.different(), this::update);
              } else {
                reinsert();
              }
              write(
                  rows.missing(),
                  (table, some) -> {
                    writer(table).insert(some);
                    return true;
                  });
            });
  }

  /** A key column that has only just been added is NULL, and finds no row. */
  private boolean delete(int table, List<Row> some) {
    Table layout = tables.get(table).layout();
    return some.stream()
        .collect(groupingBy(row -> layout.key().stream().allMatch(it -> row.get(it) != null)))
        .entrySet()
        .stream()
        .allMatch(
            it ->
                sink.mapping()
                    .writer(it.getKey() ? layout : layout.withoutKey())
                    .delete(it.getValue()));
  }

  private boolean update(int table, List<Row> some) {
    try {
      return writer(table)
          .update(
              some.stream()
                  .map(row -> new Change.Update(tables.get(table).layout(), null, row))
                  .toList());
    } catch (ReplicationException e) {
      throw e.fault().is(Reason.DuplicateKey) && some.size() < rows.different().count()
          ? new ValuesHaveMoved()
          : e;
    }
  }

  /** The values of the subscriber's own columns are read first, and go back with their rows. */
  private void reinsert() {
    Map<Integer, Table> layouts = new HashMap<>();
    try (RowFile whole = new RowFile()) {
      write(
          rows.different(),
          (table, some) -> {
            Table layout = layouts.computeIfAbsent(table, this::withOwnColumns);
            for (Row row : some) {
              byte[][] values = new byte[layout.columns().size()][];
              Arrays.setAll(values, i -> i < row.size() ? row.get(i) : Row.UNCHANGED);
              List<Row> found =
                  values.length == row.size()
                      ? List.of(row)
                      : sink.mapping().writer(layout).find(new Row(values));
              if (found.size() != 1) {
                return false;
              }
              whole.add(
                  new RowFile.Entry(
                      table, RowFile.Side.PUBLISHER, 0, 0, new Row(values).over(found.get(0))));
            }
            return writer(table).delete(some);
          });
      write(
          whole,
          (table, some) -> {
            sink.mapping().writer(requireNonNull(layouts.get(table))).insert(some);
            return true;
          });
    }
  }

  /** They count as computed, so that the subscriber may generate them. */
  private Table withOwnColumns(int table) {
    Table layout = tables.get(table).layout();
    Table local = sink.mapping().of(layout);
    List<String> others =
        Stream.concat(local.columnNames().stream(), local.computed().stream()).toList();
    List<Column> own =
        sink.subscriber().schema().describe(tables.get(table).target().name()).stream()
            .filter(it -> others.stream().noneMatch(it.name()::equalsIgnoreCase))
            .toList();
    return sink.mapping().withOwnColumns(layout, own);
  }

  private TableWriter writer(int table) {
    return sink.mapping().writer(tables.get(table).layout());
  }

  private void record(RowFile lost, RowDifference kind) {
    lost.forEach(
        it ->
            sink.conflicts()
                .addRepaired(tables.get(it.subject()).layout(), position, kind, it.row()));
  }

  private void write(RowFile entries, BiPredicate<Integer, List<Row>> statement) {
    RowChunks.of(
        entries::forEach,
        RowFile.Entry::row,
        chunk ->
            chunk.stream()
                .collect(
                    groupingBy(
                        RowFile.Entry::subject,
                        TreeMap::new,
                        mapping(RowFile.Entry::row, toList())))
                .forEach((table, some) -> write(table, some, statement)));
  }

  private void write(int table, List<Row> some, BiPredicate<Integer, List<Row>> statement) {
    TableName name = tables.get(table).name();
    String what = "The rows of " + name + " cannot be repaired. ";
    String remedy =
        "Remove what is in the way, or run " + Remedies.reinitialize(name.toString()) + ".";
    try {
      if (!statement.test(table, some)) {
        throw Reason.CannotMend.fault(
                what + "One was not found again; something else may be writing to the table.",
                remedy)
            .exception();
      }
    } catch (ReplicationException e) {
      throw e.fault().severity() != Fault.Severity.ROW
          ? e
          : e.fault()
              .within(
                  Reason.CannotMend,
                  what,
                  (e.fault().remedyForDuplicateOr("") + " " + remedy).strip())
              .exception(e);
    }
  }
}
