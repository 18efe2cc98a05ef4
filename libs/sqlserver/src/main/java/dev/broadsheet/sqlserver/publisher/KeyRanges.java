package dev.broadsheet.sqlserver.publisher;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Index;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.SqlType;
import dev.broadsheet.sqlserver.type.ValueParser;
import dev.broadsheet.sqlserver.type.ValueReader;
import dev.broadsheet.sqlserver.type.Wire;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Splits a table by the first column of its clustered index or key. Only the server compares the
 * bounds, since its order of GUIDs and of text is not the JVM's.
 */
final class KeyRanges {
  private static final long FEWEST_ROWS = 500;
  private static final long MOST_ROWS = 1_000_000;

  private KeyRanges() {}

  /** A WHERE clause, or nothing, for a table with the alias t. */
  record Range(String where, List<Object> parameters) {}

  static List<Range> of(Session session, Shape table, int readers) {
    long rows =
        session.number(
            "SELECT SUM(rows) FROM sys.partitions WHERE object_id = ? AND index_id <= 1",
            table.id());
    long step = Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, rows / (2L * readers)));
    Optional<Field> leader = leader(table);
    if (rows <= step || leader.isEmpty()) {
      return List.of(new Range("", List.of()));
    }
    SqlType type = leader.get().type();
    String column = "t." + Sql.name(leader.get().name());
    List<Object> bounds =
        type.kind() == TypeKind.INTEGER
            ? spread(session, table, column, rows / step)
            : sampled(session, table, leader.get(), step);
    String bound = Wire.parameter(type);
    List<Range> ranges = new ArrayList<>();
    for (int i = 0; i <= bounds.size(); i++) {
      StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
      if (i > 0) {
        where.add(column + " >= " + bound);
      }
      if (i < bounds.size()) {
        where.add(column + " < " + bound);
      }
      ranges.add(
          new Range(
              where.toString(),
              bounds.subList(Math.max(0, i - 1), Math.min(bounds.size(), i + 1))));
    }
    return ranges;
  }

  /** A NULL would be in no range. */
  private static Optional<Field> leader(Shape table) {
    return Stream.concat(
            table.indexes().stream().filter(it -> it.isPlain() && it.type() == Index.CLUSTERED),
            table.key().stream())
        .flatMap(
            index ->
                table.travelling().stream().filter(it -> it.name().equals(index.columns().get(0))))
        .filter(it -> !it.is(Field.Trait.NULLABLE) && !it.type().isVariant())
        .findFirst();
  }

  /** Evenly between the lowest and the highest, which takes two seeks. */
  private static List<Object> spread(Session session, Shape table, String column, long count) {
    List<BigInteger> ends =
        session
            .query(
                "SELECT MIN("
                    + column
                    + "), MAX("
                    + column
                    + ") FROM "
                    + Sql.name(table.name())
                    + " AS t",
                row ->
                    List.of(BigInteger.valueOf(row.getLong(1)), BigInteger.valueOf(row.getLong(2))))
            .get(0);
    BigInteger width = ends.get(1).subtract(ends.get(0));
    return LongStream.range(1, count)
        .<Object>mapToObj(
            i ->
                ends.get(0)
                    .add(width.multiply(BigInteger.valueOf(i)).divide(BigInteger.valueOf(count)))
                    .longValue())
        .distinct()
        .toList();
  }

  /** Every so many values in the server's order, which takes a scan of the index. */
  private static List<Object> sampled(Session session, Shape table, Field field, long step) {
    String name = Sql.name(field.name());
    ValueReader reader = new ValueReader(List.of(new Column("bound", field.column().type())));
    ValueParser parser = new ValueParser(field.type(), false);
    return session.query(
        "SELECT "
            + reader.select("t")
            + " FROM (SELECT "
            + name
            + " AS bound, ROW_NUMBER() OVER (ORDER BY "
            + name
            + ") AS n FROM "
            + Sql.name(table.name())
            + ") AS t WHERE n % ? = 0 ORDER BY n",
        row -> parser.parse(requireNonNull(reader.read(row, 1)[0])),
        step);
  }
}
