package dev.broadsheet.sqlserver.multiwriter;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.jdbc.multiwriter.NodeArticle;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds rows that came into a node's table without its trigger, as a bulk load's do unless it asks
 * for FIRE_TRIGGERS. The guards leave no other way around the trigger, so counting will do.
 *
 * <p>The trigger notes how many rows each statement gained, other nodes' too, and those notes are
 * added up in the table's entry 0. The table itself is counted only if the catalog has another
 * number, and for no more than a hundredth of the time.
 */
final class GainedRows {
  static final String TABLE = "gained";

  private static final int REST_PER_COUNT = 100;

  private final ServerNodeSql sql;
  private final Session session;
  private final String gained;
  private final Map<Long, Instant> due = new HashMap<>();

  /** Takes a session that uses snapshots. */
  GainedRows(ServerNodeSql sql) {
    this.sql = sql;
    this.session = sql.session();
    this.gained = sql.table(TABLE);
  }

  /** The batches that create what is missing. A table's count outlasts its trigger. */
  static List<String> creation(ServerNodeSql sql) {
    return sql.exists(sql.own(TABLE))
        ? List.of()
        : List.of(
            "CREATE TABLE "
                + sql.table(TABLE)
                + " (article bigint NOT NULL, entry bigint NOT NULL, gain bigint NOT NULL, PRIMARY KEY (article, entry))");
  }

  static String removal(ServerNodeSql sql, long table) {
    return "DELETE FROM " + sql.table(TABLE) + " WHERE article = " + table;
  }

  /** The trigger's part. */
  static String statements(ServerNodeSql sql, long table) {
    return """
        DECLARE @gain bigint, @note bigint;
        SET @gain = (SELECT COUNT_BIG(*) FROM inserted) - (SELECT COUNT_BIG(*) FROM deleted);
        IF @gain <> 0 BEGIN SET @note = NEXT VALUE FOR %s; INSERT INTO %s VALUES (%d, @note, @gain); END"""
        .formatted(sql.table("entry"), sql.table(TABLE), table);
  }

  /** Marks each table that has more rows than were noted as doubtful. */
  void audit(List<NodeArticle> tables) {
    Map<Long, Long> started =
        session.map(
            "SELECT article, gain FROM " + gained + " WHERE entry = 0",
            row -> row.getLong(1),
            row -> row.getLong(2));
    Map<Long, Long> noted =
        session.map(
            "SELECT article, SUM(gain) FROM " + gained + " WHERE entry > 0 GROUP BY article",
            row -> row.getLong(1),
            row -> row.getLong(2));
    Map<Long, Long> catalog = catalog(tables);
    for (NodeArticle table : tables) {
      Long before = started.get(table.id());
      long expected = requireNonNullElse(before, 0L) + noted.getOrDefault(table.id(), 0L);
      boolean suspect =
          catalog.getOrDefault(table.id(), expected) != expected
              && Instant.now().isAfter(due.getOrDefault(table.id(), Instant.MIN));
      long rows = before == null || suspect ? count(table) : expected;
      if (before != null && rows != expected) {
        session.perform(
            "UPDATE " + sql.table("watched") + " SET doubtful = 1 WHERE article = ?", table.id());
      }
      if (before == null || before != rows || noted.containsKey(table.id())) {
        session.updateInSteps(removal(sql, table.id()));
        session.perform("INSERT INTO " + gained + " VALUES (?, 0, ?)", table.id(), rows);
      }
    }
    session.commit();
  }

  private long count(NodeArticle table) {
    Instant began = Instant.now();
    long rows = session.number("SELECT COUNT_BIG(*) FROM " + Sql.name(table.layout().name()));
    due.put(
        table.id(),
        Instant.now().plus(Duration.between(began, Instant.now()).multipliedBy(REST_PER_COUNT)));
    return rows;
  }

  private Map<Long, Long> catalog(List<NodeArticle> tables) {
    return Relation.rowCounts(session, tables.stream().map(it -> (int) it.id()).toList())
        .entrySet()
        .stream()
        .collect(toMap(it -> (long) it.getKey(), Map.Entry::getValue));
  }
}
