package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Relay;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What cannot be survived is named, and what can be is. */
class PostgresLossesIT extends Contract {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY)";

  PostgresLossesIT() {
    super(Postgres.ENGINE);
  }

  /** Scenario 17. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failoverGoesOnOnlyWithASynchronisedSlot(boolean synchronised) throws IOException {
    PostgresServer primary = Scratch.keep(() -> new PostgresServer(Map.of()));
    Database old = primary.newDatabase().run(TABLE);
    PostgresServer standby = primary.standby(Map.of());
    Database promoted = standby.database(old.secret().get("database"));
    Replica replica = pipeline.through(old).tables("t").subscribe(subscriber);
    if (synchronised) {
      Await.until(
          () -> {
            old.run("SELECT pg_log_standby_snapshot()");
            assertThat(
                    promoted
                        .run("SELECT pg_sync_replication_slots()")
                        .rows("SELECT 1 FROM pg_replication_slots WHERE synced AND NOT temporary"))
                .hasSize(1);
          });
    }
    pipeline.through(old.with("port", Ports.free())).save().awaitReason("Unreachable");
    old.run("INSERT INTO t SELECT generate_series(1, 10)");
    Await.until(() -> assertThat(promoted.number("SELECT count(*) FROM t")).isEqualTo(10));

    promoted.run("SELECT pg_promote()", "INSERT INTO t VALUES (11)");
    pipeline.through(promoted).save();

    if (synchronised) {
      replica.awaitSame();
    } else {
      assertThat(pipeline.awaitReason("LogGap").message()).contains("is gone");
    }
    assertThat(subscriber.number("SELECT count(*) FROM t")).isEqualTo(synchronised ? 11 : 0);
  }

  @Test
  void recreatedSlotIsAGap() {
    pipeline.through(publisher.run(TABLE)).tables("t").subscribe(subscriber);
    String slot = publisher.rows("SELECT pubname FROM pg_publication").get(0);

    pipeline.whileCutOff(
        () -> {
          publisher.run("INSERT INTO t VALUES (1)");
          Await.until(() -> publisher.run("SELECT pg_drop_replication_slot('" + slot + "')"));
          publisher.run(
              "SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')",
              "INSERT INTO t VALUES (2)");
        });

    assertThat(pipeline.awaitReason("LogGap").message()).contains("recreated");
    assertThat(subscriber.rows("SELECT id FROM t")).isEmpty();
  }

  @Test
  void publisherRestoredWithItsSlotIsRefusedEvenOnceItsLogIsLonger() throws IOException {
    PostgresServer server = Scratch.keep(() -> new PostgresServer(Map.of()));
    Database own = server.newDatabase().run(TABLE);
    Replica replica = pipeline.through(own).tables("t").subscribe(subscriber);
    server.restart(Map.of(), "cp -a . ../backup");
    own.run("INSERT INTO t VALUES (1)");
    replica.awaitSame();
    pipeline.through(own.with("port", Ports.free())).save().awaitReason("Unreachable");

    server.restart(Map.of(), "rm -r ./* && cp -a ../backup/. .");
    own.run("INSERT INTO t SELECT generate_series(2, 90000)");
    pipeline.through(own).save();

    assertThat(pipeline.awaitReason("PublisherRewound").message()).contains("copy of its files");
    assertThat(subscriber.rows("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void snapshotIsNotUsedAheadOfTheLogSoARestoreCannotChangeWhatItHeld() throws IOException {
    PostgresServer server = Scratch.keep(() -> new PostgresServer(Map.of()));
    Database own = server.newDatabase().run(TABLE);
    pipeline.through(own).tables("t").save().awaitReady();
    // Capture stops at this for as long as it lasts, and a snapshot does not.
    server.restart(
        Map.of("synchronous_standby_names", "*", "synchronous_commit", "local"),
        "cp -a . ../backup");
    pipeline.awaitReason("WouldDelayCommits");
    own.run("INSERT INTO t VALUES (1)");
    Replica replica = pipeline.replica(subscriber).save();
    Await.until(
        () ->
            assertThat(
                    own.rows(
                        "SELECT pid FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xmin IS NOT NULL AND application_name LIKE 'broadsheet%'"))
                .isNotEmpty());

    pipeline.whileCutOff(
        () -> {
          try {
            server.restart(Map.of(), "rm -r ./* && cp -a ../backup/. .");
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          own.run("INSERT INTO t SELECT generate_series(2, 20000)");
        });

    replica.awaitReady().awaitSame();
  }

  @Test
  void restoreToBeforeAnArticleWasAddedIsRefused() throws IOException {
    PostgresServer server = Scratch.keep(() -> new PostgresServer(Map.of()));
    Database own = server.newDatabase().run(TABLE, "CREATE TABLE u (id int PRIMARY KEY)");
    Replica replica = pipeline.through(own).tables("t").subscribe(subscriber);
    server.restart(Map.of(), "cp -a . ../backup");
    own.run("INSERT INTO u VALUES (1)");
    pipeline.tables("t", "u").save();
    replica.awaitSame();
    pipeline.through(own.with("port", Ports.free())).save().awaitReason("Unreachable");

    server.restart(Map.of(), "rm -r ./* && cp -a ../backup/. .");
    own.run("INSERT INTO u SELECT generate_series(2, 20000)");
    pipeline.through(own).save();

    assertThat(pipeline.awaitReason("PublisherRewound").message()).contains("copy of its files");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void restoredSubscriberCatchesUpOnlyIfItsCommandsAreHeld(boolean held) throws Exception {
    PostgresServer server = Scratch.keep(() -> new PostgresServer(Map.of()));
    Replica replica =
        pipeline.through(publisher.run(TABLE)).tables("t").subscribe(server.newDatabase());
    server.restart(Map.of(), "cp -a . ../backup");
    publisher.run("INSERT INTO t VALUES (1)");
    replica.awaitSame();
    if (!held) {
      pipeline.kafka().deleteRecords(pipeline.topic("commands"));
    }

    server.restart(Map.of(), "rm -r ./* && cp -a ../backup/. .");
    publisher.run("INSERT INTO t VALUES (2)");

    if (held) {
      replica.awaitSame();
    } else {
      replica.awaitReason("CommandsMissing");
    }
    assertThat(replica.database().number("SELECT count(*) FROM t")).isEqualTo(held ? 2 : 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"log", "commands"})
  void corruptFrameStopsItsStreamAndNothingAfterItIsApplied(String kind) {
    Replica replica = pipeline.through(publisher.run(TABLE)).tables("t").subscribe(subscriber);
    ConsumerRecord<byte[], byte[]> good = pipeline.kafka().read(pipeline.topic("commands")).get(0);
    good.value()[9] ^= 1;

    pipeline.kafka().write(pipeline.topic(kind), good.key(), good.value());
    publisher.run("INSERT INTO t VALUES (1)");

    ResourceView status =
        kind.equals("log")
            ? pipeline.awaitReason("DamagedRecord")
            : replica.awaitReason("DamagedRecord");
    assertThat(status.message()).contains("checksum", "at offset ", pipeline.topic(kind));
    Await.until(
        () ->
            assertThat(
                    stack
                        .api()
                        .history(
                            kind.equals("log") ? "publications" : "subscriptions",
                            "default",
                            status.name())
                        .findValues("attempts"))
                .as("tried again")
                .anyMatch(it -> it.asInt() > 3));
    assertThat(subscriber.rows("SELECT id FROM t")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void logTopicThatWasEmptiedOrDeletedIsNamed(boolean deleted) throws Exception {
    pipeline.through(publisher.run(TABLE)).tables("t").subscribe(subscriber);
    pipeline.through(publisher.with("port", Ports.free())).save().awaitReason("Unreachable");
    if (deleted) {
      pipeline.kafka().deleteTopic(pipeline.topic("log"));
    } else {
      pipeline.kafka().deleteRecords(pipeline.topic("log"));
    }
    publisher.run("INSERT INTO t VALUES (1)");
    pipeline.through(publisher).save().awaitReason(deleted ? "TopicNotFound" : "LogGap");
    assertThat(subscriber.rows("SELECT id FROM t")).isEmpty();
  }

  @Test
  void transactionsJustBeforeACorruptFrameAreApplied() {
    Replica replica =
        pipeline.through(publisher.run(TABLE)).tables("t").subscribe(subscriber).pause();
    publisher.run("INSERT INTO t VALUES (1)");
    Await.until(
        () -> assertThat(replica.status().status("undistributedCommands").asLong()).isOne());
    pipeline.kafka().write(pipeline.topic("commands"), new byte[1], new byte[9]);
    replica.resume().awaitReason("DamagedRecord");
    assertThat(subscriber.rows("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void connectionsThatFallSilentForGoodAreReplaced() throws IOException {
    try (Relay from = new Relay(publisher.run(TABLE));
        Relay to = new Relay(subscriber)) {
      Replica replica =
          pipeline
              .through(publisher.with("port", from.port()))
              .tables("t")
              .subscribe(subscriber.with("port", to.port()));
      for (Relay relay : List.of(from, to)) {
        relay.stallAfter(0);
      }

      publisher.run("INSERT INTO t VALUES (1)");

      replica.awaitSame();
      pipeline.through(publisher);
      replica.through(subscriber).save().awaitReady();
    }
  }

  @Test
  void statementThatTakesLongerThanThatSilenceIsLeftToFinish() {
    Replica replica =
        pipeline.through(publisher.run(TABLE)).tables("t").subscribe(subscriber).pause();
    subscriber.run(
        "CREATE SEQUENCE tries",
        "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''public.tries''), pg_sleep(33); RETURN NEW; END'",
        "CREATE TRIGGER dawdle BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION dawdle()",
        "ALTER TABLE t ENABLE ALWAYS TRIGGER dawdle");

    publisher.run("INSERT INTO t VALUES (1)");

    replica.resume().awaitSame();
    assertThat(subscriber.number("SELECT last_value FROM tries")).isEqualTo(1);
  }
}
