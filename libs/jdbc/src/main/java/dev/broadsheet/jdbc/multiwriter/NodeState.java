package dev.broadsheet.jdbc.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.plan.ConflictPolicy;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** A node's numbers, by name, and what it has heard. See docs/internals/formats.md. */
public record NodeState(NodeSql sql) {
  public static final String TABLE = "node";
  static final String SEALED = "sealed";
  static final String TRIMMED = "trimmed";
  static final String NONCE = "nonce";
  static final String SITES = "sites";

  /** Holds nothing; a subscription locks it to write here. */
  static final String TURN = "turn";

  private static final int FORMAT = 1;
  private static final List<NodePlan.Role> ROLES =
      List.of(NodePlan.Role.PEER, NodePlan.Role.HUB, NodePlan.Role.SITE);
  private static final TableName HEARD = new TableName("broadsheet", "state");

  /**
   * Batches are numbered from the time, so that positions go on rising even after Kafka has been
   * lost.
   */
  String creation(NodePlan plan) {
    Map<String, Long> values =
        Map.of(
            "format",
            (long) FORMAT,
            "role",
            (long) ROLES.indexOf(plan.role()),
            "id",
            (long) plan.id(),
            "by_column",
            plan.byColumn() ? 1L : 0L,
            "range",
            plan.range(),
            SEALED,
            System.currentTimeMillis(),
            TRIMMED,
            0L,
            NONCE,
            ThreadLocalRandom.current().nextLong(Long.MAX_VALUE),
            SITES,
            0L,
            TURN,
            0L);
    return "CREATE TABLE "
        + sql.table(TABLE)
        + " (name varchar(20) NOT NULL PRIMARY KEY, value bigint NOT NULL); INSERT INTO "
        + sql.table(TABLE)
        + " VALUES "
        + values.entrySet().stream()
            .map(it -> "('" + it.getKey() + "', " + it.getValue() + ")")
            .collect(joining(", "))
        + "; CREATE TABLE "
        + sql.table("queue")
        + " (entry bigint NOT NULL, article bigint NOT NULL, batch bigint NOT NULL, PRIMARY KEY (entry, article))"
        + "; CREATE TABLE "
        + sql.table("watched")
        + " (article bigint NOT NULL PRIMARY KEY, since bigint NOT NULL, name_stamp varchar(40) NOT NULL, key_stamp varchar(40) NOT NULL, type_stamp varchar(40) NOT NULL, column_stamp varchar(40) NOT NULL, trigger_stamp varchar(200) NOT NULL, doubtful int NOT NULL);";
  }

  public boolean exists() {
    return sql.exists(sql.own(TABLE));
  }

  NodePlan plan() {
    if (get("format") != FORMAT) {
      throw FormatFaults.newer("The table " + sql.table(TABLE), (int) get("format"));
    }
    return new NodePlan(
        ROLES.get((int) get("role")), (int) get("id"), get("by_column") == 1, get("range"));
  }

  long get(String name) {
    return sql.session()
        .number("SELECT value FROM " + sql.table(TABLE) + " WHERE name = '" + name + "'");
  }

  /** A number is never lowered, which an instance that has been fenced would otherwise do. */
  void raise(String name, long value) {
    sql.session()
        .update(
            "UPDATE "
                + sql.table(TABLE)
                + " SET value = ? WHERE name = '"
                + name
                + "' AND value < ?",
            value,
            value);
  }

  /** Locks its row until the commit. */
  void add(String name, int more) {
    sql.session()
        .update(
            "UPDATE " + sql.table(TABLE) + " SET value = value + ? WHERE name = '" + name + "'",
            more);
  }

  void requireOrder(ConflictPolicy policy) {
    policy.requireOrder(order -> settle("order", order));
  }

  private long settle(String name, long value) {
    sql.session()
        .update(
            "INSERT INTO "
                + sql.table(TABLE)
                + " SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM "
                + sql.table(TABLE)
                + " WHERE name = '"
                + name
                + "')",
            name,
            value);
    return get(name);
  }

  /** The ids of the tables that have triggers. */
  List<Long> articles() {
    return sql.session()
        .query(
            "SELECT article FROM " + sql.table("watched") + " ORDER BY article",
            row -> row.getLong(1));
  }

  /**
   * The name of a subscription's record of what it has heard. It goes when the subscription does.
   */
  String heardName() {
    return "heard/" + sql.uid();
  }

  Map<UUID, Announcement> heard() {
    return !sql.exists(HEARD)
        ? Map.of()
        : sql.session()
            .map(
                "SELECT subscription, value FROM broadsheet.state WHERE name = ?",
                row -> UUID.fromString(row.getString(1)),
                row -> Announcement.parse(row.getString(2)),
                heardName());
  }

  /** When a table first got its triggers. */
  long since(NodeArticle table) {
    return sql.session()
        .number("SELECT since FROM " + sql.table("watched") + " WHERE article = ?", table.id());
  }
}
