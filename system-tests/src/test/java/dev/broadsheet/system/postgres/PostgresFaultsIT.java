package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.contract.FaultsContract;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One test at a time, on services and a publisher that no other class uses. */
@Order(1)
class PostgresFaultsIT {
  private static Stack own;
  private static PostgresServer server;

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    own = new Stack(Path.of("target", "faults-contract.log"), null, Map.of());
    server = Scratch.keep(() -> new PostgresServer(Map.of()));
  }

  @AfterAll
  static void stop() throws IOException {
    own.close();
    server.close();
  }

  @Nested
  @Execution(ExecutionMode.SAME_THREAD)
  class Log extends FaultsContract {
    Log() {
      super(Postgres.ENGINE.publishingOn(server), own);
    }

    /**
     * The log leaves out a large value that an update does not touch. If the update takes the row
     * from an unread range to a finished one, the copy has not got it either.
     */
    @Tag("thorough")
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void resumedCopyHasTheLargeValuesThatUpdatesLeftAlone(boolean keysMove) throws Exception {
      int count = 6000;
      publisher.run(
          "CREATE TABLE t (id int PRIMARY KEY, n int, doc text)",
          "ALTER TABLE t ALTER doc SET STORAGE EXTERNAL",
          "INSERT INTO t SELECT n, 0, repeat(md5(n::text), 80) FROM generate_series(1, %d) n"
              .formatted(count),
          "ANALYZE t");
      pipeline.tables("t").set("snapshot", Map.of("maxRowsPerSecond", 200, "parallelism", 2));
      Replica replica = pipeline.replica(subscriber).save();
      awaitLoaded(200);

      publisher.run("UPDATE t SET n = 1 WHERE id % 7 = 0");
      if (keysMove) {
        publisher.run(
            "UPDATE t SET id = -id WHERE id > " + (count - 10),
            "UPDATE t SET id = id + %d WHERE id BETWEEN 1 AND 10".formatted(count));
      }
      stack.kill(Service.CAPTURE);
      awaitResumed(snapshotTopic(), 1);
      pipeline.set("snapshot", null).save();

      replica.awaitReady().awaitSame();
      if (!keysMove) {
        assertThat(replica.status().status("overwrittenRows").asInt())
            .as("it needed no repair")
            .isZero();
        assertThat(replica.tables().get(0).path("rowsCopied").asLong()).isEqualTo(count);
      }
    }
  }

  @Nested
  @Execution(ExecutionMode.SAME_THREAD)
  @Tag("thorough")
  class Trigger extends FaultsContract {
    Trigger() {
      super(Postgres.TRIGGER.publishingOn(server), own);
    }
  }

  @Nested
  @Execution(ExecutionMode.SAME_THREAD)
  @Tag("thorough")
  class Diff extends FaultsContract {
    Diff() {
      super(Postgres.DIFF.publishingOn(server), own);
    }
  }
}
