package dev.broadsheet.sqlserver.subscriber;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.multiwriter.JdbcNode;
import dev.broadsheet.jdbc.multiwriter.NodeArticle;
import dev.broadsheet.jdbc.multiwriter.NodeSql;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.multiwriter.ServerNodeSql;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.ValueReader;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds rows and their records by keys, which are staged like any other feed. */
final class ServerKeys implements JdbcNode.Keys {
  private final ServerNodeSql sql;
  private final Session session;
  private final IdentityHashMap<Table, Target> targets = new IdentityHashMap<>();

  ServerKeys(ServerNodeSql sql) {
    this.sql = sql;
    this.session = sql.session();
  }

  @Override
  public List<Row> find(
      NodeArticle table, Table layout, List<Row> rows, List<NodeSql.Part> parts, boolean lock) {
    Feed feed =
        new Feed(targets.computeIfAbsent(layout, it -> Target.find(session, it)), rows.size());
    String place = feed.extra("n", "int", Integer::valueOf);
    List<String> values =
        Arrays.stream(table.keyIn(layout)).mapToObj(i -> feed.values("k", i, rows)).toList();
    // With row versions too, these reads have to wait for a writer.
    String hint = lock ? " WITH (UPDLOCK, ROWLOCK)" : "";
    String user =
        sql.rows(layout.name()) + " AS t" + hint + " ON " + match("t", table.key(), values);
    String side = sql.table(table.side());
    String record = match("v", table.sideKey(), values);
    ValueReader reader = ServerNodeSql.reader(parts);
    Row[] found = new Row[rows.size()];
    Staged.together(
        session,
        feed,
        keys -> {
          if (lock) {
            session.perform(
                "SELECT COUNT_BIG(*) FROM " + keys.sql() + " JOIN " + user, keys.parameters());
            session.perform(
                "UPDATE v SET own = v.own FROM "
                    + keys.sql()
                    + " JOIN "
                    + side
                    + " AS v ON "
                    + record,
                keys.parameters());
            session.perform(
                "INSERT INTO "
                    + side
                    + " SELECT "
                    + String.join(", ", values)
                    + ", 0, 0, 0, 0, '', '' FROM "
                    + keys.sql()
                    + " WHERE NOT EXISTS (SELECT 1 FROM "
                    + side
                    + " AS v"
                    + hint
                    + " WHERE "
                    + record
                    + ")",
                keys.parameters());
          }
          session
              .query(
                  "SELECT "
                      + place
                      + ", "
                      + ServerNodeSql.select(parts)
                      + " FROM "
                      + keys.sql()
                      + " LEFT JOIN "
                      + user
                      + " LEFT JOIN "
                      + side
                      + " AS v"
                      + hint
                      + " ON "
                      + record,
                  row -> Map.entry(row.getInt(1), new Row(reader.read(row, 2))),
                  keys.parameters())
              .forEach(it -> found[it.getKey()] = it.getValue());
          return true;
        });
    return List.of(found);
  }

  private static String match(String alias, List<Column> key, List<String> values) {
    return IntStream.range(0, key.size())
        .mapToObj(i -> alias + "." + Sql.name(key.get(i).name()) + " = " + values.get(i))
        .collect(joining(" AND "));
  }
}
