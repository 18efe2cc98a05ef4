package dev.broadsheet.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Relay;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.postgres.Postgres;
import dev.broadsheet.system.sqlserver.SqlServer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/**
 * Apply beside plain JDBC batches, on one T-SQL server. The method is in
 * docs/internals/performance.md.
 */
class SqlServerApplyBenchmark {
  private static final int ROUNDS = Integer.getInteger("benchmark.rounds", 3);
  private static final int ROWS = Integer.getInteger("benchmark.rows", 400_000);
  private static final int BATCH = 1000;

  /**
   * The same change to every row: on the publisher for a range of ids, and as a batch's statement.
   */
  private record Work(String name, String logged, String batched, IntFunction<Object[]> values) {}

  private static final List<Work> WORKS =
      List.of(
          new Work(
              "Inserts",
              "INSERT INTO item SELECT n, n % 1000, 'item ' || n, n / 100.0 FROM generate_series(low, high) n",
              "INSERT INTO item VALUES (?, ?, ?, ?)",
              n -> new Object[] {n, n % 1000, "item " + n, BigDecimal.valueOf(n, 2)}),
          new Work(
              "Updates",
              "UPDATE item SET qty = 7, name = 'sold ' || id, price = id WHERE id BETWEEN low AND high",
              "UPDATE item SET qty = ?, name = ?, price = ? WHERE id = ?",
              n -> new Object[] {7, "sold " + n, BigDecimal.valueOf(100L * n, 2), n}),
          new Work(
              "Deletes",
              "DELETE FROM item WHERE id BETWEEN low AND high",
              "DELETE FROM item WHERE id = ?",
              n -> new Object[] {n}));

  private Database publisher;
  private Replica replica;
  private long commands;

  @Test
  void fastPathBesideBatches() throws Exception {
    Database ours = SqlServer.CDC.newSubscriber();
    Database theirs =
        SqlServer.CDC
            .newSubscriber()
            .run(
                "CREATE TABLE item (id int PRIMARY KEY, qty int, name nvarchar(60), price decimal(12, 2))");
    publisher =
        Postgres.ENGINE
            .newPublisher()
            .run(
                "CREATE TABLE item (id int PRIMARY KEY, qty int, name varchar(30), price numeric(12, 2))");
    Map<Work, Rates> applied = new HashMap<>();
    Map<Work, Rates> batched = new HashMap<>();
    String digest = "SELECT count(*), sum(qty), sum(price), min(name), max(name) FROM item";
    try (Pipeline pipeline = new Pipeline(publisher).tables("item")) {
      replica = pipeline.subscribe(ours);
      for (int round = 0; round < ROUNDS; round++) {
        for (Work work : WORKS) {
          storeBacklog(work);
          int before = firstCommit();
          applied
              .computeIfAbsent(work, unused -> new Rates())
              .time(ROWS - before, () -> awaitCommands(commands));
          try (Connection connection = theirs.connect()) {
            connection.setAutoCommit(false);
            batch(connection, work, 1, BATCH);
            batched
                .computeIfAbsent(work, unused -> new Rates())
                .time(ROWS - BATCH, () -> batch(connection, work, BATCH + 1, ROWS));
          }
          assertThat(ours.rows(digest)).isEqualTo(theirs.rows(digest));
        }
      }
      countRoundTrips(ours);
    }
    for (Work work : WORKS) {
      Bench.line("%s on the T-SQL server, in rows a second:", work.name());
      Rates.compare(
          List.of(
              Map.entry(Ours.NAME, applied.get(work)),
              Map.entry("JDBC batches", batched.get(work))));
    }
  }

  /** In a round of its own, since the relay takes time. */
  private void countRoundTrips(Database subscriber) throws Exception {
    try (Relay relay = new Relay(subscriber)) {
      replica.through(subscriber.with("port", relay.port())).save();
      for (Work work : WORKS) {
        storeBacklog(work);
        int before = firstCommit();
        relay.takeTraffic();
        awaitCommands(commands);
        Bench.line("%s: %s", work.name(), relay.takeTraffic().perThousand(ROWS - before));
      }
      replica.through(subscriber).save();
    }
  }

  /** Commits the work in transactions of a batch's size, and waits until Kafka has it all. */
  private void storeBacklog(Work work) {
    Await.until(
        () ->
            assertThat(replica.status().status("deliveredCommands").asLong()).isEqualTo(commands));
    replica.pause();
    publisher.run(
        "DO $$ DECLARE high int; BEGIN FOR low IN 1..%d BY %d LOOP high := low + %2$d - 1; %s; COMMIT; END LOOP; END $$"
            .formatted(ROWS, BATCH, work.logged()));
    Await.until(
        () ->
            assertThat(replica.status().status("undistributedCommands").asLong()).isEqualTo(ROWS));
  }

  /** Resumes, and returns how many rows the first commit held, which has paid for connecting. */
  private int firstCommit() throws Exception {
    long before = commands;
    commands += ROWS;
    replica.resume();
    return (int) (awaitCommands(before + 1) - before);
  }

  private long awaitCommands(long least) throws Exception {
    try (Connection connection = replica.database().connect()) {
      for (long began = System.nanoTime(); ; Thread.sleep(20)) {
        long reached =
            Long.parseLong(
                Database.rows(connection, "SELECT command FROM broadsheet.position").get(0));
        if (reached >= least) {
          return reached;
        }
        assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(Duration.ofMinutes(10));
      }
    }
  }

  private static void batch(Connection connection, Work work, int first, int last)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(work.batched())) {
      for (int n = first; n <= last; n++) {
        Object[] values = work.values().apply(n);
        for (int i = 0; i < values.length; i++) {
          statement.setObject(i + 1, values[i]);
        }
        statement.addBatch();
        if (n % BATCH == 0) {
          statement.executeBatch();
          connection.commit();
        }
      }
    }
  }
}
