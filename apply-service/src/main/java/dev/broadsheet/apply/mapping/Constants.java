package dev.broadsheet.apply.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.resources.SubscriptionSpec;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns that a mapping adds to a table, and the one row of their values. */
record Constants(List<Column> columns, Row values) {
  static final Constants NONE = new Constants(List.of(), new Row(new byte[0][]));

  /**
   * Gives each the type that it has on the subscriber, or else the one that it will be created
   * with.
   *
   * @param layout under the subscriber's name
   */
  static Constants of(Map<String, String> values, Table layout, SubscriberSchema schema) {
    List<Column> stored = schema.describe(layout.name());
    List<Column> columns = new ArrayList<>();
    values.forEach(
        (name, value) -> {
          if (layout.columnNames().stream().anyMatch(name::equalsIgnoreCase)) {
            throw unfit(
                name,
                layout,
                "is a published column too",
                "Give it another name, or tell the rows apart by the article's filter.");
          }
          ColumnType type =
              stored.stream()
                  .filter(it -> it.name().equalsIgnoreCase(name))
                  .map(Column::type)
                  .findFirst()
                  .orElseGet(() -> schema.textType(SubscriptionSpec.Mapping.LONGEST_CONSTANT));
          if (!holds(type, value)) {
            throw unfit(
                name,
                layout,
                "does not fit the subscriber's type " + type.declaration(),
                "A constant needs a column of text, integers or UUIDs that holds its value.");
          }
          columns.add(new Column(name, type));
        });
    return new Constants(
        columns,
        new Row(values.values().stream().map(it -> it.getBytes(UTF_8)).toArray(byte[][]::new)));
  }

  boolean isEmpty() {
    return columns.isEmpty();
  }

  /** They join the key, since two publishers may use the same one. */
  Table addTo(Table layout) {
    if (isEmpty()) {
      return layout;
    }
    int first = layout.columns().size();
    return new Table(
        layout.engine(),
        layout.name(),
        Stream.concat(layout.columns().stream(), columns.stream()).toList(),
        layout.key().isEmpty()
            ? List.of()
            : Stream.concat(
                    layout.key().stream(), IntStream.range(first, first + columns.size()).boxed())
                .toList(),
        layout.computed(),
        layout.partitions(),
        layout.version());
  }

  Row addTo(Row row) {
    byte[][] all = new byte[row.size() + values.size()][];
    Arrays.setAll(all, i -> i < row.size() ? row.get(i) : values.get(i - row.size()));
    return new Row(all);
  }

  Row removeFrom(Row row) {
    byte[][] published = new byte[row.size() - values.size()][];
    Arrays.setAll(published, row::get);
    return new Row(published);
  }

  private static boolean holds(ColumnType type, String value) {
    return switch (type.kind()) {
      case TEXT, NATIVE -> value.length() <= type.precision();
      case INTEGER ->
          value.matches("-?\\d+") && new BigInteger(value).bitLength() < type.precision();
      case UUID -> value.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
      default -> false;
    };
  }

  private static ReplicationException unfit(
      String column, Table layout, String clause, String remedy) {
    return Reason.InvalidSpec.fault(
            "The constant " + column + " of " + layout.name() + " " + clause + ".", remedy)
        .exception();
  }
}
