package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.system.contract.LimitsContract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Mesh;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PostgresLimitsIT extends LimitsContract {
  PostgresLimitsIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void stoppedTransactionIsNotWrittenAgainByARequestOrARestart() {
    Replica replica = pipeline.subscribe(subscriber);
    pipeline.whileCutOff(
        () -> {
          publisher.run("INSERT INTO notes VALUES (0, 'before')");
          writeTransactionWithALargeRow();
        });
    String message = pipeline.awaitReason("RowTooLarge").message();
    replica.awaitRows("SELECT id FROM notes", "0");
    String log = pipeline.topic("log");
    long written = pipeline.kafka().end(log);

    int first = attempts();
    pipeline.annotate("retry", "1");
    Await.until(() -> assertThat(attempts()).isGreaterThan(first));
    assertThat(pipeline.kafka().end(log))
        .as("only the fault and its commit")
        .isEqualTo(written + 2);

    // Any attempt to read would now meet another fault.
    Await.until(
        () ->
            publisher.run(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
    int second = attempts();
    // Another Secret starts its job afresh.
    pipeline.through(publisher.with("host", "localhost")).save();
    Await.until(() -> assertThat(attempts()).isGreaterThan(second));
    assertThat(pipeline.awaitReason("RowTooLarge").message()).isEqualTo(message);
    assertThat(pipeline.kafka().end(log)).isEqualTo(written + 2);
  }

  @Test
  void filterThatComparesTheLargeValueStopsAtItsRowRatherThanGuess() {
    publisher.run("ALTER TABLE docs REPLICA IDENTITY FULL");
    Replica replica =
        pipeline
            .article(
                "docs",
                Map.of("filter", "body LIKE 'x%' OR id = 9", "columns", List.of("id", "title")))
            .subscribe(subscriber);

    writeTransactionWithALargeRow();

    assertThat(replica.awaitReason("RowTooLarge").message()).contains("public.docs#", "body");
    pipeline.annotate("skip", "public.docs#7");
    replica.awaitRows("SELECT id FROM docs", "9").awaitReady();
  }

  @Test
  void writersGoOnOnceTheRowIsShrunkAndTakeNoSkip() throws IOException {
    String table = "CREATE TABLE t (id int PRIMARY KEY, body text)";
    try (Mesh mesh = new Mesh(stack, "t")) {
      Pipeline peer = mesh.add(1, engine.newPublisher().run(table));
      mesh.add(2, engine.newPublisher().run(table));
      Replica site = pipeline.replica(subscriber).set("writeBack", "Queued").save();
      mesh.connect();
      site.awaitReady();

      mesh.node(1).run("INSERT INTO t VALUES (1, 'a'), (7, repeat('x', 34000000))");
      subscriber.run("INSERT INTO notes VALUES (1, 'a'), (7, repeat('x', 34000000))");
      for (ResourceView stopped :
          List.of(peer.awaitReason("RowTooLarge"), site.awaitReason("RowTooLarge"))) {
        assertThat(stopped.message())
            .contains("(id = 7)", "change or delete the row")
            .doesNotContain("skip");
      }
      mesh.node(1).run("UPDATE t SET body = 'b' WHERE id = 7");
      subscriber.run("UPDATE notes SET body = 'b' WHERE id = 7");

      mesh.awaitRows("SELECT id, body FROM t", "1,a", "7,b");
      awaitAtPublisher("SELECT id, body FROM notes", "1,a", "7,b");
      assertThat(peer.annotate("skip", "public.t#7").awaitReason("InvalidSpec").message())
          .contains("broadsheet.dev/skip");
    }
  }

  @Test
  void subscribersOwnLargeRowFailsAValidationAndStopsNothing() {
    Replica replica = pipeline.subscribe(subscriber);
    subscriber.run("INSERT INTO docs VALUES (7, 'own', repeat('x', 34000000))");

    assertThat(replica.check("validate", "1").path("message").asText())
        .contains("public.docs cannot be compared", "body", "larger than the limit");
    subscriber.run("DELETE FROM docs");

    assertThat(replica.check("validate", "2").path("result").asText()).isEqualTo("Match");
  }

  @Test
  void valueLargerThanTheHeapIsSteppedOver() {
    publisher.run(
        "ALTER TABLE docs ADD scan bytea",
        "INSERT INTO docs (id, scan) VALUES (1, repeat('x', 150000000)::bytea)");
    Replica replica = pipeline.annotate("skip", "public.docs#1").subscribe(subscriber);

    publisher.run(
        "INSERT INTO docs (id, scan) SELECT 2, scan FROM docs UNION ALL SELECT 3, 'small'");
    assertThat(pipeline.awaitReason("RowTooLarge").message()).contains("scan", "public.docs#");
    pipeline.annotate("skip", "public.docs#1,public.docs#2");

    replica.awaitRows("SELECT id FROM docs", "3");
  }

  @Test
  void rowWithoutAKeyIsSkippedByTheNameThatTheStatusGives() {
    publisher.run("ALTER TABLE docs DROP CONSTRAINT docs_pkey, REPLICA IDENTITY FULL");
    Replica replica = pipeline.subscribe(subscriber);
    writeTransactionWithALargeRow();

    String message = pipeline.awaitReason("RowTooLarge").message();
    pipeline.annotate("skip", message.split("\"", -1)[1]);

    replica.awaitRows("SELECT id FROM docs", "1", "9");
    publisher.run("UPDATE docs SET body = 'short' WHERE id = 7");
    replica.awaitSame();
  }
}
