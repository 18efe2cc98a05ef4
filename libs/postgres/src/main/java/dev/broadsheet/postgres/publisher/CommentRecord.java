package dev.broadsheet.postgres.publisher;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** Lists that Broadsheet keeps as JSON, in the comment on one of its own objects in a publisher. */
public record CommentRecord(Session session, Kind kind, String object) {
  /** What the comment is on. */
  public enum Kind {
    PUBLICATION(
        "(SELECT obj_description(oid, 'pg_publication') FROM pg_publication WHERE pubname = ?::text)"),
    SCHEMA(
        "(SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = ?::text)");

    private final String comment;

    Kind(String comment) {
      this.comment = comment;
    }
  }

  public Map<String, String> read(String list) {
    return new TreeMap<>(
        session.map(
            "SELECT key, value FROM jsonb_each_text(" + kind.comment + "::jsonb -> ?::text)",
            row -> row.getString(1),
            row -> row.getString(2),
            object,
            list));
  }

  /** The statement that replaces some lists, and leaves the others. */
  public String replacing(Map<String, Map<String, String>> lists) {
    String json = session.text("SELECT coalesce(" + kind.comment + ", '{\"format\": 1}')", object);
    for (Map.Entry<String, Map<String, String>> list : lists.entrySet()) {
      json =
          session.text(
              "SELECT (?::jsonb || jsonb_build_object(?::text, jsonb_object(?::text[], ?::text[])))::text",
              json,
              list.getKey(),
              list.getValue().keySet().toArray(String[]::new),
              list.getValue().values().toArray(String[]::new));
    }
    return "COMMENT ON " + kind + " " + object + " IS " + Sql.literal(json);
  }

  /** For a list of tables' names by their OIDs: the OID of the newest that has had each name. */
  public Map<TableName, String> lastSeen(String list) {
    Map<TableName, String> ids = new HashMap<>();
    read(list)
        .forEach(
            (id, name) ->
                TableName.parse(name)
                    .ifPresent(
                        it ->
                            ids.merge(
                                it,
                                id.split("/", 2)[0],
                                BinaryOperator.maxBy(Comparator.comparingLong(Long::parseLong)))));
    return ids;
  }
}
