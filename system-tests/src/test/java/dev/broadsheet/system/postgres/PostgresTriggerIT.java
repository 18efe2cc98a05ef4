package dev.broadsheet.system.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.protocol.frame.Envelope;
import dev.broadsheet.system.contract.TriggerContract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PostgresTriggerIT extends TriggerContract {
  PostgresTriggerIT() {
    super(Postgres.TRIGGER);
  }

  @Override
  protected long queued() {
    return publisher.number("SELECT count(*) FROM " + schema() + ".queue");
  }

  @Override
  protected String stateTable() {
    return schema() + ".state";
  }

  @Override
  protected void withoutTriggers(String table, String statement) {
    publisher.transaction(
        "ALTER TABLE " + table + " DISABLE TRIGGER USER",
        statement,
        "ALTER TABLE " + table + " ENABLE TRIGGER USER");
  }

  @Test
  void valuesAreExactWhateverTheWritersSettingsAndRights() {
    String writer = "writer_" + publisher.secret().get("database");
    publisher.run(
        "CREATE TYPE pair AS (a text, b int[])",
        "CREATE TABLE t (id int PRIMARY KEY, gone int, s text, b bytea, f float8, d date, z timestamptz, i interval, p pair, j jsonb, twice int GENERATED ALWAYS AS (id * 2) STORED, thrice int GENERATED ALWAYS AS (id * 3) VIRTUAL, last text)",
        "ALTER TABLE t DROP gone",
        "CREATE ROLE " + writer,
        "GRANT ALL ON t TO " + writer);
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    publisher.transaction(
        "SET LOCAL ROLE " + writer,
        "SET LOCAL extra_float_digits = -9; SET LOCAL bytea_output = escape; SET LOCAL IntervalStyle = sql_standard; SET LOCAL TimeZone = 'Asia/Kathmandu'",
        "INSERT INTO t (id, s, b, f, d, z, i, p, j, last) VALUES (1, E'a \"b\", (c) \\\\ \\n\\t\\\\N é', '\\x005c22', 0.1::float8 + 0.2, '2031-03-04', '2031-03-30 02:30:00.123456+01', '-1 day 2 hours', ROW('x,\"y\"', '{1,NULL}'), '{\"k\": \"\\\\\"}', ''), (2, '', '', NULL, NULL, NULL, NULL, ROW(NULL, NULL), NULL, NULL)",
        "UPDATE t SET id = id + 10");
    replica.awaitSame();
    assertThatThrownBy(
            () ->
                publisher.transaction(
                    "SET LOCAL ROLE " + writer,
                    "SELECT " + schema() + ".enqueue(1, 1, t, t) FROM t"))
        .hasMessageContaining("permission denied");
  }

  @Test
  void loginThatReadsEverythingCanWriteThroughAViewButNotForgeAChange() {
    String reader = "reader_" + publisher.secret().get("database");
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "CREATE VIEW v AS SELECT * FROM t",
        "CREATE ROLE " + reader + " IN ROLE pg_read_all_data",
        "GRANT INSERT ON v TO " + reader);
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    String login = "SET LOCAL SESSION AUTHORIZATION " + reader;

    assertThatThrownBy(
            () ->
                publisher.transaction(
                    login,
                    "SELECT "
                        + schema()
                        + ".enqueue('t'::regclass, 't'::regclass, NULL::t, NULL::t)"))
        .hasMessageContaining("only a write");
    publisher.transaction(login, "INSERT INTO v VALUES (1)");

    replica.awaitRows("SELECT * FROM t", "1");
  }

  @Test
  void tableThatIsMadeUnloggedStopsAndIsMendedOnceItIsLoggedAgain() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    publisher.run("ALTER TABLE t SET UNLOGGED");
    pipeline.awaitReason("UnloggedTable");
    // As if a crash had taken it from the publisher.
    subscriber.run("INSERT INTO t VALUES (2)");
    publisher.run("ALTER TABLE t SET LOGGED");

    replica.awaitRows("SELECT * FROM t", "1");
  }

  @Test
  void deletionUnderLoadFailsNoWrite() throws Exception {
    Bank.create(pipeline, publisher);
    pipeline.save().awaitReady();

    try (Loop transfers = Bank.transfers(publisher)) {
      transfers.awaitMore(20);
      pipeline.close();
      Await.until(() -> assertThat(engine.footprint(publisher)).isEmpty());
      transfers.awaitMore(20);
    }
  }

  @Test
  void publicationOfAllTablesIsRefusedBeforeAnythingIsCreated() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY)", "CREATE PUBLICATION theirs FOR ALL TABLES");

    assertThat(pipeline.tables("t").save().awaitReason("UnsupportedMethod").message())
        .contains("theirs");
    assertThat(publisher.number("SELECT count(*) FROM pg_trigger")).isZero();
  }

  @Test
  void usersTriggerThatWritesItsRowsAgainComesAfterThem() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE t SET v = v + 1; RETURN NULL; END'",
        "CREATE TRIGGER a_first AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION touch()");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    publisher.run("INSERT INTO t VALUES (1, 0), (2, 0)");
    replica.awaitRows("SELECT * FROM t", "1,2", "2,2");
  }

  @Test
  void partitionsComeMoveRowsAndAreTruncatedWithoutAMend() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id)",
        "CREATE TABLE low (v text, id int NOT NULL)",
        "ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (10)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run("INSERT INTO t VALUES (9, 'own')");
    publisher.run(
        "CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20)",
        "UPDATE t SET id = 11 WHERE id = 1",
        "UPDATE t SET v = 'c' WHERE id = 2");
    replica.awaitRows("SELECT * FROM t", "11,a", "2,c", "9,own");
    publisher.run("TRUNCATE high");
    replica.awaitRows("SELECT * FROM t", "2,c", "9,own");
    publisher.run(
        "CREATE TABLE more (id int NOT NULL, v text)",
        "INSERT INTO more VALUES (21, 'd')",
        "ALTER TABLE t ATTACH PARTITION more FOR VALUES FROM (20) TO (30)");
    replica.awaitRows("SELECT * FROM t", "2,c", "9,own", "21,d");
  }

  @Test
  void rowsQueuedInAnEarlierShapeNeverPutAnUnpublishedValueInKafka() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, secret text, shown text)");
    Replica replica =
        pipeline.article("t", Map.of("columns", List.of("id", "shown"))).subscribe(subscriber);
    pipeline.whileCutOff(
        () ->
            publisher.run(
                "INSERT INTO t VALUES (1, 'swordfish', 'a')",
                "ALTER TABLE t DROP secret, ADD other text",
                "INSERT INTO t VALUES (2, 'b')"));
    replica.awaitRows("SELECT * FROM t", "1,a", "2,b");
    assertThat(pipeline.kafka().read(pipeline.topic("commands")))
        .noneMatch(it -> new String(Envelope.open(it.value()).body(), UTF_8).contains("swordfish"));
  }

  private String schema() {
    return publisher
        .rows("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'broadsheet\\_%'")
        .get(0);
  }
}
