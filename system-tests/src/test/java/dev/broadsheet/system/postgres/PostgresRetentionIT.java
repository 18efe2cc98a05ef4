package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Trimming, expiry, and the loss of all of Kafka, on installations of their own. */
@Tag("thorough")
class PostgresRetentionIT {
  private final Database publisher =
      Postgres.ENGINE
          .newPublisher()
          .run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
  private final Database subscriber = Postgres.ENGINE.newSubscriber();

  @Test
  void subscriptionThatStaysBehindHoldsCommandsUntilItExpiresAndComesBackByRepair()
      throws Exception {
    try (Stack stack =
            stack(
                Map.of(
                    "broadsheet.minimum-retention", "1s", "broadsheet.maximum-retention", "30s"));
        Pipeline pipeline = new Pipeline(stack, publisher).tables("t")) {
      Replica behind = pipeline.subscribe(subscriber);
      Replica current = pipeline.subscribe(Postgres.ENGINE.newSubscriber());
      Await.until(() -> assertThat(pipeline.kafka().topics("snapshot")).isEmpty());
      behind.pause();
      publisher.run("INSERT INTO t VALUES (2)");
      current.awaitSame();

      Await.until(
          () -> assertThat(behind.status().notices()).anyMatch(it -> it.contains("expires at")));
      assertThat(stack.api().commands(behind.status(), 9)).as("still held").hasSize(1);
      behind.awaitReason("Expired");
      Await.until(
          () -> assertThat(stack.api().commands(behind.status(), 9)).as("trimmed").isEmpty());
      assertThat(current.status().isReady()).isTrue();

      assertThat(behind.set("paused", false).check("repair", "1").path("repairedRows").asInt())
          .isEqualTo(1);
      publisher.run("INSERT INTO t VALUES (3)");
      behind.awaitSame().awaitReady();
    }
  }

  @Test
  void siteThatStaysAwayIsToldToReinitializeAndItsUnsentWritesAreKept() throws Exception {
    try (Stack stack = stack(Map.of("broadsheet.maximum-retention", "15s"));
        Pipeline pipeline = new Pipeline(stack, publisher).tables("t").set("type", "Merge")) {
      Replica site = pipeline.subscribe(subscriber);
      site.through(subscriber.with("port", Ports.free())).save().awaitReason("Unreachable");
      subscriber.run("INSERT INTO t VALUES (2)");
      publisher.run("DELETE FROM t", "INSERT INTO t VALUES (3)");
      assertThat(site.awaitReason("Expired").message()).contains("reinitialize");

      String versions =
          publisher
              .rows("SELECT oid::regclass FROM pg_class WHERE relname ~ '^versions_[0-9]+$'")
              .get(0);
      Await.until(
          () ->
              assertThat(publisher.number("SELECT count(*) FROM " + versions))
                  .as("records held for the site")
                  .isZero());

      site.through(subscriber)
          .annotate("reinitialize", "1")
          .awaitReady()
          .awaitRows("SELECT id FROM t", "3")
          .awaitSame();
      assertThat(
              subscriber.rows(
                  "SELECT row_key, resolution FROM broadsheet.conflict WHERE type <> 'Emptied'"))
          .containsExactly("(id = 2),Reinitialized");
      assertThat(
              subscriber.rows(
                  "SELECT subscriber_row FROM broadsheet.conflict WHERE type = 'Emptied'"))
          .containsExactly("{\"rows\":\"2\"}");
    }
  }

  @Test
  void afterKafkaIsLostAndTheSlotDroppedRepairTakesThePlaceOfACopy() throws Exception {
    try (Stack stack = stack(Map.of())) {
      new Pipeline(stack, publisher).tables("t").subscribe(subscriber);
    }
    String untouched = subscriber.rows("SELECT xmin FROM t").get(0);
    Await.until(
        () ->
            publisher.rows(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database() AND slot_name LIKE 'broadsheet\\_%'"));
    publisher.run("INSERT INTO t VALUES (2)");

    try (Stack stack = stack(Map.of());
        Pipeline pipeline = new Pipeline(stack, publisher).tables("t")) {
      Replica replica = pipeline.replica(subscriber).set("initialize", "None");
      assertThat(replica.check("repair", "1").path("repairedRows").asInt()).isEqualTo(1);
      publisher.run("INSERT INTO t VALUES (3)");

      replica.awaitSame().awaitReady();
      assertThat(subscriber.rows("SELECT xmin FROM t WHERE id = 1")).containsExactly(untouched);
    }
  }

  private static Stack stack(Map<String, String> settings)
      throws IOException, InterruptedException {
    return new Stack(Path.of("target", "retention-" + settings.size() + ".log"), null, settings);
  }
}
