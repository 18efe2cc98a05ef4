package dev.broadsheet.system.benchmark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.TestEngine;
import dev.broadsheet.system.postgres.Postgres;
import dev.broadsheet.system.postgres.PostgresServer;
import dev.broadsheet.system.sqlserver.SqlServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The servers that the benchmarks share, and their report. The method is in
 * docs/internals/performance.md.
 */
final class Bench {
  static final boolean ON_POSTGRES = System.getProperty("sqlserver.url") == null;
  static final TestEngine ENGINE = ON_POSTGRES ? Postgres.ENGINE : SqlServer.CDC;
  static final int ROUNDS = Integer.getInteger("benchmark.rounds", 3);

  /** A multiple of the usual sizes. */
  static final double SIZE = Double.parseDouble(System.getProperty("benchmark.size", "1"));

  private static final class Servers {
    // The launcher would otherwise wait up to five seconds to start a subscription.
    static final Map<String, String> SETTINGS =
        Map.of(
            "fsync",
            "on",
            "shared_buffers",
            "1GB",
            "max_wal_size",
            "8GB",
            "wal_retrieve_retry_interval",
            "50ms",
            "max_wal_senders",
            "120",
            "max_replication_slots",
            "120",
            "logical_decoding_work_mem",
            "64MB",
            "max_locks_per_transaction",
            "256",
            "max_connections",
            "400");
    static final PostgresServer PUBLISHER = Scratch.keep(() -> new PostgresServer(SETTINGS));
    static final PostgresServer SUBSCRIBER = Scratch.keep(() -> new PostgresServer(SETTINGS));
  }

  private Bench() {}

  static Database newPublisher() {
    return ON_POSTGRES ? Servers.PUBLISHER.newDatabase() : ENGINE.newPublisher();
  }

  static Database newSubscriber() {
    return ON_POSTGRES ? Servers.SUBSCRIBER.newDatabase() : ENGINE.newSubscriber();
  }

  /** Whether a peer is to run. */
  static boolean wants(String peer) {
    return ON_POSTGRES && System.getProperty("benchmark.peers", peer).contains(peer);
  }

  /** Does the housekeeping that would otherwise fall into somebody's time. */
  static void tidy(Database database) {
    if (ON_POSTGRES) {
      database.run("VACUUM ANALYZE", "CHECKPOINT");
    }
  }

  /** Frees the disk. */
  static void drop(Database database) {
    if (ON_POSTGRES) {
      PostgresServer server =
          Servers.PUBLISHER.database("postgres").port() == database.port()
              ? Servers.PUBLISHER
              : Servers.SUBSCRIBER;
      Await.until(
          () ->
              server
                  .database("postgres")
                  .run("DROP DATABASE " + database.secret().get("database") + " WITH (FORCE)"));
    }
  }

  /**
   * Waits until each running peer's slot has let go of the log so far. A peer that is stopped
   * sooner decodes this backlog again when it starts on the next. Writing spares the wait for a
   * heartbeat.
   */
  static void settle(Database publisher) {
    if (ON_POSTGRES) {
      String end = publisher.rows("SELECT pg_current_wal_lsn()").get(0);
      Await.until(
          () -> {
            publisher.run(
                "SELECT pg_log_standby_snapshot()",
                "INSERT INTO beat SELECT least(min(id), 0) - 1 FROM beat");
            assertThat(
                    publisher.rows(
                        "SELECT slot_name FROM pg_replication_slots WHERE active AND plugin IS NOT NULL AND restart_lsn < '"
                            + end
                            + "'"))
                .isEmpty();
          });
    }
  }

  /** Whether -Dbenchmark.work leaves a work in. */
  static boolean runs(Object work) {
    return work.toString().matches(".*(" + System.getProperty("benchmark.work", "") + ").*");
  }

  static void assertSame(Database publisher, Database subscriber, List<String> tables) {
    String value = ON_POSTGRES ? "hashtextextended(t::text, 0)" : "CAST(amount AS bigint)";
    String digests =
        tables.stream()
            .map(table -> "SELECT '%s', count(*), sum(%s) FROM %1$s t".formatted(table, value))
            .collect(joining(" UNION ALL "));
    assertThat(subscriber.rows(digests))
        .containsExactlyInAnyOrderElementsOf(publisher.rows(digests));
  }

  /** The database servers' processes, by side. */
  static Map<String, ProcessHandle> servers() {
    return ON_POSTGRES
        ? Map.of(
            "publisher", Servers.PUBLISHER.process(), "subscriber", Servers.SUBSCRIBER.process())
        : Map.of();
  }

  static void line(String format, Object... arguments) {
    String text = String.format(Locale.ROOT, format, arguments) + "\n";
    System.out.print(text);
    try {
      Files.writeString(
          Path.of("target", "benchmark.txt"),
          text,
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
