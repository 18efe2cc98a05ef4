package dev.broadsheet.postgres.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.multiwriter.JdbcNode;
import dev.broadsheet.jdbc.multiwriter.NodeArticle;
import dev.broadsheet.jdbc.multiwriter.NodeSql;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import dev.broadsheet.postgres.value.ArrayParameter;
import dev.broadsheet.postgres.value.RowForms;
import dev.broadsheet.postgres.value.TextValues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds rows and their records by keys, which go as an array for each column. */
public record PostgresKeys(PostgresNodeSql sql) implements JdbcNode.Keys {
  @Override
  public List<Row> find(
      NodeArticle table, Table layout, List<Row> rows, List<NodeSql.Part> parts, boolean lock) {
    Session session = sql.session();
    List<Column> key = table.key();
    boolean[] binaryKey = TextValues.binaryColumns(key);
    int[] places = table.keyIn(layout);
    Object[] arrays = new Object[places.length];
    RowForms forms = RowForms.of(session, layout.columns());
    List<Row> keys = rows.stream().map(row -> forms.toServer(layout, row.only(places))).toList();
    List<String> values = new ArrayList<>();
    for (int i = 0; i < places.length; i++) {
      List<byte @Nullable []> column = new ArrayList<>();
      for (Row row : keys) {
        column.add(row.get(places[i]));
      }
      arrays[i] = new ArrayParameter(column, binaryKey[i]);
      values.add("CAST(s.k" + (i + 1) + " AS " + key.get(i).type().declaration() + ")");
    }
    String source =
        "unnest("
            + String.join(", ", Collections.nCopies(places.length, "?"))
            + ") WITH ORDINALITY AS s("
            + table.sideKeyNames()
            + ", n)";
    String user = sql.rows(layout.name()) + " AS t ON " + match(table, "t", key, values);
    String side = sql.table(table.side());
    if (lock) {
      session.number(
          "SELECT count(*) FROM (SELECT FROM "
              + source
              + " JOIN "
              + user
              + " FOR NO KEY UPDATE OF t) AS locked",
          arrays);
      // The update never happens, and locks the record all the same.
      session.update(
          "INSERT INTO "
              + side
              + " SELECT "
              + String.join(", ", values)
              + ", 0, 0, 0, 0, '', '' FROM "
              + source
              + " ON CONFLICT ("
              + table.sideKeyNames()
              + ") DO UPDATE SET own = 0 WHERE false",
          arrays);
    }
    boolean[] binary = TextValues.binaryColumns(PostgresNodeSql.columns(parts));
    RowForms results = RowForms.of(session, PostgresNodeSql.columns(parts));
    return session.query(
        "SELECT "
            + texts(parts)
            + " FROM "
            + source
            + " LEFT JOIN "
            + side
            + " AS v ON "
            + match(table, "v", table.sideKey(), values)
            + " LEFT JOIN "
            + user
            + " ORDER BY s.n",
        found -> results.fromServer(TextValues.row(found, binary)),
        arrays);
  }

  private static String texts(List<NodeSql.Part> parts) {
    return parts.stream()
        .flatMap(
            part ->
                part.columns().stream()
                    .map(it -> TextValues.select(part.alias() + "." + Sql.name(it.name()), it)))
        .collect(joining(", "));
  }

  private String match(NodeArticle table, String alias, List<Column> key, List<String> values) {
    List<BinaryOperator<String>> equal = sql.equalities(table);
    return IntStream.range(0, key.size())
        .mapToObj(i -> equal.get(i).apply(alias + "." + Sql.name(key.get(i).name()), values.get(i)))
        .collect(joining(" AND "));
  }
}
