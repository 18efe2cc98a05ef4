package dev.broadsheet.postgres.publisher;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The comment on the server's publication, which lists the tables that have held published rows, so
 * that one which is dropped or detached, leaving no trace in the log, can be noticed.
 */
record KnownTables(Session session, PublicationPlan plan, String name) {
  private static final String KNOWN =
      """
      SELECT t.key, t.value
      FROM pg_publication p, jsonb_each_text(obj_description(p.oid, 'pg_publication')::jsonb -> 'tables') t
      WHERE p.pubname = ?::text
      """;

  private static final String COMMENT =
      "SELECT jsonb_build_object('format', 1, 'tables', jsonb_object(?::text[], ?::text[]))::text";

  /** An OID, and the transaction that attached the table, which a detach and attach changes. */
  private static final String TENURES =
      """
      SELECT o, o || coalesce('/' || i.xmin, '')
      FROM unnest(?::oid[]) AS o LEFT JOIN pg_inherits i ON i.inhrelid = o
      """;

  /**
   * Whether a partition cannot have had rows before it was one. It has never had any; or one
   * command wrote both its row type and its columns, whereas attaching a table writes its columns
   * again.
   */
  static final String BORN_EMPTY =
      """
      EXISTS (SELECT FROM pg_class c JOIN pg_type t ON t.oid = c.reltype WHERE c.oid = ?::oid AND (
        (c.relkind = 'r' AND pg_relation_size(c.oid) = 0) OR EXISTS (
          SELECT FROM pg_attribute a
          WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
            AND a.xmin = t.xmin AND a.cmin = t.cmin)))
      """;

  /** The statement that lists some articles' tables, and no others. */
  String listing(List<Article> articles) {
    Map<String, String> names = new TreeMap<>();
    capturePeriods(articles)
        .forEach((capturePeriod, table) -> names.put(capturePeriod, table.name().toString()));
    return comment(names);
  }

  /** Whether a table has been a partition of an article, as far as the audits have seen. */
  boolean hadPartition(long oid) {
    return session.texts(KNOWN, name).stream()
        .anyMatch(capturePeriod -> capturePeriod.startsWith(oid + "/"));
  }

  /**
   * Starts the list of tables afresh for articles that have just been added, and leaves removed
   * ones out.
   */
  void relist(List<Article> added, List<Relation> removed) {
    Map<String, String> known = known();
    removed.forEach(table -> known.remove(Long.toString(table.oid())));
    capturePeriods(added)
        .forEach((capturePeriod, table) -> known.put(capturePeriod, table.name().toString()));
    session.execute(comment(known));
  }

  private Map<String, String> known() {
    return new TreeMap<>(
        session.map(KNOWN, row -> row.getString(1), row -> row.getString(2), name));
  }

  /** What subscribers lack or keep because the log could not show it. */
  List<String> notices(List<Article> published) {
    List<String> notices = new ArrayList<>();
    Map<String, String> known = known();
    Map<String, Relation> present = capturePeriods(published);
    known.forEach(
        (capturePeriod, table) -> {
          if (!present.containsKey(capturePeriod)) {
            notices.add(table + " was dropped or detached; subscribers keep its rows.");
          }
        });
    int before = known.size();
    present.forEach(
        (capturePeriod, table) -> {
          if (known.containsKey(capturePeriod) || session.test(BORN_EMPTY, table.oid())) {
            known.put(capturePeriod, table.name().toString());
          } else {
            notices.add(
                table.name()
                    + " was attached; any rows that it held then were not replicated, until a repair copies them.");
          }
        });
    if (known.size() > before && plan.setup() == PublicationPlan.Setup.Automatic) {
      session.execute(comment(known));
    }
    return notices;
  }

  private String comment(Map<String, String> tables) {
    String comment =
        session.text(
            COMMENT,
            tables.keySet().toArray(String[]::new),
            tables.values().toArray(String[]::new));
    return "COMMENT ON PUBLICATION " + name + " IS " + Sql.literal(comment);
  }

  private Map<String, Relation> capturePeriods(List<Article> articles) {
    Map<Long, Relation> tables = new HashMap<>();
    articles.forEach(article -> article.tree().forEach(table -> tables.put(table.oid(), table)));
    long[] oids = tables.keySet().stream().mapToLong(Long::longValue).toArray();
    return new TreeMap<>(
        session.map(
            TENURES,
            row -> row.getString(2),
            row -> requireNonNull(tables.get(row.getLong(1))),
            (Object) oids));
  }
}
