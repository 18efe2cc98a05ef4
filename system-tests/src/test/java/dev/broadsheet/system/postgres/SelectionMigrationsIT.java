package dev.broadsheet.system.postgres;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Replica;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Migrations that change what a filter, a list of columns or a partition's bound selects. */
class SelectionMigrationsIT extends Contract {
  SelectionMigrationsIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void unlistedColumnThatTakesAListedNameBringsItsValuesUnderTriggers() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, a int, b int)", "INSERT INTO t VALUES (1, 2, 3)");
    Replica replica =
        pipeline
            .set("capture", Postgres.TRIGGER.capture())
            .article("t", Map.of("columns", List.of("id", "a")))
            .subscribe(subscriber);

    publisher.transaction(
        "ALTER TABLE t RENAME a TO old",
        "ALTER TABLE t RENAME b TO a",
        "INSERT INTO t VALUES (4, 5, 6)");

    replica.awaitRows("SELECT id, a FROM t", "1,3", "4,6");
  }

  @Test
  void filterOnACompositeSelectsAnewWhenAFieldGoes() {
    publisher.run(
        "CREATE TYPE address AS (street text, zip text)",
        "CREATE TABLE t (id int PRIMARY KEY, a address)",
        "INSERT INTO t VALUES (1, ('x', NULL)), (2, ('y', 'z'))");
    Replica replica =
        pipeline.article("t", Map.of("filter", "a IS NOT NULL")).subscribe(subscriber);
    replica.awaitRows("SELECT id FROM t", "2");

    publisher.run("ALTER TYPE address DROP ATTRIBUTE zip");

    replica.awaitRows("SELECT id FROM t", "1", "2");
  }

  @Test
  void filterOnACompositeThatTheUserCreatedComesToRest() {
    String type = "CREATE TYPE address AS (street text, zip text)";
    publisher.run(type, "CREATE TABLE t (id int PRIMARY KEY, a address)");
    subscriber.run(type);
    Replica replica =
        pipeline.article("t", Map.of("filter", "a IS NOT NULL")).subscribe(subscriber);

    publisher.run("CREATE INDEX later ON t (id)", "INSERT INTO t VALUES (1, ('x', 'y'))");

    awaitSameSchema(replica).awaitSame().awaitReady();
  }

  @Test
  void duplicateThatIsDeletedBeforeAPartitionGetsItsKeyLeavesItsTwin() {
    publisher.run(
        "CREATE TABLE t (id int, v int, secret int) PARTITION BY LIST (id)",
        "CREATE TABLE t0 PARTITION OF t DEFAULT",
        "INSERT INTO t VALUES (1, 1), (1, 2)");
    Replica replica =
        pipeline.article("t", Map.of("columns", List.of("id", "v"))).subscribe(subscriber);

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "DELETE FROM t WHERE v = 2",
                "ALTER TABLE t0 ADD PRIMARY KEY (id)",
                "INSERT INTO t VALUES (2, 2)"));

    replica.awaitRows("SELECT id, v FROM t", "1,1", "2,2");
  }

  @Test
  void labelInAPartitionsBoundIsRenamed() {
    publisher.run(
        "CREATE TYPE e AS ENUM ('a', 'b')",
        "CREATE TABLE t (id int, s e, PRIMARY KEY (id, s)) PARTITION BY LIST (s)",
        "CREATE TABLE ta PARTITION OF t FOR VALUES IN ('a')",
        "CREATE TABLE tb PARTITION OF t FOR VALUES IN ('b')");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    publisher.run("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    replica.awaitSame();
    publisher.run("ALTER TYPE e RENAME VALUE 'a' TO 'x'");
    awaitSameSchema(replica);

    publisher.run("INSERT INTO t VALUES (3, 'x')");
    replica.awaitSame();
    publisher.run("TRUNCATE ta");

    awaitSameSchema(replica.awaitSame()).awaitReady();
  }
}
