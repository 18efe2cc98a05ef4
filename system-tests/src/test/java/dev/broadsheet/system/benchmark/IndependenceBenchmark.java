package dev.broadsheet.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/**
 * How stale a busy table gets while a large one beside it is added, reloaded, repaired and
 * validated.
 */
class IndependenceBenchmark {
  private static final long BEAT_MILLIS = 20;
  private static final String NOW = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

  @Test
  void otherTablesStayCurrent() throws Exception {
    assumeTrue(Bench.ON_POSTGRES, "it reads both servers' clocks");
    Workload work = Workload.inserts(5 * Bench.SIZE);
    Database publisher =
        CopyBenchmark.filled(work)
            .run(
                "CREATE TABLE busy (id int PRIMARY KEY, at bigint)",
                "INSERT INTO busy VALUES (1, " + NOW + ")");
    Database subscriber = Bench.newSubscriber();
    Bench.tidy(publisher);
    try (Pipeline pipeline = new Pipeline(publisher).tables("busy");
        Loop writer =
            Loop.writer(
                publisher,
                (connection, round) -> {
                  Database.run(connection, "UPDATE busy SET at = " + NOW);
                  connection.commit();
                  Thread.sleep(BEAT_MILLIS);
                })) {
      Replica replica = pipeline.subscribe(subscriber);
      writer.awaitMore(200);
      Bench.line("Age of a busy table's newest row, while one of %,d rows is:", work.rows());
      measure(
          "added",
          replica,
          () -> pipeline.tables("busy", "item").save(),
          () -> has(subscriber, "to_regclass('item_pkey') IS NOT NULL"));
      subscriber.run("DELETE FROM item WHERE id = 1");
      measure(
          "reloaded",
          replica,
          () -> replica.annotate("reinitialize", "public.item@1"),
          () -> has(subscriber, "EXISTS (SELECT FROM item WHERE id = 1)"));
      subscriber.run("DELETE FROM item WHERE id % 100 = 0");
      measure(
          "repaired",
          replica,
          () -> replica.annotate("repair", "public.item@2"),
          () -> matches(replica, "public.item@2"));
      measure(
          "validated",
          replica,
          () -> replica.annotate("validate", "3"),
          () -> matches(replica, "3"));
      Bench.assertSame(publisher, subscriber, List.of("item"));
    }
  }

  private static void measure(String what, Replica replica, Runnable start, BooleanSupplier done)
      throws Exception {
    List<Long> ages = Collections.synchronizedList(new ArrayList<>());
    long began = System.nanoTime();
    try (Loop reader =
        Loop.reader(
            replica.database(),
            (connection, round) -> {
              ages.add(
                  Long.valueOf(
                      Database.rows(connection, "SELECT " + NOW + " - at FROM busy").get(0)));
              Thread.sleep(BEAT_MILLIS);
            })) {
      start.run();
      Await.until(
          Duration.ofMinutes(30),
          () -> assertThat(done.getAsBoolean() && replica.status().isReady()).isTrue());
      reader.awaitMore(1);
    }
    Collections.sort(ages);
    Bench.line(
        "    %s, in %.0f s: p50 %d ms, p99 %d ms, most %d ms",
        what,
        (System.nanoTime() - began) / 1e9,
        ages.get(ages.size() / 2),
        ages.get(ages.size() * 99 / 100),
        ages.get(ages.size() - 1));
  }

  private static boolean has(Database database, String condition) {
    return database.rows("SELECT 1 WHERE " + condition).size() == 1;
  }

  private static boolean matches(Replica replica, String request) {
    JsonNode validation = replica.status().status("validation");
    return validation.path("request").asText().equals(request)
        && validation.path("result").asText().equals("Match");
  }
}
