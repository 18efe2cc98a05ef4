package dev.broadsheet.system.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.tracking.NearKeys;
import dev.broadsheet.sqlserver.type.SqlType;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.postgres.Postgres;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that a capture method cannot record, or whose keys it cannot tell apart. */
class UnseenWritesIT {
  /** A row for each table that has never been found to differ. */
  private static final String FITTING =
      "SELECT 1 FROM broadsheet.table_checksum WHERE misses = 0 AND stamp <> ''";

  @Nested
  class Trigger extends Contract {
    Trigger() {
      super(SqlServer.TRIGGER);
    }

    @BeforeEach
    void createTables() {
      publisher.run(
          "CREATE TABLE t (id int PRIMARY KEY, v int)",
          "CREATE TABLE heap (id int, v int)",
          "INSERT INTO t VALUES (1, 1)",
          "INSERT INTO heap VALUES (1, 1)");
      SqlServer.count(publisher, "t");
      SqlServer.count(publisher, "heap");
    }

    @Test
    void bulkLoadIsMendedEvenIfItsRowsAreChangedAtOnce() {
      Replica replica = pipeline.tables("t").subscribe(subscriber);
      postponeChecksums();

      SqlServer.bulkLoad(publisher, "t", "SELECT 2, 2 UNION ALL SELECT 3, 3");
      SqlServer.count(publisher, "t");
      publisher.run("UPDATE t SET v = 20 WHERE id = 2");

      replica.awaitRows("SELECT * FROM t", "1,1", "2,20", "3,3").awaitReady();
      publisher.run("DELETE FROM t WHERE id = 3");
      replica.awaitSame();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void syncEndsOnlyOnceUnrecordedWritesHaveArrived(boolean scheduled) {
      if (scheduled) {
        pipeline.set("schedule", "0 0 1 1 *");
      }
      Replica replica = pipeline.tables("heap").subscribe(subscriber);
      postponeChecksums();

      // No look at the row count may come between the two.
      pipeline.set("paused", true).save().awaitReason("Paused");
      publisher.run("TRUNCATE TABLE heap");
      SqlServer.bulkLoad(publisher, "heap", "SELECT 1, 2");
      SqlServer.count(publisher, "heap");
      pipeline.set("paused", false).annotate("sync", "1");

      replica.await(() -> assertThat(replica.status().status("synced").asText()).isEqualTo("1"));
      assertThat(subscriber.rows("SELECT * FROM heap")).containsExactly("1,2");
    }

    @Test
    void keylessTableThatIsTruncatedAndLoadedWithAsManyRowsIsMended() {
      Replica replica = pipeline.tables("heap").subscribe(subscriber);

      publisher.run("TRUNCATE TABLE heap");
      SqlServer.bulkLoad(publisher, "heap", "SELECT 1, 2");
      SqlServer.count(publisher, "heap");
      SqlServer.awaitChecksums(publisher);

      replica.awaitRows("SELECT * FROM heap", "1,2");
      postponeChecksums();
      publisher.run("TRUNCATE TABLE heap");
      replica.awaitRows("SELECT * FROM heap").awaitReady();
    }

    @Test
    void snapshotBetweenTwoWritesThatCancelOutIsMended() {
      publisher.run("TRUNCATE TABLE heap");
      pipeline.tables("heap").save().awaitReady();
      postponeChecksums();

      SqlServer.bulkLoad(publisher, "heap", "SELECT 5, 5");
      Replica replica = pipeline.subscribe(subscriber).awaitRows("SELECT * FROM heap", "5,5");
      publisher.run("TRUNCATE TABLE heap");

      replica.awaitRows("SELECT * FROM heap");
    }

    @Test
    void writesThatFireTheTriggerMendNothing() throws Exception {
      publisher.run(
          "CREATE TABLE wide (a bit, b decimal(9, 2), c money, d float, e real, f date, g time(3), h datetime, i datetimeoffset(3), j char(3), k nvarchar(max), l varbinary(9), m uniqueidentifier, n xml, o sql_variant)");
      Replica replica = pipeline.tables("t", "heap", "wide").subscribe(subscriber);

      publisher.run(
          "INSERT INTO wide VALUES (1, 1.5, 2.0001, 0.1, 0.2, '2031-03-30', '02:30:00.123', '2031-03-30T02:30:00.003', '2031-03-30T02:30:00+05:45', 'é', N'😀', 0x0100, NEWID(), N'<a/>', 7)",
          "INSERT INTO wide (a) VALUES (NULL), (0)",
          "UPDATE wide SET b = 2 WHERE a = 1",
          "DELETE FROM wide WHERE a = 0");
      try (Loop writer =
          Loop.writer(
              publisher,
              (connection, round) -> {
                for (String table : List.of("t", "heap")) {
                  Database.run(
                      connection,
                      "INSERT INTO %1$s VALUES (%2$d, 0), (-%2$d, 0); UPDATE %1$s SET v = v + 1 WHERE id = 1; DELETE FROM %1$s WHERE id < 0"
                          .formatted(table, round + 2));
                }
                Thread.sleep(200);
              })) {
        writer.awaitMore(3);
        SqlServer.awaitChecksums(publisher);
      }

      replica.awaitSame();
      assertThat(publisher.rows(FITTING)).hasSize(3);
    }

    @Test
    void publicationOfTheFirstReleaseKeepsItsQueuedRowsAndIsWatchedFromThenOn() throws Exception {
      Replica replica = pipeline.article("t", Map.of("ignoreDeletes", true)).subscribe(subscriber);

      pipeline.whileCutOff(
          () ->
              publisher.run(
                  "DROP TABLE broadsheet.table_checksum",
                  "DROP TABLE broadsheet.row_checksum",
                  "DROP TABLE broadsheet.checksum_due",
                  "INSERT INTO t VALUES (2, 2)",
                  "DELETE FROM t WHERE id = 2"));
      replica.awaitRows("SELECT * FROM t", "1,1", "2,2");
      SqlServer.bulkLoad(publisher, "t", "SELECT 3, 3");
      SqlServer.count(publisher, "t");

      replica.awaitRows("SELECT * FROM t", "1,1", "2,2", "3,3");
      pipeline.close();
      Await.until(() -> assertThat(engine.footprint(publisher)).isEmpty());
    }

    private void postponeChecksums() {
      publisher.run("UPDATE broadsheet.checksum_due SET due = 9000000000000");
    }
  }

  @Nested
  class Tracking extends Contract {
    Tracking() {
      super(SqlServer.TRACKING);
    }

    @Test
    void writetextIsMendedAndTrackedChangesAreNot() {
      publisher.run(
          "CREATE TABLE t (id int NOT NULL, code varchar(5) NOT NULL, note text, picture image, PRIMARY KEY (id, code))",
          "INSERT INTO t VALUES (1, 'a', 'one', 0x01), (2, 'b', 'two', NULL), (3, 'c', NULL, NULL)");
      Replica replica = pipeline.tables("t").subscribe(subscriber);

      publisher.run(
          "UPDATE t SET note = 'tracked', code = 'A' WHERE id = 1",
          "DELETE FROM t WHERE id = 3",
          "INSERT INTO t VALUES (4, 'd', 'four', 0x04)");
      replica.awaitSame();
      SqlServer.awaitChecksums(publisher);
      assertThat(publisher.rows(FITTING)).hasSize(1);

      publisher.run(
          Server.get().babelfish().isPresent()
              ? "EXEC sys.write_text 't', 'note', 'id = 1', 'TRACKED'"
              : "DECLARE @at binary(16) = (SELECT TEXTPTR(note) FROM t WHERE id = 1); WRITETEXT t.note @at 'TRACKED'");
      SqlServer.awaitChecksums(publisher);

      replica.awaitRows("SELECT id, note FROM t", "1,TRACKED", "2,two", "4,four").awaitReady();
    }

    @ParameterizedTest
    @CsvSource({"Stop, A", "Stop, 'a '", "Overwrite, A"})
    void keyThatChangesOnlyInItsSpellingReachesPostgres(String onConflict, String spelling) {
      Replica replica = toPostgres(onConflict);

      publisher.run("UPDATE t SET id = '" + spelling + "' WHERE id = 'a'");

      replica.awaitRows("SELECT * FROM dbo.t", spelling + ",1", "b,2").awaitReady();
    }

    @Test
    void rowThatIsSpelledAnewAndDeletedInOnePollLeavesPostgres() {
      Replica replica = toPostgres("Stop");

      publisher.transaction(
          "DELETE FROM t WHERE id = 'a'",
          "INSERT INTO t VALUES ('A', 3)",
          "DELETE FROM t WHERE id = 'A'");

      replica.awaitRows("SELECT * FROM dbo.t", "b,2").awaitReady();
    }

    @Test
    void keyThatOnlyCameAndWentMendsNothingAndAMissingRowStillStops() {
      Replica replica = toPostgres("Stop");
      replica
          .database()
          .run("INSERT INTO dbo.t VALUES ('own', 0)", "DELETE FROM dbo.t WHERE id = 'b'");

      publisher.transaction(
          "INSERT INTO t VALUES ('c', 3)",
          "DELETE FROM t WHERE id = 'c'",
          "UPDATE t SET v = 9 WHERE id = 'a'");
      replica.awaitRows("SELECT * FROM dbo.t", "a,9", "own,0");
      publisher.run("UPDATE t SET v = 9 WHERE id = 'b'");

      replica.awaitReason("RowNotFound");
      assertThat(replica.database().rows("SELECT id FROM dbo.t"))
          .containsExactlyInAnyOrder("a", "own");
    }

    /** With six digits, so that it runs where there is no seventh. */
    @Test
    void keysAreNearOnlyIfTheyDifferInNothingButATimesLastDigit() {
      publisher.run(
          "CREATE TABLE t (id int NOT NULL, at datetime2(6) NOT NULL, PRIMARY KEY (id, at))",
          "INSERT INTO t SELECT id, CAST('2031-03-30T02:30:00.' + digits AS datetime2(6)) FROM (VALUES (1, '999990'), (1, '999999'), (2, '999991'), (3, '123459'), (3, '123460')) AS v (id, digits)");
      Table layout =
          new Table(
              "sqlserver",
              new TableName("dbo", "t"),
              List.of(
                  new Column("id", SqlType.parse("int").columnType()),
                  new Column("at", SqlType.parse("datetime2(6)").columnType())),
              List.of(0, 1),
              List.of(),
              List.of());

      assertThat(
              publisher.rows(
                  "SELECT id FROM t AS c WHERE " + NearKeys.condition(layout, 6).orElseThrow()))
          .containsExactly("1", "1");
      assertThat(NearKeys.condition(layout, 7)).isEmpty();
    }

    @Test
    void keyThatComesAndGoesBesideOneWithAnotherSeventhDigitLeavesThatInPostgres() {
      engine.require(Capability.SEVENTH_DIGIT);
      publisher.run(
          "CREATE TABLE t (at datetime2(7) PRIMARY KEY, v int)",
          "INSERT INTO t VALUES ('2031-03-30T02:30:00.1234561', 1)");
      Replica replica = pipeline.tables("t").subscribe(Postgres.ENGINE.newSubscriber());

      publisher.transaction(
          "INSERT INTO t VALUES ('2031-03-30T02:30:00.1234562', 2), ('2031-03-31', 3)",
          "DELETE FROM t WHERE v = 2");

      replica.awaitRows("SELECT v FROM dbo.t", "1", "3");
    }

    private Replica toPostgres(String onConflict) {
      publisher.run(
          "CREATE TABLE t (id varchar(5) PRIMARY KEY, v int)",
          "INSERT INTO t VALUES ('a', 1), ('b', 2)");
      return pipeline
          .tables("t")
          .replica(Postgres.ENGINE.newSubscriber())
          .set("onConflict", onConflict)
          .save()
          .awaitReady();
    }
  }
}
