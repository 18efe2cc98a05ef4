package dev.broadsheet.apply.compare;

import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * One article in a comparison. Its partitions count as one table, since the subscriber may divide
 * it otherwise.
 *
 * @param layout under the publisher's name
 * @param counted whether its differences go into a validation's result
 * @param added the columns that the subscriber's table has just been given, and that have no values
 *     yet
 */
record Subject(Table layout, Table target, List<Table> parts, boolean counted, List<String> added) {
  static Subject of(TableDefinition article, Mapping mapping, boolean counted) {
    Table first = article.parts().get(0);
    boolean oneKey = article.parts().stream().map(Table::keyNames).distinct().count() == 1;
    Table layout =
        new Table(
            first.engine(),
            first.name(),
            first.columns(),
            oneKey ? first.key() : List.of(),
            first.computed(),
            List.of(),
            first.edition());
    return new Subject(layout, mapping.renamed(layout), article.parts(), counted, List.of());
  }

  Subject withAdded(List<String> columns) {
    return new Subject(layout, target, parts, counted, columns);
  }

  /** The indexes of the columns other than the added ones. */
  int[] earlierColumns() {
    List<String> names = layout.columnNames();
    return IntStream.range(0, names.size())
        .filter(i -> added.stream().noneMatch(names.get(i)::equalsIgnoreCase))
        .toArray();
  }

  TableName name() {
    return layout.name();
  }

  /** Puts the values of another layout's rows into this one's order, by their columns' names. */
  UnaryOperator<Row> from(Table other) {
    List<String> names = other.columnNames();
    if (names.equals(layout.columnNames())) {
      return UnaryOperator.identity();
    }
    int[] order = layout.columnNames().stream().mapToInt(names::indexOf).toArray();
    return row -> {
      byte[][] values = new byte[order.length][];
      for (int i = 0; i < order.length; i++) {
        values[i] = order[i] < 0 ? null : row.get(order[i]);
      }
      return new Row(values);
    };
  }
}
