package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The Chinook sample database (lerocha/chinook-database, MIT), from the shared folder. */
class ChinookIT extends Contract {
  private static final String[] TABLES = {
    "album",
    "artist",
    "customer",
    "employee",
    "genre",
    "invoice",
    "invoice_line",
    "media_type",
    "playlist",
    "playlist_track",
    "track"
  };

  ChinookIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void replicatesRowForRowAsAStreamAndAsASnapshot() throws IOException {
    String script = script();
    int inserts = script.indexOf("INSERT INTO");
    publisher.run(script.substring(script.indexOf("CREATE TABLE"), inserts));
    Replica replica = pipeline.wholeSchema(TABLES).subscribe(subscriber);

    publisher.run(script.substring(inserts).split("(?m)^(?=INSERT INTO)"));

    String indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1";
    for (Database copy : awaitSameBothWays(replica)) {
      assertThat(rows(copy)).isEqualTo(15_607);
      assertThat(copy.rows(indexes)).isEqualTo(publisher.rows(indexes));
    }
  }

  @Test
  void twoPublishersEachFeedHalfOfEveryTable() throws IOException {
    String script = script();
    Database second = engine.newPublisher();
    List.of(publisher, second)
        .forEach(it -> it.run(script.substring(script.indexOf("CREATE TABLE"))));
    try (Pipeline odd = new Pipeline(stack, second)) {
      Replica evenRows = half(pipeline, 0).replica(subscriber).save();
      Replica oddRows = half(odd, 1).replica(subscriber).save().awaitReady();
      evenRows.awaitReady().awaitSame();

      List.of(publisher, second)
          .forEach(
              it ->
                  it.run(
                      "UPDATE track SET unit_price = 2",
                      "DELETE FROM invoice_line WHERE invoice_id < 50"));
      oddRows.awaitSame().annotate("reinitialize", "1");

      long compared = 0;
      for (Replica each : List.of(evenRows, oddRows)) {
        JsonNode outcome = each.check("validate", "1");
        assertThat(outcome.path("result").asText()).isEqualTo("Match");
        compared += outcome.path("comparedRows").asLong();
      }
      assertThat(compared).isEqualTo(rows(publisher));
      evenRows.awaitSame();
    }
  }

  private static Pipeline half(Pipeline pipeline, int remainder) {
    for (String table : TABLES) {
      pipeline.also(
          table, Map.of("filter", table.replace("playlist_", "") + "_id % 2 = " + remainder));
    }
    return pipeline;
  }

  private static long rows(Database database) {
    return Arrays.stream(TABLES)
        .mapToLong(table -> database.number("SELECT count(*) FROM " + table))
        .sum();
  }

  private static String script() throws IOException {
    String shared = System.getProperty("broadsheet.shared");
    assumeTrue(shared != null, "needs -Dbroadsheet.shared=DIR");
    return Files.readString(Path.of(shared, "chinook", "Chinook_PostgreSql.sql"));
  }
}
