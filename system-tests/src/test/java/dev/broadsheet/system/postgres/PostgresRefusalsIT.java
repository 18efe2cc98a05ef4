package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What PostgreSQL cannot publish safely is refused, and what it has lost is noticed. */
class PostgresRefusalsIT extends Contract {
  private static final Map<String, String> MANUAL = Map.of("setup", "Manual");

  PostgresRefusalsIT() {
    super(Postgres.ENGINE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE t (id int)",
        "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE)",
        "CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY NOTHING",
        "CREATE TABLE t (id int NOT NULL); CREATE UNIQUE INDEX i ON t (id); ALTER TABLE t REPLICA IDENTITY USING INDEX i; DROP INDEX i",
        "CREATE TABLE t (id int) PARTITION BY LIST (id); CREATE TABLE p PARTITION OF t DEFAULT; ALTER TABLE t REPLICA IDENTITY FULL"
      })
  void tableWithoutAnIdentityGetsOneUnlessTheSetUpIsManual(String definition) {
    publisher.run(definition, "INSERT INTO t (id) VALUES (1)");
    pipeline.wholeSchema("t").set("capture", MANUAL).save().awaitReason("NoReplicaIdentity");
    assertThat(engine.footprint(publisher)).isEmpty();

    Replica replica = pipeline.set("capture", null).replica(subscriber).save();
    pipeline.awaitReady();
    replica.awaitReady();
    publisher.run("UPDATE t SET id = 2");

    replica.awaitSame();
  }

  @Test
  void tableWhoseWritesWouldFailIsNeverPublished() {
    publisher.run(
        "CREATE TABLE t (id int, v int GENERATED ALWAYS AS (id) VIRTUAL)",
        "INSERT INTO t (id) VALUES (1)");

    assertThat(pipeline.wholeSchema().save().awaitReason("NoReplicaIdentity").phase())
        .isEqualTo("Stopped");

    publisher.run("UPDATE t SET id = 2", "DELETE FROM t");
    assertThat(engine.footprint(publisher)).isEmpty();
  }

  @Test
  void remedyForAMissingIdentityIsEnough() {
    publisher.run("CREATE TABLE \"No Key\" (id int)", "INSERT INTO \"No Key\" VALUES (1)");
    pipeline.tables("No Key").set("capture", MANUAL).save();

    String message = pipeline.awaitReason("NoReplicaIdentity").message();
    publisher.run(
        message.substring(
            message.indexOf("ALTER TABLE"), message.indexOf(';', message.indexOf("ALTER TABLE"))));

    pipeline.awaitReason("SetupNeeded");
  }

  @Test
  void filterOnOtherColumnsIsRefusedUnderManualSetUp() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, v int)");

    assertThat(
            pipeline
                .article("t", Map.of("filter", "v = 1"))
                .set("capture", MANUAL)
                .save()
                .awaitReason("FilterNeedsOldValues")
                .message())
        .contains("uses v", "REPLICA IDENTITY FULL");
  }

  @Test
  void filterIsRefusedIfTheIdentityThatItNeedsWouldStopTheApplicationsWrites() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int, w int)",
        "CREATE PUBLICATION theirs FOR TABLE t (id, v)");

    assertThat(
            pipeline
                .article("t", Map.of("filter", "v = 1"))
                .save()
                .awaitReason("NoReplicaIdentity")
                .message())
        .contains("\"theirs\" leaves out some of its columns");
    publisher.run("DELETE FROM t");
  }

  @Test
  void newPartitionOfAKeylessTableStaysWritableAndGetsAnIdentity() {
    publisher.run(
        "CREATE TABLE t (id int) PARTITION BY LIST (id)",
        "CREATE TABLE one PARTITION OF t FOR VALUES IN (1)",
        "ALTER TABLE one REPLICA IDENTITY FULL");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    publisher.run("INSERT INTO t VALUES (1)");
    replica.awaitSame();

    publisher.run(
        "CREATE TABLE two PARTITION OF t FOR VALUES IN (2)",
        "INSERT INTO t VALUES (2)",
        "DELETE FROM two");

    awaitAtPublisher("SELECT relreplident FROM pg_class WHERE relname = 'two'", "f");

    publisher.run("INSERT INTO t VALUES (2)");
    replica.awaitSame();
  }

  @Test
  void newUnloggedPartitionStopsTheStream() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id)");
    pipeline.tables("t").subscribe(subscriber);

    publisher.run("CREATE UNLOGGED TABLE fast PARTITION OF t DEFAULT");

    assertThat(pipeline.awaitReason("UnloggedTable").message()).contains("public.fast");
  }

  @Test
  void deletionThatCannotReachThePublisherShowsTheSqlThatDoesIt() throws IOException {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
    pipeline.tables("t").save().awaitReady();
    pipeline.through(publisher.with("port", Ports.free())).save().awaitReason("Unreachable");

    pipeline.close();

    Await.until(
        () ->
            assertThat(pipeline.status().message())
                .startsWith("It cannot be deleted yet.")
                .contains("run: "));
    String message = pipeline.status().message();
    publisher.run(message.substring(message.indexOf("run: ") + "run: ".length()));
    assertThat(engine.footprint(publisher)).isEmpty();
  }

  @Test
  void viewsUnloggedTablesAndOtherMethodsAreRefused() {
    publisher.run("CREATE UNLOGGED TABLE fast (id int PRIMARY KEY)", "CREATE VIEW v AS SELECT 1");

    pipeline.tables("v").save().awaitReason("NotATable");
    pipeline.tables("fast").save().awaitReason("UnloggedTable");
    assertThat(pipeline.tables("FAST").save().awaitReason("TableNotFound").message())
        .contains("Did you mean public.fast?");
    pipeline.set("capture", Map.of("method", "Cdc")).save().awaitReason("UnsupportedMethod");
  }

  /** Scenario 10: the server would cut both names to the same 63 bytes. */
  @Test
  void nameLongerThanTheServerKeepsIsNotTakenForAnother() {
    String kept = "x".repeat(63);
    publisher.run("CREATE TABLE " + kept + " (id int PRIMARY KEY)");

    assertThat(
            pipeline.tables(kept + "1", kept + "2").save().awaitReason("TableNotFound").message())
        .contains(kept + "1");
  }

  @Test
  void wrongServerSettingsAreNamedAndARestartedServerIsFollowed() throws IOException {
    PostgresServer server = Scratch.keep(() -> new PostgresServer(Map.of("wal_level", "replica")));
    Database own =
        server.newDatabase().run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Replica replica = pipeline.through(own).tables("t").replica(subscriber).save();

    assertThat(pipeline.awaitReason("WrongWalLevel").message())
        .contains("wal_level = replica", "ALTER SYSTEM SET wal_level = logical");

    server.restart(Map.of("synchronous_standby_names", "*"));
    pipeline.awaitReason("WouldDelayCommits");
    server.restart(Map.of());
    replica.awaitReady();
    own.run("INSERT INTO t VALUES (2)");
    server.restart(Map.of());
    own.run("INSERT INTO t VALUES (3)");
    replica.awaitSame();
  }

  @Test
  void newTimelineIsFollowedAndARestoredPublisherIsRefused() throws IOException {
    PostgresServer server = Scratch.keep(() -> new PostgresServer(Map.of()));
    Database own = server.newDatabase().run("CREATE TABLE t (id int PRIMARY KEY)");
    Replica replica = pipeline.through(own).tables("t").subscribe(subscriber);
    Map<String, String> recovery = Map.of("restore_command", "false", "hot_standby", "off");

    server.restart(recovery, "cp -a . ../backup && touch recovery.signal");
    own.run("INSERT INTO t SELECT generate_series(1, 20000)");
    replica.awaitSame();
    assertThat(own.number("SELECT timeline_id FROM pg_control_checkpoint()")).isEqualTo(2);

    server.restart(Map.of(), "rm -r ./* && cp -a ../backup/. .");
    own.run("INSERT INTO t SELECT generate_series(50001, 99000)");

    assertThat(pipeline.awaitReason("PublisherRewound").message()).contains("on timeline 2");
    assertThat(subscriber.number("SELECT max(id) FROM t")).isEqualTo(20_000);
  }

  @Test
  void slotThatWasAdvancedOrLostIsAGapAndNothingAfterItIsApplied() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
    pipeline.tables("t").subscribe(subscriber);
    pipeline.through(publisher.with("port", Ports.free())).save().awaitReason("Unreachable");
    String slot = " FROM pg_replication_slots WHERE database = current_database()";

    publisher.run("INSERT INTO t VALUES (1)");
    Await.until(
        () ->
            publisher.run(
                "SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn())" + slot));
    publisher.run("INSERT INTO t VALUES (2)");

    assertThat(pipeline.through(publisher).save().awaitReason("LogGap").message())
        .contains("recreated or advanced");
    publisher.run("SELECT pg_drop_replication_slot(slot_name)" + slot);
    Await.until(() -> assertThat(pipeline.status().message()).contains("is gone"));
    assertThat(subscriber.rows("SELECT id FROM t")).isEmpty();
  }

  @Test
  void secretPointedAtARestoredCopyIsRefusedForTheLogAndTheSnapshot() {
    String table = "CREATE TABLE t (id int PRIMARY KEY)";
    pipeline.through(publisher.run(table)).tables("t").save().awaitReady();

    String name = publisher.rows("SELECT pubname FROM pg_publication").get(0);
    Database restored =
        engine
            .newPublisher()
            .run(table, "INSERT INTO t VALUES (9)", "CREATE PUBLICATION " + name + " FOR TABLE t");

    pipeline.through(restored).save().awaitReason("PublisherReplaced");
    Replica replica = pipeline.replica(subscriber).save();
    Await.until(
        () ->
            assertThat(Files.readString(Stack.LOG))
                .contains("snapshot " + pipeline.name() + ": PublisherReplaced"));

    pipeline.through(publisher).save();
    replica.awaitReady().awaitSame();
  }

  @Test
  void addedArticleThatCannotBePublishedStopsThePublicationUntilItIsUndone() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "CREATE TABLE u (id int, v int GENERATED ALWAYS AS (id) VIRTUAL)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    pipeline.tables("t", "u").save().awaitReason("NoReplicaIdentity");
    publisher.run("INSERT INTO t VALUES (1)", "DELETE FROM u");

    pipeline.tables("t").save();
    replica.awaitSame();
  }

  @Test
  void blockedSubscriptionNamesItsBlocker() throws SQLException {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    try (Connection blocker = subscriber.connect()) {
      blocker.setAutoCommit(false);
      Database.run(blocker, "LOCK TABLE t IN SHARE MODE");

      publisher.run("INSERT INTO t VALUES (1)");

      assertThat(replica.awaitReason("Blocked").message())
          .contains(Database.rows(blocker, engine.sessionName()).get(0));
    }
    replica.awaitSame().awaitReady();
  }

  /** The grants are those in docs/reference/postgresql.md. */
  @Test
  void documentedRightsAreEnoughWithoutASuperuser() {
    String from = publisher.secret().get("database");
    String to = subscriber.secret().get("database");
    publisher.run(
        "CREATE ROLE app",
        "CREATE ROLE reader LOGIN",
        "CREATE TABLE t (id serial PRIMARY KEY, v int)",
        "ALTER TABLE t OWNER TO app",
        "INSERT INTO t (v) VALUES (1)");
    subscriber.run(
        "CREATE ROLE writer LOGIN",
        "GRANT CREATE ON DATABASE " + to + " TO writer",
        "GRANT CREATE ON SCHEMA public TO writer");
    Replica replica =
        pipeline
            .through(publisher.with("username", "reader"))
            .tables("t")
            .replica(subscriber.with("username", "writer"))
            .save();

    assertThat(pipeline.awaitReason("PermissionDenied").message())
        .contains("ALTER ROLE \"reader\" REPLICATION");
    publisher.run(
        "ALTER ROLE reader REPLICATION",
        "GRANT CREATE ON DATABASE " + from + " TO reader",
        "GRANT app TO reader");
    replica.awaitReady().awaitSame().pause();

    subscriber.run(
        "CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE)",
        "INSERT INTO child VALUES (1)");
    publisher.run("DELETE FROM t");
    assertThat(replica.resume().awaitReason("PermissionDenied").message())
        .contains("session_replication_role");
    subscriber.run("GRANT SET ON PARAMETER session_replication_role TO writer");
    replica.awaitSame();
    assertThat(subscriber.rows("SELECT id FROM child")).containsExactly("1");
  }
}
