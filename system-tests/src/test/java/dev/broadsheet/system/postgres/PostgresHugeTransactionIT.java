package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Scenario 11, with 256 MB heaps and the broker's default limits. */
@Isolated
@Tag("thorough")
class PostgresHugeTransactionIT extends Contract {
  PostgresHugeTransactionIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void fiveMillionRowsAndATwentyMegabyteValueArriveTogether() throws Exception {
    publisher.run("CREATE TABLE big (id int PRIMARY KEY, payload text)");
    pipeline.tables("big").subscribe(subscriber);
    // The first row and the last, which an index finds without reading the rest.
    String ends = "SELECT count(*) FROM big WHERE id IN (1, 5000000)";

    try (Loop reader =
        Loop.lasting(
            subscriber,
            (connection, round) ->
                assertThat(Database.rows(connection, ends).get(0)).isIn("0", "2"))) {
      publisher.run(
          "INSERT INTO big SELECT n, CASE n WHEN 2500000 THEN (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 655360) i) ELSE n::text END FROM generate_series(1, 5000000) n");
      Await.until(Duration.ofMinutes(10), () -> assertThat(subscriber.number(ends)).isEqualTo(2));
      reader.awaitMore(1);
    }

    String digest =
        "SELECT count(*), max(length(payload)), sum(hashtextextended(id || payload, 0)) FROM big";
    assertThat(subscriber.rows(digest))
        .isEqualTo(publisher.rows(digest))
        .first()
        .asString()
        .startsWith("5000000,20971520,");
  }
}
