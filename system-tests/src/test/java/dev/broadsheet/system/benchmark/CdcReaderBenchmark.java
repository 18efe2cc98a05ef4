package dev.broadsheet.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Relay;
import dev.broadsheet.system.sqlserver.SqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Capture from a change table into Kafka, beside a plain query of that table. */
class CdcReaderBenchmark {
  private static final int ROWS = Integer.getInteger("benchmark.rows", 400_000);
  private static final int BATCH = 1000;

  @Test
  void besideAPlainQuery() throws Exception {
    Database publisher =
        SqlServer.CDC
            .newPublisher()
            .run(
                "CREATE TABLE item (id int PRIMARY KEY, qty int, name nvarchar(60), price decimal(12, 2))");
    Rates ours = new Rates();
    Rates plain = new Rates();
    try (Relay relay = new Relay(publisher);
        Pipeline pipeline = new Pipeline(publisher).tables("item")) {
      Database relayed = publisher.with("port", relay.port());
      pipeline.through(relayed).save().awaitReady();
      String changes =
          "cdc."
              + publisher
                  .rows(
                      "SELECT capture_instance FROM cdc.change_tables WHERE source_object_id = OBJECT_ID('item')")
                  .get(0)
              + "_CT";
      for (int round = 0; round < Bench.ROUNDS; round++) {
        int first = round * ROWS;
        pipeline.whileCutOff(() -> insert(publisher, first));
        long left = first + ROWS - awaitRows(pipeline, first + 1);
        relay.takeTraffic();
        ours.time((int) left, () -> awaitRows(pipeline, first + ROWS));
        Bench.line("    %s", relay.takeTraffic().perThousand(left));
        try (Connection connection = relayed.connect()) {
          String query =
              "SELECT * FROM " + changes + " WHERE id > %d ORDER BY __$start_lsn, __$seqval";
          Database.rows(connection, query.formatted(first + ROWS));
          plain.time(
              ROWS, () -> assertThat(read(connection, query.formatted(first))).isEqualTo(ROWS));
        }
      }
      pipeline.through(publisher).save();
    }
    Bench.line("Reading a change table, in rows a second:");
    Rates.compare(List.of(Map.entry(Ours.NAME, ours), Map.entry("a plain query", plain)));
  }

  private static void insert(Database publisher, int first) {
    publisher.run(
        IntStream.range(0, ROWS / BATCH)
            .mapToObj(
                i ->
                    "INSERT INTO item SELECT n + %d, n, CONCAT('item ', n), n / 100.0 FROM %s"
                        .formatted(first + i * BATCH, SqlServer.CDC.series(BATCH)))
            .toArray(String[]::new));
  }

  private static long awaitRows(Pipeline pipeline, long least) {
    Await.until(
        Duration.ofMinutes(10),
        () -> assertThat(pipeline.sent(Agent.CAPTURE, "rows")).isGreaterThanOrEqualTo(least));
    return pipeline.sent(Agent.CAPTURE, "rows");
  }

  private static int read(Connection connection, String query) throws SQLException {
    int count = 0;
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      for (int columns = rows.getMetaData().getColumnCount(); rows.next(); count++) {
        for (int i = 1; i <= columns; i++) {
          rows.getObject(i);
        }
      }
    }
    return count;
  }
}
