package dev.broadsheet.sqlserver.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Span;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Index;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.ValueParser;
import dev.broadsheet.sqlserver.type.ValueReader;
import dev.broadsheet.sqlserver.type.Wire;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a table by the first column of its clustered index or key. Only the server compares the
 * bounds, since its order of GUIDs and of text is not the JVM's. A bound is a value's bytes in
 * hexadecimal.
 */
record KeyRanges(Shape table) {
  private static final long FEWEST_ROWS = 500;
  private static final long MOST_ROWS = 250_000;

  /** Integers that are more than this far apart on average may lie in clumps. */
  private static final int DENSE = 4;

  /** A WHERE clause, or nothing, for a table with the alias t. */
  record Range(String where, List<Object> parameters) {}

  String order() {
    return leader().map(it -> "column " + it.name()).orElse("");
  }

  long estimate(Session session) {
    return session.number(
        "SELECT SUM(rows) FROM sys.partitions WHERE object_id = ? AND index_id <= 1", table.id());
  }

  List<Span> split(Session session, Span span, int readers) {
    long rows = estimate(session);
    long step = Snapshot.step(rows, readers, FEWEST_ROWS, MOST_ROWS);
    return span.splitAt(
        leader()
            .filter(any -> rows > step)
            .map(
                field ->
                    spread(session, field, range(span), rows, step)
                        .orElseGet(() -> sampled(session, field, range(span), step)))
            .orElse(List.of())
            .stream()
            .map(HexFormat.of()::formatHex)
            .distinct()
            .toList());
  }

  Range range(Span span) {
    StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    List<Object> parameters = new ArrayList<>();
    BiConsumer<String, @Nullable String> add =
        (operator, bound) -> {
          if (bound != null) {
            Field field = leader().orElseThrow();
            where.add("t." + Sql.name(field.name()) + operator + Wire.parameter(field.type()));
            parameters.add(
                new ValueParser(field.type(), false).parse(HexFormat.of().parseHex(bound)));
          }
        };
    add.accept(" >= ", span.from());
    add.accept(" < ", span.to());
    return new Range(where.toString(), parameters);
  }

  /** A NULL would be in no range. */
  private Optional<Field> leader() {
    return Stream.concat(
            table.indexes().stream().filter(it -> it.isPlain() && it.type() == Index.CLUSTERED),
            table.key().stream())
        .flatMap(
            index ->
                table.travelling().stream().filter(it -> it.name().equals(index.columns().get(0))))
        .filter(it -> !it.is(Field.Trait.NULLABLE) && !it.type().isVariant())
        .findFirst();
  }

  /**
   * Evenly between the lowest and the highest, which takes two seeks. Empty unless they are
   * integers that lie close.
   */
  private Optional<List<byte[]>> spread(
      Session session, Field field, Range within, long rows, long step) {
    if (field.type().kind() != TypeKind.INTEGER) {
      return Optional.empty();
    }
    long[] ends =
        session
            .query(
                "SELECT MIN(t.%1$s), MAX(t.%1$s) FROM %2$s AS t%3$s"
                    .formatted(Sql.name(field.name()), Sql.name(table.name()), within.where()),
                row -> new long[] {row.getLong(1), row.getLong(2)},
                within.parameters().toArray())
            .get(0);
    if ((double) ends[1] - ends[0] > DENSE * rows) {
      return Optional.empty();
    }
    long width = ends[1] - ends[0];
    long stride = Math.max(1, Math.min(step, width * step / rows));
    return Optional.of(
        LongStream.rangeClosed(1, width / stride)
            .mapToObj(i -> Long.toString(ends[0] + i * stride).getBytes(UTF_8))
            .toList());
  }

  /** Every so many values in the server's order, which takes a scan of the index. */
  private List<byte[]> sampled(Session session, Field field, Range within, long step) {
    ValueReader reader = new ValueReader(List.of(new Column("bound", field.column().type())));
    return session.query(
        "SELECT %s FROM (SELECT %2$s AS bound, ROW_NUMBER() OVER (ORDER BY %2$s) AS n FROM %3$s AS t%4$s) AS t WHERE n %% ? = 0 ORDER BY n"
            .formatted(
                reader.select("t"), Sql.name(field.name()), Sql.name(table.name()), within.where()),
        row -> requireNonNull(reader.read(row, 1)[0]),
        Stream.concat(within.parameters().stream(), Stream.of(step)).toArray());
  }
}
