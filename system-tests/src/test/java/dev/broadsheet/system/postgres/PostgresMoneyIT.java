package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Mesh;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Money arrives as the amount that applications see, wherever lc_monetary puts its point. */
class PostgresMoneyIT {
  private static final String YEN = "ja_JP.UTF-8";
  private static final String DINAR = "ar_KW.UTF-8";
  private static final String AMOUNTS = "SELECT id, trim_scale(amount::numeric) FROM price";

  private static PostgresServer server;

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    server = Scratch.keep(() -> new PostgresServer(Map.of()));
    server.addLocales(YEN, DINAR);
  }

  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void amountsArriveInEveryTypeThatHoldsThem(Postgres engine) throws IOException {
    Database publisher =
        engine
            .capturing(database(YEN))
            .run(
                "CREATE DOMAIN fee AS money",
                "CREATE TYPE item AS (label text, cost money, parts money[])",
                "CREATE TYPE band AS RANGE (subtype = money)",
                "CREATE TABLE price (amount money PRIMARY KEY, id int, fee fee, lines item[], band band, bands band_multirange)");
    String insert =
        "INSERT INTO price SELECT m, n, m, ARRAY[ROW('a, \"$1.00\"', m, ARRAY[m, NULL])::item, NULL], band(m, NULL), band_multirange(band(NULL, m), band(m + 5::money, NULL))"
            + " FROM (SELECT n, (n * 150000 - 298500)::money AS m FROM generate_series(%d, %d) n) amounts";
    String all =
        "SELECT id, lines[1].label, ARRAY(SELECT trim_scale(m::numeric) FROM unnest(ARRAY[amount, fee, lines[1].cost, lines[1].parts[1], lower(band), lower(bands - band_multirange(band(NULL, amount)))]) m) FROM price";
    publisher.run(insert.formatted(1, 2));
    try (Pipeline pipeline = new Pipeline(publisher).tables("price")) {
      List<Replica> replicas =
          Stream.of("C", YEN, DINAR).map(it -> pipeline.replica(database(it))).toList();
      pipeline.save();
      replicas.forEach(it -> it.awaitReady().awaitRows(AMOUNTS, "1,-148500", "2,1500"));

      publisher.run(
          insert.formatted(3, 4),
          "UPDATE price SET fee = 7 WHERE id = 2",
          "DELETE FROM price WHERE id = 1",
          "ALTER TABLE price ADD tip money DEFAULT '30'");

      for (Replica replica : replicas) {
        replica.awaitRows(all, publisher.rows(all).toArray(String[]::new));
        replica.awaitRows("SELECT DISTINCT trim_scale(tip::numeric) FROM price", "30").awaitReady();
        assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
      }
    }
  }

  @Test
  void peersWithOtherCurrenciesAgreeOnAmounts() throws IOException {
    String table = "CREATE TABLE price (amount money PRIMARY KEY, id int)";
    try (Mesh mesh = new Mesh(Stack.get(), "price")) {
      mesh.add(1, database(YEN).run(table));
      mesh.add(2, database("C").run(table));
      mesh.connect().node(1).run("INSERT INTO price VALUES (1500, 1), (1501, 2)");
      mesh.awaitRows(AMOUNTS, "1,1500", "2,1501");

      mesh.node(2)
          .run(
              "UPDATE price SET id = 3 WHERE id = 1",
              "DELETE FROM price WHERE id = 2",
              "INSERT INTO price VALUES (7, 4)");

      mesh.awaitRows(AMOUNTS, "3,1500", "4,7");
    }
  }

  @Test
  void amountThatTheSubscriberWouldRoundStopsIt() throws IOException {
    Database publisher =
        database(DINAR).run("CREATE TABLE price (id int PRIMARY KEY, amount money)");
    try (Pipeline pipeline = new Pipeline(publisher).tables("price")) {
      Replica replica = pipeline.subscribe(database("C"));

      publisher.run("INSERT INTO price VALUES (1, 1.25)", "INSERT INTO price VALUES (2, 1.255)");

      assertThat(replica.awaitReason("ValueNotCarried").message())
          .contains("amount", "public.price", "lc_monetary");
      replica.awaitRows(AMOUNTS, "1,1.25");
    }
  }

  /** An upgrade from a release that sent the stored number looks the same to a subscriber. */
  @Test
  void tableIsMendedWhenItsAmountsComeToMeanOthers() throws IOException {
    Database publisher =
        database("C")
            .run(
                "CREATE TABLE price (id int PRIMARY KEY, amount money)",
                "INSERT INTO price VALUES (1, 15)");
    try (Pipeline pipeline = new Pipeline(publisher).tables("price")) {
      Replica replica = pipeline.subscribe(database("C")).awaitRows(AMOUNTS, "1,15");

      pipeline.whileCutOff(() -> setLocale(publisher, YEN));

      replica.awaitRows(AMOUNTS, "1,1500");
    }
  }

  private static Database database(String locale) {
    return setLocale(server.newDatabase(), locale);
  }

  private static Database setLocale(Database database, String locale) {
    return database.run(
        "ALTER DATABASE "
            + database.secret().get("database")
            + " SET lc_monetary = '"
            + locale
            + "'");
  }
}
