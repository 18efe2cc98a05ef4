package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Replica;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Schema changes that PostgreSQL's log shows only in part. */
class PostgresAlterationsIT extends Contract {
  PostgresAlterationsIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void plainChangesAreMadeInOrderWithoutReadingTheTableAgain() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, a varchar(1) NOT NULL, gone int)",
        "INSERT INTO t VALUES (1, 'a', 1), (9, 'z', 9)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run("DELETE FROM t WHERE id = 9");

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "INSERT INTO t VALUES (2, 'b', 2)",
                "ALTER TABLE t ADD tags text[] DEFAULT '{x,\"y z\"}', ADD bytes bytea DEFAULT '\\x00ff', ADD quote text DEFAULT 'it''s', ADD empty int",
                "ALTER TABLE t ALTER quote SET DEFAULT 'later'",
                "UPDATE t SET empty = 5 WHERE id = 2",
                "ALTER TABLE t ALTER a TYPE varchar(3), ALTER a DROP NOT NULL",
                "ALTER TABLE t RENAME a TO b",
                "INSERT INTO t (id, b) VALUES (3, 'abc'), (4, NULL)"));

    replica.awaitRows(
        "SELECT * FROM t", publisher.rows("SELECT * FROM t WHERE id <> 9").toArray(String[]::new));

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "UPDATE t SET gone = 0 WHERE id = 1",
                "ALTER TABLE t DROP gone",
                "DELETE FROM t WHERE id = 2"));
    replica.awaitRows(
        "SELECT * FROM t", publisher.rows("SELECT * FROM t WHERE id <> 9").toArray(String[]::new));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ADD r float8 DEFAULT random(), ADD n serial",
        "ALTER v TYPE numeric(9, 2) USING v * 2",
        "ALTER v TYPE numeric(5, 0)",
        "DROP v, ADD v numeric(9, 2) DEFAULT 7"
      })
  void valuesThatChangeUnloggedAreMended(String alteration) {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v numeric(9, 2))", "INSERT INTO t VALUES (1, 1.25)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "INSERT INTO t VALUES (2, 2.25)",
                "ALTER TABLE t " + alteration,
                "INSERT INTO t VALUES (3, 3)"));

    replica.awaitRows("SELECT count(*) FROM t", "3").awaitReady();
    assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
    assertThat(subscriber.rows("SELECT v::float8 FROM t ORDER BY id"))
        .isEqualTo(publisher.rows("SELECT v::float8 FROM t ORDER BY id"));
  }

  @Test
  void viewInTheWayOfADropIsNamed() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, v int)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run("CREATE VIEW mine AS SELECT v FROM t");

    publisher.run("ALTER TABLE t DROP v", "INSERT INTO t VALUES (1)");

    assertThat(replica.awaitReason("CannotAlterTable").message()).contains("DROP \"v\"", "mine");
    subscriber.run("DROP VIEW mine");
    replica.awaitRows("SELECT * FROM t", "1");
  }

  @Test
  void partitionsFollowTheirParentAndAreRepairedAsOneTable() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE high (v int, id int NOT NULL)",
        "ALTER TABLE t ATTACH PARTITION high DEFAULT",
        "INSERT INTO t VALUES (1, 2), (11, 12)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    publisher.run(
        "ALTER TABLE t ADD tier int DEFAULT 3", "INSERT INTO t VALUES (2, 3, 4), (12, 13, 14)");
    replica.awaitSame().awaitReady();

    subscriber.run("UPDATE t SET v = 0 WHERE id IN (1, 11)");
    assertThat(replica.check("repair", "1").path("repairedRows").asInt()).isEqualTo(2);
    replica.awaitSame();
  }

  @Test
  void unloggedTableWaitsUntilItIsLoggedAndARecreatedTableIsResynchronised() {
    publisher.run("CREATE TABLE a (id int PRIMARY KEY)", "INSERT INTO a VALUES (1)");
    Replica replica = pipeline.wholeSchema("a", "b").subscribe(subscriber);

    publisher.run("CREATE UNLOGGED TABLE b (id int)", "INSERT INTO b VALUES (1)");
    Await.until(
        () ->
            assertThat(pipeline.status().notices())
                .anyMatch(it -> it.contains("public.b matches a wildcard")));
    publisher.run("UPDATE b SET id = 2", "ALTER TABLE b SET LOGGED");
    publisher.transaction(
        "DROP TABLE a",
        "CREATE TABLE a (name text, id int PRIMARY KEY)",
        "INSERT INTO a VALUES ('x', 2)");

    replica.awaitSame().awaitReady();
  }

  @Test
  void filterThatComesWhileCaptureIsBehindLeavesTheRightRows() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    pipeline.whileCutOff(
        () -> {
          publisher.run("UPDATE t SET v = 3 - v", "ALTER TABLE t REPLICA IDENTITY FULL");
          pipeline.article("t", Map.of("filter", "v = 1"));
        });
    replica.awaitRows("SELECT * FROM t", "2,1").awaitReady();

    publisher.run("INSERT INTO t VALUES (3, 1)", "INSERT INTO t VALUES (4, 4)");
    replica.awaitRows("SELECT id FROM t", "2", "3");
    // The last transaction had nothing for subscribers, and a new reader still knows its place.
    pipeline.whileCutOff(() -> publisher.run("INSERT INTO t VALUES (5, 1)"));
    replica.awaitRows("SELECT id FROM t", "2", "3", "5");
  }

  @Test
  void keptRowThatComesAndGoesWhileItsTableIsMendedIsRecorded() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "CREATE TABLE bare (v int)",
        "ALTER TABLE bare REPLICA IDENTITY FULL");
    assertThat(
            pipeline
                .article("bare", Map.of("ignoreDeletes", true))
                .save()
                .awaitReason("InvalidArticle")
                .message())
        .contains("needs a key");
    Replica replica = pipeline.article("t", Map.of("ignoreDeletes", true)).subscribe(subscriber);
    replica.inOneGroup(
        () ->
            publisher.run(
                "ALTER TABLE t ALTER v TYPE bigint",
                "INSERT INTO t VALUES (1, 5)",
                "DELETE FROM t"));
    replica.awaitRows(
        "SELECT type, publisher_row FROM broadsheet.conflict",
        "TableMended,{\"id\":\"1\",\"v\":\"5\"}");
  }

  @Test
  void partitionThatIsGoneDoesNotSlipPastItsFilterUnderAWildcard() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE high PARTITION OF t DEFAULT",
        "CREATE TABLE other (id int PRIMARY KEY)");
    Replica replica =
        pipeline
            .set(
                "articles",
                List.of(
                    Map.of("schema", "public", "name", "*"),
                    Map.of("schema", "public", "name", "t", "filter", "id > 5")))
            .subscribe(subscriber);
    pipeline.whileCutOff(
        () ->
            publisher.run(
                "INSERT INTO t VALUES (1)", "DROP TABLE low", "INSERT INTO t VALUES (11)"));
    replica.awaitRows("SELECT * FROM t", "11");
  }

  @Test
  void valuesConvertedAfterABackupAreMended() {
    String table = "CREATE TABLE t (id int PRIMARY KEY, v int)";
    publisher.run(table, "INSERT INTO t VALUES (1, 1)");
    Replica replica =
        pipeline
            .tables("t")
            .save()
            .awaitReady()
            .replica(subscriber)
            .set("initialize", "None")
            .pause();
    subscriber.run(table, "INSERT INTO t VALUES (1, 1)");
    publisher.run("CREATE TABLE moves_the_log ()");
    String backup = publisher.rows("SELECT pg_current_wal_insert_lsn()").get(0);
    publisher.run("ALTER TABLE t ALTER v TYPE int USING v * 100", "INSERT INTO t VALUES (2, 200)");
    replica.set("startAfter", backup).resume().awaitSame();
  }
}
