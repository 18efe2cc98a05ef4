package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tables that are renamed under a wildcard, while something else is going on. */
class PostgresRenamesIT extends Contract {
  PostgresRenamesIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void tablesThatSwapNamesOrMoveAreNotCopiedAgain() {
    publisher.run(
        "CREATE SCHEMA attic",
        "CREATE TABLE attic.keep (id int PRIMARY KEY)",
        "CREATE TABLE a (id serial PRIMARY KEY)",
        "CREATE TABLE b (id int PRIMARY KEY, v int)",
        "CREATE TABLE c (id serial PRIMARY KEY)",
        "INSERT INTO a VALUES (1), (9)",
        "INSERT INTO b VALUES (2, 2), (9, 9)",
        "INSERT INTO c VALUES (9)");
    Replica replica =
        pipeline
            .set(
                "articles",
                List.of(
                    Map.of("schema", "public", "name", "*"),
                    Map.of("schema", "attic", "name", "*")))
            .subscribe(subscriber);
    subscriber.run("DELETE FROM a WHERE id = 9", "DELETE FROM b WHERE id = 9", "DELETE FROM c");

    publisher.transaction(
        "ALTER TABLE a RENAME TO x",
        "ALTER TABLE b RENAME TO a",
        "ALTER TABLE x RENAME TO b",
        "ALTER TABLE c SET SCHEMA attic",
        "INSERT INTO a VALUES (3, 3)",
        "INSERT INTO attic.c VALUES (4)");

    awaitSameSchema(replica)
        .awaitRows("SELECT id FROM a", "2", "3")
        .awaitRows("SELECT id FROM b", "1")
        .awaitRows("SELECT id FROM attic.c", "4")
        .awaitReady();
  }

  @Test
  void tableThatIsRenamedOrDroppedBeforeItsTurnInACopyIsNotTakenForCopied() {
    publisher.run(
        "CREATE TABLE slow AS SELECT generate_series(1, 600) AS id",
        "CREATE TABLE before (id int PRIMARY KEY)",
        "CREATE TABLE gone (id int PRIMARY KEY)",
        "INSERT INTO before VALUES (1), (2)",
        "INSERT INTO gone VALUES (1), (2)");
    Replica replica =
        pipeline
            .wholeSchema("slow", "after")
            .set("snapshot", Map.of("parallelism", 1, "maxRowsPerSecond", 100))
            .replica(subscriber)
            .save();
    replica.awaitRows("SELECT count(*) FROM gone", "0");

    publisher.run("DELETE FROM gone WHERE id = 1");
    publisher.run("ALTER TABLE before RENAME TO after", "DROP TABLE gone");

    replica.awaitSame().awaitReady();
  }

  @Test
  void tableThatHadANameWhichAWorkerWasBusyWithLosesNoRow() throws SQLException {
    publisher.run("CREATE TABLE a (id int PRIMARY KEY)", "CREATE TABLE b (id int PRIMARY KEY)");
    Replica replica = pipeline.wholeSchema("c").subscribe(subscriber);

    try (Connection reader = subscriber.connect()) {
      Database.run(reader, "BEGIN; LOCK TABLE b");
      replica
          .annotate("reinitialize", "public.b@1")
          .awaitRows(
              "SELECT count(*) FROM pg_locks WHERE relation = 'b'::regclass AND NOT granted", "1");
      publisher.transaction(
          "DROP TABLE b", "ALTER TABLE a RENAME TO b", "INSERT INTO b VALUES (1)");
      replica.await(() -> assertThat(replica.status().status("deliveredCommands").asInt()).isOne());
      publisher.transaction("ALTER TABLE b RENAME TO c", "INSERT INTO c VALUES (2)");
      replica.awaitRows("SELECT count(*) > 0 FROM c", "t");
    }

    replica.awaitSame().awaitReady();
  }

  @Test
  void firstRowUnderANewNameGetsTheTypeThatItNeeds() {
    publisher.run(
        "CREATE TYPE mood AS ENUM ('calm')", "CREATE TABLE a (id int PRIMARY KEY, m mood)");
    Replica replica = pipeline.wholeSchema("b").subscribe(subscriber);

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "ALTER TYPE mood ADD VALUE 'glad'",
                "ALTER TABLE a RENAME TO b",
                "INSERT INTO b VALUES (1, 'glad')"));

    awaitSameSchema(replica).awaitSame().awaitReady();
  }
}
