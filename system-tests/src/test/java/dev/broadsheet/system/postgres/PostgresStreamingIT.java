package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Transactions that the publisher sends while they are in progress. The tests' servers do so from a
 * few hundred rows on.
 */
class PostgresStreamingIT extends Contract {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text)";

  /** Its open transactions would keep other tests' slots from being created. */
  private static final PostgresServer SERVER = Scratch.keep(() -> new PostgresServer(Map.of()));

  PostgresStreamingIT() {
    super(Postgres.ENGINE.publishingOn(SERVER));
  }

  @Test
  void onlyWhatCommitsArrivesAndNoTransactionWaitsForAnOpenOne() throws SQLException {
    publisher.run(TABLE);
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    try (Connection kept = publisher.connect();
        Connection lost = publisher.connect()) {
      Database.run(kept, "BEGIN", rows(1), "SAVEPOINT a", rows(2));
      Database.run(lost, "BEGIN", rows(3));
      Database.run(kept, "SELECT pg_logical_emit_message(true, 'other', 'x')", "SAVEPOINT b");
      Database.run(kept, rows(4), "RELEASE b");
      passes(replica, -1);
      assertThat(streamed(publisher)).isPositive();
      Database.run(kept, "ROLLBACK TO a", rows(5), "SAVEPOINT c", rows(6), "RELEASE c");
      Database.run(lost, "ROLLBACK");
      Database.run(kept, "UPDATE t SET v = 'last' WHERE id % 7 = 0", "COMMIT");
    }
    replica.awaitSame();
  }

  @Test
  void columnsOfASavepointThatIsRolledBackReachNoOtherRow() throws SQLException {
    publisher.run(TABLE, "CREATE TABLE other (id int PRIMARY KEY)");
    Replica replica = pipeline.tables("t", "other").subscribe(subscriber);
    try (Connection open = publisher.connect()) {
      Database.run(open, "BEGIN", "SAVEPOINT a", "ALTER TABLE t ADD n int DEFAULT 1", rows(1));
      publisher.run("INSERT INTO other VALUES (1)");
      replica.awaitRows("SELECT id FROM other", "1");
      Database.run(open, "ROLLBACK TO a", "INSERT INTO other VALUES (2)");
      passes(replica, -1);
      Database.run(open, "COMMIT");
    }
    publisher.run("INSERT INTO t VALUES (-2, 'after')");
    replica.awaitSame();
  }

  /** The publisher reads the open transaction again, and spills it before it may send it. */
  @Test
  void savepointThatIsRolledBackAfterARestartLeavesNoRows() throws SQLException {
    publisher.run(TABLE);
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    try (Connection open = publisher.connect()) {
      Database.run(open, "BEGIN", rows(1), "SAVEPOINT a", rows(2), rows(3), rows(4));
      passes(replica, -1);
      String end = publisher.rows("SELECT pg_current_wal_lsn()").get(0);
      Await.until(
          () -> {
            publisher.run("UPDATE t SET v = v WHERE id = -1");
            assertThat(slot(publisher, "confirmed_flush_lsn >= '" + end + "'")).isEqualTo("t");
          });
      pipeline.whileCutOff(() -> {});
      Database.run(open, "INSERT INTO t VALUES (0, 'lost')");
      passes(replica, -2);
      Database.run(open, "ROLLBACK TO a", rows(5), "COMMIT");
    }
    replica.awaitSame();
  }

  @Test
  @Tag("thorough")
  void transactionThatCannotBeSpooledWaitsInThePublisher() throws Exception {
    publisher.run(TABLE);
    Path log = Scratch.folder().resolve("log");
    try (Stack own = new Stack(log, null, Map.of())) {
      Replica replica = new Pipeline(own, publisher).tables("t").subscribe(subscriber);
      Path scratch = own.resources().resolveSibling("data").resolve("scratch");
      Files.move(scratch, scratch.resolveSibling("gone"));
      publisher.run(rows(1));
      replica.awaitSame();
      assertThat(log).content().contains("which the publisher will now hold");
    }
  }

  /** Waits until capture has read all that the open transactions have written. */
  private void passes(Replica replica, int id) {
    publisher.run("INSERT INTO t VALUES (" + id + ", 'small')");
    replica.awaitRows("SELECT count(*) FROM t WHERE id >= " + id, Integer.toString(-id));
  }

  private static long streamed(Database publisher) {
    return Long.parseLong(slot(publisher, "stream_txns"));
  }

  private static String slot(Database publisher, String value) {
    return publisher
        .rows(
            "SELECT "
                + value
                + " FROM pg_replication_slots JOIN pg_stat_replication_slots USING (slot_name)"
                + " WHERE database = current_database() AND NOT temporary")
        .get(0);
  }

  private static String rows(int lot) {
    return "INSERT INTO t SELECT %d * 10000 + n, md5(n::text) FROM generate_series(1, 3000) n"
        .formatted(lot);
  }
}
