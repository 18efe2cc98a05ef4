package dev.broadsheet.sqlserver.catalog;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.session.Session;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads sequences. Their options are in words that both engines take. */
public final class SequenceDefinitions {
  private static final String QUERY =
      """
      SELECT object_id, SCHEMA_NAME(schema_id), name, TYPE_NAME(system_type_id), precision,
        CAST(start_value AS decimal(38)), CAST(increment AS decimal(38)), CAST(minimum_value AS decimal(38)),
        CAST(maximum_value AS decimal(38)), is_cycling, CAST(current_value AS decimal(38))
      FROM sys.sequences ORDER BY object_id
      """;

  private SequenceDefinitions() {}

  /** Until it has been used, its value is the first that it will give out. */
  public record Sequence(Element element, BigInteger increment, BigInteger value) {}

  public static List<Sequence> all(Session session) {
    return session.query(QUERY, SequenceDefinitions::read);
  }

  /** The definitions of those that a plan's wildcards match. */
  public static List<TableDefinition> alone(List<Sequence> all, PublicationPlan plan) {
    return all.stream()
        .filter(it -> plan.wholeSchemas().contains(it.element().schema()))
        .map(it -> TableDefinition.ofSequence(it.element().asOptional(true)))
        .toList();
  }

  /** The values of those in some definitions. */
  public static Map<String, BigInteger> values(List<Sequence> all, Stream<TableDefinition> tables) {
    Set<String> ids =
        tables
            .flatMap(it -> it.all(Element.Kind.SEQUENCE).stream())
            .map(Element::id)
            .collect(toSet());
    return all.stream()
        .filter(it -> ids.contains(it.element().id()))
        .collect(toMap(it -> it.element().id(), Sequence::value));
  }

  private static Sequence read(ResultSet row) throws SQLException {
    String type = row.getString(4);
    String body =
        "AS %s START WITH %s INCREMENT BY %s MINVALUE %s MAXVALUE %s %s"
            .formatted(
                type.endsWith("int") ? type : type + "(" + row.getInt(5) + ", 0)",
                number(row, 6),
                number(row, 7),
                number(row, 8),
                number(row, 9),
                row.getBoolean(10) ? "CYCLE" : "NO CYCLE");
    return new Sequence(
        Element.of(
            Element.Kind.SEQUENCE,
            "sequence " + row.getInt(1),
            new TableName(row.getString(2), row.getString(3)),
            body),
        number(row, 7),
        number(row, 11));
  }

  private static BigInteger number(ResultSet row, int column) throws SQLException {
    return row.getBigDecimal(column).toBigInteger();
  }
}
