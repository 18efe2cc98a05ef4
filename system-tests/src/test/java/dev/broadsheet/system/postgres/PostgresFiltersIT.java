package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Replica;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Filters whose columns change under them, and subscribers that have their rows from the first
 * release.
 */
class PostgresFiltersIT extends Contract {
  private static final String IDS = "SELECT id FROM t";
  private static final String BOTH = IDS + " UNION ALL SELECT id + 10 FROM own";

  /** It selects eu and not Beta by code point, and the other way round where case is ignored. */
  private static final String FILTER = "code > 'a' AND code <> 'EU'";

  PostgresFiltersIT() {
    super(Postgres.ENGINE);
  }

  @BeforeEach
  void createTypes() {
    for (Database database : List.of(publisher, subscriber)) {
      engine.caseless(database.run("CREATE EXTENSION citext"));
    }
  }

  @Test
  void tableThatTheFirstReleaseFilteredByCodePointIsRepairedOnce() {
    create("t", "citext");
    Replica replica =
        pipeline
            .article("t", Map.of("filter", FILTER))
            .subscribe(subscriber)
            .awaitRows(IDS, "2", "3")
            .pause();
    // That release's capture period ends before the filter's meaning.
    subscriber.run(
        "UPDATE broadsheet.state SET value = regexp_replace(value, '(/[0-9a-f-]{36})[0-9a-f-]{36}', '\\1') WHERE name LIKE 'table/%'",
        "UPDATE t SET id = 1, code = 'eu' WHERE id = 2");
    replica.resume();
    pipeline.whileCutOff(() -> {});
    replica.awaitRows(IDS, "2", "3").awaitReady();

    subscriber.run("DELETE FROM t WHERE id = 3");
    pipeline.whileCutOff(() -> publisher.run("INSERT INTO t VALUES (4, 'Delta')"));
    replica.awaitRows(IDS, "2", "4").awaitReady();
    assertThat(subscriber.rows(IDS))
        .as("a second repair would bring a row back")
        .doesNotContain("3");
  }

  @Test
  void siteThatTheFirstReleaseFilteredByCodePointGetsItsRowsAndKeepsItsWrites() {
    Replica site = site("citext").awaitRows(BOTH, "2", "3", "12", "13").pause();
    subscriber.run(
        "UPDATE broadsheet.state SET value = regexp_replace(value, '\"meaning\":\"[^\"]*\",', '', 'g')",
        "INSERT INTO t VALUES (4, 'Delta')",
        "SET session_replication_role = replica",
        "SELECT set_config('broadsheet.applying', subscription::text, false) FROM broadsheet.position",
        "UPDATE t SET id = 1, code = 'eu' WHERE id = 2",
        "UPDATE own SET id = 1, code = 'eu' WHERE id = 2");

    site.resume().awaitRows(BOTH, "2", "3", "4", "12", "13").awaitReady();

    awaitAtPublisher(BOTH, "1", "2", "3", "4", "11", "12", "13");
  }

  @Test
  void sitesFollowTheirHubsNewCollation() {
    Replica site = site("text COLLATE \"C\"").awaitRows(BOTH, "1", "3", "11", "13");

    publisher.run("ALTER TABLE t ALTER code TYPE text COLLATE caseless");
    site.awaitRows(BOTH, "2", "3", "11", "13").awaitReady().pause();
    publisher.run("ALTER TABLE own ALTER code TYPE text COLLATE caseless");

    site.resume().awaitRows(BOTH, "2", "3", "12", "13").awaitReady();
  }

  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void newCollationSelectsOtherRowsThoughNoneWasWritten(Postgres method) {
    pipeline.set("capture", method.capture().isEmpty() ? null : method.capture());
    create("t", "text COLLATE \"C\"");
    Replica replica =
        pipeline.article("t", Map.of("filter", "code = 'EU'")).subscribe(subscriber).awaitRows(IDS);

    publisher.run("ALTER TABLE t ALTER code TYPE text COLLATE caseless");

    replica.awaitRows(IDS, "1").awaitReady();
  }

  @Test
  void changesWhoseLabelOrTypeIsGoneWhenCaptureAsksLeaveTheRightRows() {
    publisher.run(
        "CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad')",
        "CREATE TABLE t (id int PRIMARY KEY, m mood)",
        "ALTER TABLE t REPLICA IDENTITY FULL",
        "INSERT INTO t VALUES (1, 'sad'), (2, 'glad')");
    Replica replica =
        pipeline
            .article("t", Map.of("columns", List.of("id"), "filter", "m >= 'ok'"))
            .subscribe(subscriber)
            .awaitRows(IDS, "2");

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "UPDATE t SET m = 'sad' WHERE id = 2",
                "INSERT INTO t VALUES (3, 'glad'), (4, 'ok')",
                "ALTER TYPE mood RENAME VALUE 'glad' TO 'happy'"));
    replica.awaitRows(IDS, "3", "4").awaitReady();

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "INSERT INTO t VALUES (5, 'ok')",
                "ALTER TABLE t DROP m",
                "DROP TYPE mood",
                "ALTER TABLE t ADD m text DEFAULT 'sad'",
                "UPDATE t SET m = 'happy' WHERE id < 4"));
    replica.awaitRows(IDS, "4", "5").awaitReady();
  }

  @Test
  void tableThatIsDroppedBeforeCaptureAsksHoldsNoOtherUp() {
    create("t", "citext");
    create("gone", "citext");
    Replica replica = pipeline.article("*", Map.of("filter", FILTER)).subscribe(subscriber);

    pipeline.whileCutOff(
        () ->
            publisher.run(
                "INSERT INTO gone VALUES (4, 'EU')",
                "DROP TABLE gone",
                "INSERT INTO t VALUES (4, 'Delta')"));

    replica.awaitRows(IDS, "2", "3", "4").awaitReady();
    assertThat(subscriber.rows("SELECT id FROM gone")).containsExactlyInAnyOrder("2", "3");
  }

  @Test
  void filterThatThePublisherRefusesStopsBeforeAnythingIsCreated() {
    create("t", "text");

    assertThat(
            pipeline
                .article("t", Map.of("filter", "id = 'ten'"))
                .save()
                .awaitReason("InvalidArticle")
                .message())
        .contains("refused by the publisher", "ten");
    assertThat(engine.footprint(publisher)).isEmpty();
  }

  private Replica site(String type) {
    create("t", type);
    create("own", type);
    return pipeline
        .set("type", "Merge")
        .article("t", Map.of("filter", FILTER))
        .also("own", Map.of("filter", FILTER.replace("'EU'", "HOST_NAME()")))
        .replica(subscriber)
        .set("hostName", "EU")
        .save()
        .awaitReady();
  }

  private void create(String table, String type) {
    publisher.run(
        "CREATE TABLE " + table + " (id int PRIMARY KEY, code " + type + ")",
        "ALTER TABLE " + table + " REPLICA IDENTITY FULL",
        "INSERT INTO " + table + " VALUES (1, 'eu'), (2, 'Beta'), (3, 'gamma')");
  }
}
