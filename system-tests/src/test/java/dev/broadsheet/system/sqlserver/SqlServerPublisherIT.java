package dev.broadsheet.system.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Relay;
import dev.broadsheet.system.harness.Replica;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What the capture methods do about failovers and restores, and what is Change Tracking's own. To
 * SnapshotDiff a restore is a difference like any other.
 */
class SqlServerPublisherIT {
  private Database publisher;
  private Pipeline pipeline;
  private Replica replica;

  @AfterEach
  void deleteResources() throws IOException {
    if (pipeline != null) {
      pipeline.close();
    }
  }

  @ParameterizedTest
  @EnumSource
  void endedSessionsAreReplacedUnaidedAsInAPlannedFailover(SqlServer engine) {
    start(engine);

    endSessions(publisher, "broadsheet capture");
    endSessions(replica.database(), "broadsheet apply");
    publisher.run("INSERT INTO t VALUES ('b', 2)");

    replica.awaitSame().awaitReady();
  }

  /** One may end by itself once another has been ended. */
  private static void endSessions(Database database, String application) {
    for (var id : SqlServer.sessions(database, application)) {
      try {
        database.run("KILL " + id);
      } catch (IllegalStateException e) {
        assertThat(e).hasMessageContaining("is not an active process ID");
      }
    }
  }

  /** The registry's row is put back by hand, as a lossy failover would put it back. */
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DIFF")
  void publisherThatLostCapturedChangesIsRefused(SqlServer engine) {
    start(engine);
    String witness = publisher.rows("SELECT witness FROM broadsheet.publication").get(0);
    publisher.run("INSERT INTO t VALUES ('b', 2)");
    replica.awaitSame();

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "UPDATE broadsheet.publication SET witness = 0x" + witness,
                "INSERT INTO t VALUES ('c', 3)"));

    assertThat(pipeline.awaitReason("PublisherRewound").message())
        .contains("restored, or failed over");
    assertThat(replica.database().number("SELECT count(*) FROM t")).isEqualTo(2);
  }

  @Test
  void publisherThatLostChangesWhichOnlyASnapshotHasIsRefused() throws IOException {
    start(SqlServer.TRACKING);
    try (Relay relay = new Relay(publisher)) {
      Database relayed = publisher.with("port", relay.port());
      pipeline.through(relayed).save();
      Await.until(() -> assertThat(relay.connections()).isGreaterThan(1));
      publisher.run("INSERT INTO t VALUES ('b', 2)");
      replica.awaitSame();
      relay.stallAfter(0);
      String witness = publisher.rows("SELECT witness FROM broadsheet.publication").get(0);
      publisher.run("INSERT INTO t VALUES ('c', 3)");
      pipeline.replica(publisher.engine().newSubscriber()).save().awaitSame();

      pipeline.whileCutOff(
          () -> publisher.run("UPDATE broadsheet.publication SET witness = 0x" + witness));

      pipeline.awaitReason("PublisherRewound");
      assertThat(replica.database().number("SELECT count(*) FROM t")).isEqualTo(2);
      pipeline.through(publisher).save();
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DIFF")
  void restoredPublisherIsRefused(SqlServer engine) {
    engine.require(Capability.BACKUP);
    start(engine);
    String name = publisher.secret().get("database");
    publisher.run("BACKUP DATABASE %s TO DISK = '%1$s.bak'".formatted(name));
    publisher.run("INSERT INTO t VALUES ('b', 2)");
    replica.awaitSame();

    pipeline.whileCutOff(
        () -> {
          publisher.run(
              "ALTER DATABASE %s SET SINGLE_USER WITH ROLLBACK IMMEDIATE; USE master; RESTORE DATABASE %1$s FROM DISK = '%1$s.bak' WITH REPLACE, KEEP_CDC; ALTER DATABASE %1$s SET MULTI_USER; USE %1$s"
                  .formatted(name));
          IntStream.range(0, 50)
              .forEach(n -> publisher.run("INSERT INTO t VALUES ('n" + n + "', 0)"));
        });

    pipeline.awaitReason("PublisherRewound");
    assertThat(replica.database().number("SELECT count(*) FROM t")).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void keysThatDifferOnlyInCaseAreOneRow(SqlServer engine) {
    start(engine);

    replica.inOneGroup(
        () ->
            publisher.run(
                "UPDATE t SET id = 'A'",
                "UPDATE t SET v = 2",
                "INSERT INTO t VALUES ('b', 1)",
                "DELETE FROM t WHERE id = 'B'",
                "INSERT INTO t VALUES ('B', 3)"));
    replica.awaitSame();
    publisher.transaction("DELETE FROM t WHERE id = 'a'", "INSERT INTO t VALUES ('a', 4)");

    assertThat(replica.awaitSame().database().rows("SELECT * FROM t ORDER BY id"))
        .containsExactly("a,4", "B,3");
  }

  @Test
  void netChangesCoverRowsThatCameAndWent() {
    start(SqlServer.TRACKING);

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "INSERT INTO t VALUES ('b', 1), ('c', 1)",
                "DELETE FROM t WHERE id < 'c'",
                "INSERT INTO t VALUES ('a', 5)",
                "DELETE FROM t WHERE id = 'a'",
                "UPDATE t SET id = 'd'"));

    assertThat(replica.awaitSame().database().rows("SELECT * FROM t")).containsExactly("d,1");
  }

  /** Scenario 13. */
  @Test
  void trackingThatWasOffForAWhileHasItsTableComparedAndOneThatStaysOffIsAGap() {
    start(SqlServer.TRACKING);

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "ALTER TABLE [dbo].[t] DISABLE CHANGE_TRACKING",
                "INSERT INTO t VALUES ('b', 2)",
                "ALTER TABLE [dbo].[t] ENABLE CHANGE_TRACKING"));

    replica.awaitSame().awaitReady();
    publisher.run("ALTER TABLE [dbo].[t] DISABLE CHANGE_TRACKING");

    assertThat(pipeline.awaitReason("LogGap").message()).contains("dbo.t", "switched off");
  }

  @Test
  void truncationUnderTrackingIsFollowedEachTime() {
    start(SqlServer.TRACKING);

    publisher.run("TRUNCATE TABLE t");
    replica.awaitSame().awaitReady();
    pipeline.whileCutOff(
        () ->
            publisher.run(
                "INSERT INTO t VALUES ('b', 2)",
                "TRUNCATE TABLE t",
                "INSERT INTO t VALUES ('c', 3)"));
    replica.awaitSame().awaitReady();
    publisher.run("UPDATE t SET v = 4");

    replica.awaitSame();
  }

  @Test
  void methodCannotChangeUnderARunningPublication() {
    start(SqlServer.TRACKING);

    pipeline.set("capture", null).save();

    assertThat(pipeline.awaitReason("MethodChanged").message()).contains("ChangeTracking");
  }

  private void start(SqlServer engine) {
    publisher =
        engine
            .newPublisher()
            .run(
                "CREATE TABLE t (id varchar(5) PRIMARY KEY, v int)",
                "INSERT INTO t VALUES ('a', 1)");
    pipeline = new Pipeline(publisher).tables("t");
    replica = pipeline.subscribe(engine.newSubscriber());
  }
}
