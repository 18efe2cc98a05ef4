package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import java.sql.Connection;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Heartbeats on a server where nothing else writes. */
class PostgresHeartbeatIT extends Contract {
  PostgresHeartbeatIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void logThatIsFlushedToTheMiddleOfARecordIsPassed() throws Exception {
    Database quiet =
        Scratch.keep(() -> new PostgresServer(Map.of("autovacuum", "off")))
            .newDatabase()
            .run("CREATE TABLE t (id int PRIMARY KEY)");
    pipeline.through(quiet).tables("t").subscribe(subscriber);
    // Its note of the running transactions would have the rest flushed.
    ProcessHandle backgroundWriter =
        ProcessHandle.of(
                quiet.number(
                    "SELECT pid FROM pg_stat_activity WHERE backend_type = 'background writer'"))
            .orElseThrow();
    Stack.signal("STOP", backgroundWriter);
    try (Connection open = quiet.connect()) {
      open.setAutoCommit(false);
      String write = "SELECT pg_logical_emit_message(true, 'pages', repeat('x', 20000))";
      String end = Database.rows(open, write).get(0);

      Await.until(
          () ->
              assertThat(
                      quiet.rows(
                          "SELECT confirmed_flush_lsn >= '" + end + "' FROM pg_replication_slots"))
                  .containsExactly("t"));
    } finally {
      Stack.signal("CONT", backgroundWriter);
    }
  }
}
