package dev.broadsheet.postgres.trigger;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.jdbc.queue.TriggerQueue;
import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.publisher.Article;
import dev.broadsheet.postgres.publisher.CommentRecord;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * One publication's schema in the publisher: its queue, and the functions that write to it. See
 * docs/internals/formats.md.
 *
 * <p>A row's trigger does its work in its WHEN clause, which is evaluated as the row is written.
 * Its body would run at the statement's end, after triggers of the user's that may have written the
 * row again.
 */
record QueueSchema(Session session, String name) {
  private static final int FORMAT = 1;
  private static final String TABLES = "tables";

  /**
   * The writer's session may have any settings. Others cannot name the functions, except through
   * pg_read_all_data; so a login that may not write to the table must have done so, as through a
   * view.
   *
   * <p>A row that moves to another partition is a delete and an insert, and also an update of no
   * partition.
   */
  private static final String CREATE =
      """
      CREATE SCHEMA @;
      CREATE TABLE @.state (format int NOT NULL, id uuid NOT NULL, sealed bigint NOT NULL, trimmed bigint NOT NULL);
      CREATE TABLE @.watched (relation oid PRIMARY KEY, article oid NOT NULL, stamp text NOT NULL, since bigint NOT NULL);
      CREATE TABLE @.queue (batch bigint NOT NULL DEFAULT 0, entry bigint GENERATED ALWAYS AS IDENTITY, article oid NOT NULL, relation oid NOT NULL, old_row text, new_row text)
        WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);
      CREATE INDEX ON @.queue (batch, entry);
      CREATE FUNCTION @.enqueue(oid, oid, anyelement, anyelement) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER
        SET search_path = pg_catalog, pg_temp SET DateStyle = 'ISO' SET TimeZone = 'UTC' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
        SET bytea_output = 'hex' SET lc_monetary = 'C' SET quote_all_identifiers = off
        AS 'BEGIN
          IF $2 = 0 THEN RETURN false; END IF;
          IF has_table_privilege(session_user, $2, ''INSERT, UPDATE, DELETE'') IS NOT TRUE THEN
            IF current_setting(''track_counts'')::boolean AND pg_stat_get_xact_tuples_inserted($2)
              + pg_stat_get_xact_tuples_updated($2) + pg_stat_get_xact_tuples_deleted($2) = 0
            THEN RAISE insufficient_privilege USING MESSAGE = ''permission denied: only a write can queue a change''; END IF;
          END IF;
          INSERT INTO @.queue (article, relation, old_row, new_row) VALUES ($1, $2, record_out($3)::text, record_out($4)::text); RETURN false; END';
      CREATE FUNCTION @.emptied() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
        AS 'BEGIN INSERT INTO @.queue (article, relation) VALUES (TG_ARGV[0]::oid, TG_RELID); RETURN NULL; END';
      GRANT EXECUTE ON FUNCTION @.enqueue TO PUBLIC;
      REVOKE EXECUTE ON FUNCTION @.emptied FROM PUBLIC;
      """;

  private static final Map<String, String> IMAGES =
      new TreeMap<>(
          Map.of(
              "INSERT",
              "NEW.tableoid, NULL, NEW.*",
              "UPDATE",
              "NEW.tableoid, OLD.*, NEW.*",
              "DELETE",
              "OLD.tableoid, OLD.*, NULL"));

  /** Its id is new each time that the schema is created. */
  record Status(String id, TriggerQueue.State state) {}

  /**
   * Batches are numbered from the time, so that positions go on rising even after Kafka has been
   * lost.
   */
  String creation() {
    return CREATE.replace("@", name)
        + "INSERT INTO "
        + name
        + ".state VALUES ("
        + FORMAT
        + ", gen_random_uuid(), extract(epoch FROM now()) * 1000, 0);\n";
  }

  /** They fire for a replica's writes too, and a partition gets those for rows from its parent. */
  String triggers(Article article) {
    // A table that has been attached since has triggers of its own.
    StringBuilder sql =
        new StringBuilder(
            String.join(
                "",
                session.texts(
                    "SELECT format('DROP TRIGGER %I ON %s;', tgname, tgrelid::regclass) FROM pg_trigger WHERE starts_with(tgname, ?) AND tgparentid = 0 AND tgrelid = ANY (?::oid[]) AND ?",
                    name,
                    article.tree().stream().mapToLong(Relation::oid).toArray(),
                    article.root().isPartitioned())));
    IMAGES.forEach(
        (event, images) ->
            sql.append(
                trigger(
                    article,
                    article.root(),
                    event,
                    "ROW WHEN ("
                        + name
                        + ".enqueue("
                        + article.root().oid()
                        + "::oid, "
                        + images
                        + "))")));
    article.leaves().forEach(leaf -> sql.append(truncateTrigger(article, leaf)));
    return sql.toString();
  }

  String truncateTrigger(Article article, Relation leaf) {
    return trigger(article, leaf, "TRUNCATE", "STATEMENT");
  }

  private String trigger(Article article, Relation table, String event, String each) {
    // The server refuses to attach a table that has a trigger with the name of one of its parent's.
    String trigger =
        name
            + "_"
            + event.toLowerCase(Locale.ROOT)
            + (table.isPartitioned() ? "_" + table.oid() : "");
    String on = Sql.name(table.name());
    return "CREATE OR REPLACE TRIGGER "
        + trigger
        + " AFTER "
        + event
        + " ON "
        + on
        + " FOR EACH "
        + each
        + " EXECUTE FUNCTION "
        + name
        + ".emptied('"
        + article.root().oid()
        + "');\n"
        + "ALTER TABLE "
        + on
        + " ENABLE ALWAYS TRIGGER "
        + trigger
        + ";\n";
  }

  /** Drops the triggers of all tables but some. */
  void dropTriggersExcept(Collection<Long> relations) {
    session
        .texts(
            "SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger WHERE starts_with(tgname, ?) AND tgparentid = 0 AND tgrelid <> ALL (?::oid[])",
            name, relations.stream().mapToLong(it -> it).toArray())
        .forEach(session::execute);
  }

  Map<TableName, String> lastSeen() {
    return comment().lastSeen(TABLES);
  }

  /** Notes the names that some tables are published under, by their OIDs. */
  void saw(Map<Long, TableName> tables) {
    Map<String, String> names = comment().read(TABLES);
    Set<String> taken = tables.values().stream().map(TableName::toString).collect(toSet());
    names.values().removeAll(taken);
    tables.forEach((oid, table) -> names.put(oid.toString(), table.toString()));
    if (!names.equals(comment().read(TABLES))) {
      session.execute(comment().replacing(Map.of(TABLES, names)));
    }
  }

  private CommentRecord comment() {
    return new CommentRecord(session, CommentRecord.Kind.SCHEMA, name);
  }

  boolean exists() {
    return session.test("to_regnamespace(?) IS NOT NULL", name);
  }

  Status status() {
    return session
        .query(
            "SELECT format, id, sealed, trimmed, (SELECT min(batch) = 0 FROM "
                + name
                + ".queue) FROM "
                + name
                + ".state",
            row -> {
              if (row.getInt(1) != FORMAT) {
                throw FormatFaults.newer("The schema " + name, row.getInt(1));
              }
              return new Status(
                  row.getString(2),
                  new TriggerQueue.State(row.getLong(3), row.getLong(4), row.getBoolean(5)));
            })
        .get(0);
  }

  /** Begins a transaction whose snapshot is later than that of every batch so far. */
  void beginSealing() {
    session.execute(
        "BEGIN ISOLATION LEVEL REPEATABLE READ; LOCK TABLE " + name + ".state IN EXCLUSIVE MODE");
  }

  /**
   * Makes a batch of what that transaction sees, and commits. A position must not be lost in a
   * crash once it is known.
   */
  long finishSealing() {
    long batch =
        session.number("UPDATE " + name + ".state SET sealed = sealed + 1 RETURNING sealed");
    session.execute(
        "UPDATE "
            + name
            + ".queue SET batch = "
            + batch
            + " WHERE batch = 0;"
            + " SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'; COMMIT");
    return batch;
  }

  long seal() {
    beginSealing();
    return finishSealing();
  }

  void trim(long through) {
    session.update("UPDATE " + name + ".state SET trimmed = greatest(trimmed, ?)", through);
    session.update("DELETE FROM " + name + ".queue WHERE batch BETWEEN 1 AND ?", through);
  }

  /** The space that the table has stays the same when it is emptied. */
  long heldBytes() {
    return session.number(
        "SELECT pg_total_relation_size(?::regclass) * (EXISTS (SELECT FROM "
            + name
            + ".queue))::int",
        name + ".queue");
  }
}
