package dev.broadsheet.apply.snapshot;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** The partitions of one table may have their columns in different orders. */
public final class ColumnOrder {
  private ColumnOrder() {}

  /** Puts the values of one layout's rows into another's order, by their columns' names. */
  public static UnaryOperator<Row> between(Table from, Table to) {
    List<String> names = from.columnNames();
    if (names.equals(to.columnNames())) {
      return UnaryOperator.identity();
    }
    int[] order = to.columnNames().stream().mapToInt(names::indexOf).toArray();
    return row ->
        new Row(
            Arrays.stream(order)
                .mapToObj(it -> it < 0 ? null : row.get(it))
                .toArray(byte[][]::new));
  }
}
