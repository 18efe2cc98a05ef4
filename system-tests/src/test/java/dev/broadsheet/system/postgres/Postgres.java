package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.selftest.Dialect;
import dev.broadsheet.postgres.selftest.PostgresDialect;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.TestEngine;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * PostgreSQL for the contract suite. Broadsheet's sessions get defaults that would garble values,
 * and different ones on each side, so every test also shows that it does not depend on them.
 */
public final class Postgres implements TestEngine {
  public static final Postgres ENGINE = new Postgres(Map.of());

  /** Has a database's foreign keys checked for replicated rows too. */
  public static final String LIVE_KEYS =
      """
      DO $$ DECLARE it record; BEGIN
        FOR it IN SELECT tgrelid::regclass AS name, tgname FROM pg_trigger LOOP
          EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', it.name, it.tgname);
        END LOOP;
      END $$""";

  public static final Postgres TRIGGER = new Postgres(Map.of("method", "Trigger"));
  public static final Postgres DIFF = new Postgres(Map.of("method", "SnapshotDiff", "every", "1s"));

  private final Map<String, String> capture;
  private final Supplier<PostgresServer> publishers;

  private static final class Servers {
    /** Autovacuum would visit every finished test's database once a minute. */
    static final Map<String, String> SETTINGS = Map.of("autovacuum", "off");

    static final PostgresServer PUBLISHER = Scratch.keep(() -> new PostgresServer(SETTINGS));
    static final PostgresServer SUBSCRIBER = Scratch.keep(() -> new PostgresServer(SETTINGS));
  }

  private Postgres(Map<String, String> capture) {
    this(capture, () -> Servers.PUBLISHER);
  }

  private Postgres(Map<String, String> capture, Supplier<PostgresServer> publishers) {
    this.capture = capture;
    this.publishers = publishers;
  }

  /** Names a parameterized test. */
  @Override
  public String toString() {
    return capture.getOrDefault("method", "Log");
  }

  /** One for each capture method. */
  static List<Postgres> methods() {
    return List.of(ENGINE, TRIGGER, DIFF);
  }

  /** The same capture method, with its publishers on a server that is not the shared one. */
  Postgres publishingOn(PostgresServer server) {
    return new Postgres(capture, () -> server);
  }

  @Override
  public Map<String, String> capture() {
    return capture;
  }

  @Override
  public Database newPublisher() {
    Database database =
        publishers
            .get()
            .newDatabase(
                "DateStyle = 'German, DMY'",
                "IntervalStyle = sql_standard",
                "extra_float_digits = -5",
                "bytea_output = escape",
                "TimeZone = 'Asia/Kathmandu'",
                "quote_all_identifiers = on");
    return new Database(this, database.secret(), database.connector());
  }

  /** A publisher with a server encoding. */
  Database newPublisherIn(String encoding) {
    return capturing(publishers.get().newDatabaseIn(encoding));
  }

  Database newSubscriberIn(String encoding) {
    return Servers.SUBSCRIBER.newDatabaseIn(encoding);
  }

  /** The same database, published by this capture method. */
  Database capturing(Database database) {
    return new Database(this, database.secret(), database.connector());
  }

  @Override
  public Database newSubscriber() {
    return Servers.SUBSCRIBER.newDatabase(
        "DateStyle = 'SQL, MDY'",
        "IntervalStyle = iso_8601",
        "array_nulls = off",
        "xmloption = document",
        "standard_conforming_strings = off",
        "TimeZone = 'Europe/Berlin'");
  }

  @Override
  public boolean has(Capability capability) {
    return switch (capability) {
      case TRANSACTION_LOG, TABLE_LOCKS -> capture.equals(ENGINE.capture);
      case EVERY_CHANGE -> !capture.equals(DIFF.capture);
      default -> true;
    };
  }

  @Override
  public Dialect dialect() {
    return new PostgresDialect();
  }

  @Override
  public String money() {
    return "numeric(19, 4)";
  }

  @Override
  public String caseless(Database database) {
    database.run(
        "CREATE COLLATION IF NOT EXISTS caseless (provider = icu, locale = 'en-u-ks-level2', deterministic = false)");
    return "varchar(20) COLLATE caseless";
  }

  @Override
  public String identity() {
    return "int GENERATED ALWAYS AS IDENTITY";
  }

  @Override
  public String insertIdentity(String table, String columns, String values) {
    return "INSERT INTO "
        + table
        + " ("
        + columns
        + ") OVERRIDING SYSTEM VALUE VALUES ("
        + values
        + ")";
  }

  @Override
  public String computed(String expression) {
    return "int GENERATED ALWAYS AS (" + expression + ") STORED";
  }

  @Override
  public String rowVersion() {
    return "int GENERATED ALWAYS AS (n + 1) VIRTUAL";
  }

  @Override
  public String checkedPerStatement() {
    return "DEFERRABLE";
  }

  @Override
  public String repeated(char letter, int count) {
    return "repeat('" + letter + "', " + count + ")";
  }

  @Override
  public boolean hasAllOldValues() {
    return true;
  }

  @Override
  public List<String> schemaOf(Database database) {
    return SchemaDump.of(database);
  }

  @Override
  public String renameTable(String from, String to) {
    return "ALTER TABLE " + from + " RENAME TO " + to;
  }

  @Override
  public String dropIndex(String table, String index) {
    return "DROP INDEX " + index;
  }

  @Override
  public String requireValue(String table, String column) {
    return "ALTER TABLE " + table + " ALTER " + column + " SET NOT NULL";
  }

  @Override
  public String nextValue(String sequence) {
    return "nextval('" + sequence + "')";
  }

  @Override
  public String renameColumn(String table, String from, String to) {
    return "ALTER TABLE " + table + " RENAME " + from + " TO " + to;
  }

  @Override
  public String retype(String table, String column, String type) {
    return "ALTER TABLE %s ALTER %s TYPE %s, ALTER %2$s DROP NOT NULL"
        .formatted(table, column, type);
  }

  @Override
  public String deleteOne(String table) {
    return "DELETE FROM " + table + " WHERE ctid = (SELECT min(ctid) FROM " + table + ")";
  }

  @Override
  public int snapshotIsolation() {
    return Connection.TRANSACTION_REPEATABLE_READ;
  }

  @Override
  public void sendAtCommit(Database publisher) {
    publisher.run(
        "ALTER DATABASE "
            + publisher.secret().get("database")
            + " SET logical_decoding_work_mem = '256MB'");
  }

  @Override
  public void allowKeyless(Database publisher, String table) {
    if (has(Capability.TRANSACTION_LOG)) {
      publisher.run("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
    }
  }

  @Override
  public String rowImages(String table, List<String> columns) {
    return "SELECT CASE WHEN length(image) > 300 THEN left(image, 100) || md5(image) ELSE image END"
        + " FROM (SELECT ROW("
        + String.join(", ", columns)
        + ")::text AS image FROM "
        + table
        + ") images";
  }

  @Override
  public void writeElsewhere(Database publisher, long bytes) {
    Database neighbour = newPublisher();
    String before = neighbour.rows("SELECT pg_current_wal_lsn()").get(0);
    neighbour.run(
        "CREATE TABLE noise (filler text)",
        "ALTER TABLE noise ALTER filler SET STORAGE plain",
        "INSERT INTO noise SELECT repeat('x', 8000) FROM " + series((int) (bytes / 8000)),
        "DROP TABLE noise");
    assertThat(neighbour.number("SELECT pg_current_wal_lsn() - '" + before + "'"))
        .isGreaterThan(bytes);
  }

  @Override
  public long retainedLog(Database publisher) {
    return publisher
        .run("CHECKPOINT")
        .number(
            "SELECT max(pg_current_wal_lsn() - restart_lsn) FROM pg_replication_slots WHERE database = current_database()");
  }

  @Override
  public String sessionName() {
    return "SELECT 'process ' || pg_backend_pid()";
  }

  @Override
  public long connections(Database database) {
    return database.number(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'broadsheet%'");
  }

  @Override
  public List<String> footprint(Database database) {
    return database.rows(
        "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"
            + " UNION ALL SELECT pubname FROM pg_publication"
            + " UNION ALL SELECT nspname FROM pg_namespace WHERE nspname LIKE 'broadsheet%' UNION ALL SELECT tgname FROM pg_trigger WHERE tgname LIKE 'broadsheet%'");
  }

  @Override
  public String procedure(String name, String parameters, String body) {
    return "CREATE PROCEDURE %s(%s) LANGUAGE plpgsql AS $$ BEGIN %s; END $$"
        .formatted(name, parameters.replace(" bitmap", " bytea"), body)
        .replace("@", "");
  }

  @Override
  public String function(String name, String expression) {
    return "CREATE FUNCTION "
        + name
        + "(n int) RETURNS int BEGIN ATOMIC SELECT "
        + expression.replace("@", "")
        + "; END";
  }

  @Override
  public String call(String procedure) {
    return "CALL " + procedure + "()";
  }

  @Override
  public String[] trigger(String name, String table, String statement) {
    return new String[] {
      "CREATE FUNCTION "
          + name
          + "() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
          + statement
          + "; RETURN NULL; END $$",
      "CREATE TRIGGER " + name + " AFTER INSERT ON " + table + " EXECUTE FUNCTION " + name + "()"
    };
  }

  @Override
  public int triggers(Database database) {
    return database.rows("SELECT tgname FROM pg_trigger WHERE tgname LIKE 'broadsheet%'").size();
  }
}
