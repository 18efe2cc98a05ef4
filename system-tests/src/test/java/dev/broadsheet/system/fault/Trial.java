package dev.broadsheet.system.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.postgres.Postgres;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * One publication under a load of bank transfers, with a reader that audits the subscriber. Now and
 * then a transfer also rewrites a table that is too large for one frame.
 */
final class Trial implements Victim, AutoCloseable {
  private static final String LAST = "SELECT coalesce(max(n), 0) FROM ledger";
  private static final String FIXED_WRITER = "SELECT DISTINCT xmin::text FROM fixed";

  private final Database publisher;
  private final Database subscriber;
  private final Pipeline pipeline;
  private final Replica replica;
  private final Loop transfers;
  private final String commands;
  private Loop auditor;
  private final List<String> fixedWriter;
  private int edits;
  private final List<String> tables =
      new ArrayList<>(List.of("bal", "ledger", "fixed", "wide", "slow", "side"));

  /** With a slow snapshot, it stays initialising until it is finished. */
  Trial(Ground ground, boolean slowSnapshot) {
    publisher = ground.publishers.newDatabase();
    subscriber = ground.subscribers.newDatabase();
    Bank.createTables(publisher);
    publisher.run(
        "CREATE INDEX ON ledger (n)",
        "CREATE TABLE fixed (id int PRIMARY KEY)",
        "INSERT INTO fixed VALUES (1)",
        "CREATE TABLE wide (id int PRIMARY KEY, n int, pad text)",
        "INSERT INTO wide SELECT id, 0, repeat(md5(id::text), 56) FROM generate_series(1, 400) id",
        "CREATE TABLE side (id int PRIMARY KEY, n int)",
        "INSERT INTO side SELECT id, 0 FROM generate_series(1, 20) id",
        "CREATE TABLE slow (n int)",
        "ALTER TABLE slow REPLICA IDENTITY FULL",
        "INSERT INTO slow SELECT generate_series(1, 300000)");
    pipeline =
        new Pipeline(ground.stack, publisher.with("port", ground.toPublisher.port()))
            .tables(tables.toArray(String[]::new))
            .set("snapshot", slowSnapshot ? Map.of("maxRowsPerSecond", 500) : null);
    transfers =
        Loop.lasting(
            publisher,
            (connection, round) -> {
              int n = Integer.parseInt(Database.rows(connection, LAST).get(0)) + 1;
              Database.run(connection, Bank.transfer(n));
              Database.run(connection, "UPDATE side SET n = n + 1 WHERE id = " + (1 + n % 20));
              if (n % 50 == 0) {
                Database.run(connection, "UPDATE wide SET n = " + n);
              }
            });
    replica = pipeline.replica(subscriber.with("port", ground.toSubscriber.port())).save();
    if (slowSnapshot) {
      Await.until(() -> assertThat(replica.status().message()).contains("5 of 6 tables"));
      // The status also counts rows that have yet to be committed.
      replica.awaitRows("SELECT id FROM fixed", "1");
    } else {
      startAudit();
    }
    fixedWriter = subscriber.rows(FIXED_WRITER);
    commands = pipeline.topic("commands");
  }

  private void startAudit() {
    replica.awaitReady();
    Loop.Round bank = Bank.audit();
    auditor =
        Loop.lasting(
            subscriber,
            (connection, round) -> {
              bank.run(connection, round);
              assertThat(
                      Database.rows(
                          connection, "SELECT DISTINCT n - (" + LAST + ") / 50 * 50 FROM wide"))
                  .as("the large transactions")
                  .containsExactly("0");
            });
  }

  @Override
  public boolean isInitializing() {
    return auditor == null;
  }

  @Override
  public void edit() {
    pipeline.set("snapshot", Map.of("maxRowsPerSecond", 500 + ++edits)).save();
  }

  /** The work is on a table that the reader leaves alone. */
  @Override
  public Map<String, Supplier<Runnable>> upkeep() {
    return new TreeMap<>(
        Map.of(
            "adding a column",
                () -> {
                  publisher.run("ALTER TABLE side ADD c" + ++edits + " float8 DEFAULT random()");
                  return this::awaitMatch;
                },
            "adding an article",
                () -> {
                  publisher.run(
                      "CREATE TABLE added AS SELECT generate_series(1, 5000) AS id",
                      "ALTER TABLE added ADD PRIMARY KEY (id)");
                  tables.add("added");
                  pipeline.tables(tables.toArray(String[]::new)).save();
                  return () -> replica.awaitRows("SELECT count(*) FROM added", "5000");
                },
            "reinitializing",
                () -> {
                  subscriber.run("INSERT INTO side (id) VALUES (0)");
                  replica.annotate("reinitialize", "public.side@" + ++edits);
                  return this::awaitMatch;
                },
            "a validation",
                () -> {
                  String request = "public.bal@" + ++edits;
                  replica.annotate("validate", request);
                  return () ->
                      assertThat(replica.awaitOutcome(request).path("result").asText())
                          .isEqualTo("Match");
                },
            "a repair",
                () -> {
                  subscriber.run("DELETE FROM side WHERE id = 7");
                  replica.annotate("repair", "public.side@" + ++edits);
                  return this::awaitMatch;
                }));
  }

  private void awaitMatch() {
    JsonNode outcome = replica.check("validate", "public.side@" + ++edits);
    assertThat(outcome.path("result").asText()).as(outcome.toString()).isEqualTo("Match");
  }

  @Override
  public void awaitProgress() throws Exception {
    String query =
        isInitializing() ? "SELECT coalesce(max(xmin::text::bigint), 0) FROM slow" : LAST;
    long before = (isInitializing() ? subscriber : publisher).number(query);
    long stored = pipeline.kafka().end(commands);
    Await.until(
        () -> {
          transfers.check();
          if (auditor != null) {
            auditor.check();
          }
          if (subscriber.number(query) <= before || pipeline.kafka().end(commands) <= stored) {
            fail("No progress: " + pipeline.status().message() + " " + replica.status().message());
          }
        });
  }

  /** Lets the snapshot end, stops the load, and compares the databases. */
  void finish() throws Exception {
    if (isInitializing()) {
      pipeline.set("snapshot", null).save();
      startAudit();
    }
    awaitProgress();
    auditor.awaitMore(1);
    transfers.close();
    replica.awaitSame();
    auditor.close();
    assertThat(subscriber.rows(FIXED_WRITER))
        .as("a finished table is not copied again")
        .hasSize(1)
        .isEqualTo(fixedWriter);
    pipeline.close();
    Await.until(() -> assertThat(Postgres.ENGINE.footprint(publisher)).isEmpty());
    Await.until(() -> assertThat(pipeline.stack().api().publications()).isEmpty());
  }

  @Override
  public void close() throws Exception {
    try (transfers) {
      if (auditor != null) {
        auditor.close();
      }
    }
  }
}
