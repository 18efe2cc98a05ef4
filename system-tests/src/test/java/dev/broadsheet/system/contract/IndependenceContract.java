package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** While one table is added, reloaded, repaired or validated, the others go on. */
public abstract class IndependenceContract extends Contract {
  private static final Map<String, Object> SLOW = Map.of("maxRowsPerSecond", 20, "parallelism", 1);

  private int beats;

  protected IndependenceContract(TestEngine engine) {
    super(engine);
  }

  @BeforeEach
  void createTables() {
    publisher.run(
        "CREATE TABLE busy (id int PRIMARY KEY)",
        "CREATE TABLE big (id int PRIMARY KEY, code int NOT NULL)",
        "INSERT INTO big SELECT n, n FROM " + engine.series(20_000));
  }

  @Test
  void addedTableHoldsUpNoOtherAndTakesWhatWasWrittenMeanwhile() {
    assumeFalse(engine.comparesSnapshots(), "the cap would slow its every reading");
    Replica replica = pipeline.tables("busy").subscribe(subscriber);

    pipeline.tables("busy", "big").set("snapshot", SLOW).save();
    awaitState(replica, "Copying");
    change(replica);

    JsonNode summary = replica.status().status("tables");
    assertThat(summary.path("streaming").asInt()).isEqualTo(1);
    assertThat(summary.path("underway").findValuesAsText("table")).containsExactly(big());
    assertThat(replica.status().isReady()).isFalse();
    finish(replica);
  }

  @Test
  void reloadKeepsTheOldRowsUntilTheNewOnesAreComplete() throws Exception {
    assumeFalse(engine.comparesSnapshots(), "the cap would slow its every reading");
    Replica replica = pipeline.tables("busy", "big").subscribe(subscriber);
    subscriber.run("UPDATE big SET code = 0 WHERE id = 5", "CREATE VIEW own AS SELECT id FROM big");
    pipeline.set("snapshot", SLOW).save();

    try (Loop reader =
        Loop.reader(
            subscriber,
            (connection, round) ->
                assertThat(Database.rows(connection, "SELECT count(*) FROM own"))
                    .containsExactly("20000"))) {
      replica.annotate("reinitialize", big() + "@1");
      awaitState(replica, "Copying");
      change(replica);
      assertThat(subscriber.rows("SELECT code FROM big WHERE id = 5")).containsExactly("0");
      finish(replica);
      reader.awaitMore(1);
    }
  }

  @Test
  void tableThatIsUnpublishedDuringItsReloadKeepsItsRows() {
    assumeFalse(engine.comparesSnapshots(), "the cap would slow its every reading");
    Replica replica = pipeline.tables("busy", "big").subscribe(subscriber);
    pipeline.set("snapshot", SLOW).save();
    replica.annotate("reinitialize", big() + "@1");
    awaitState(replica, "Copying");

    pipeline.tables("busy").save();
    publisher.run("INSERT INTO busy VALUES (1)");

    replica.awaitRows("SELECT id FROM busy", "1").awaitReady();
    assertThat(subscriber.number("SELECT count(*) FROM big")).isEqualTo(20_000);
  }

  /** The end of scenario 28. */
  @Test
  void reloadThatCannotSucceedLeavesTheRowsAndStopsNoOtherTable() {
    Replica replica = pipeline.tables("busy", "big").subscribe(subscriber);
    subscriber.run("CREATE UNIQUE INDEX one_code ON big (code)");
    publisher.run("INSERT INTO big VALUES (0, 1)");
    replica.awaitReason("DuplicateKey");

    replica.annotate("reinitialize", big() + "@1");
    Await.until(
        () -> assertThat(replica.status().message()).contains("A row in the snapshot of " + big()));
    publisher.run("INSERT INTO busy VALUES (1)");

    Await.until(() -> assertThat(subscriber.rows("SELECT id FROM busy")).containsExactly("1"));
    assertThat(subscriber.number("SELECT count(*) FROM big")).isEqualTo(20_000);
    Await.until(() -> assertThat(replica.status().phase()).isEqualTo("Stopped"));
  }

  @Test
  void repairAndValidationHoldUpNoOtherTable() {
    assumeFalse(engine.comparesSnapshots(), "the cap would slow its every reading");
    Replica replica = pipeline.tables("busy", "big").subscribe(subscriber);
    subscriber.run("DELETE FROM big WHERE id = 5");
    pipeline.set("snapshot", SLOW).save();

    replica.annotate("repair", big() + "@1");
    awaitState(replica, "Repairing");
    change(replica);
    pipeline.set("snapshot", null).save();
    assertThat(replica.awaitOutcome(big() + "@1").path("result").asText()).isEqualTo("Match");
    replica.awaitSame().awaitReady();

    pipeline.set("snapshot", SLOW).save();
    replica.annotate("validate", "2");
    replica.await(
        () ->
            assertThat(replica.status().status("validation").path("request").asText())
                .isEqualTo("2"));
    change(replica);
    assertThat(replica.status().status("validation").path("result").asText()).isEqualTo("Running");
    finish(replica);
    assertThat(replica.awaitOutcome("2").path("result").asText()).isEqualTo("Match");
  }

  @Test
  void repairMovesUniqueValuesAmongAnyNumberOfRowsAndKeepsTheSubscribersOwn() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, code int NOT NULL, pad varchar(2000))",
        "INSERT INTO t SELECT n, n, "
            + engine.repeated('x', 2000)
            + " FROM "
            + engine.series(5000));
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run(
        "ALTER TABLE t ADD own int",
        "UPDATE t SET own = id, code = 5001 - code",
        "CREATE UNIQUE INDEX one_code ON t (code)");

    assertThat(replica.check("repair", engine.schema() + ".t@1").path("repairedRows").asInt())
        .isEqualTo(5000);

    replica.awaitSame();
    assertThat(subscriber.number("SELECT count(*) FROM t WHERE own = id")).isEqualTo(5000);
  }

  @Test
  void tablesAreListedWithTheirStates() {
    Replica replica = pipeline.tables("busy", "big").subscribe(subscriber);

    pipeline.tables("busy").save();

    awaitState(replica, "Removed");
    JsonNode busy = replica.tables().get(0);
    assertThat(busy.path("state").asText()).isEqualTo("Streaming");
    assertThat(busy.path("lagSeconds").isNumber()).isTrue();
    replica.awaitReady();
  }

  private String big() {
    return engine.schema() + ".big";
  }

  private void awaitState(Replica replica, String state) {
    replica.await(
        () ->
            assertThat(
                    replica
                        .tables()
                        .valueStream()
                        .filter(it -> it.path("table").asText().equals(big()))
                        .map(it -> it.path("state").asText()))
                .containsExactly(state));
  }

  /**
   * Writes to both tables, and waits for the other one's row. At the capped rate, the big one would
   * take far longer than any wait.
   */
  private void change(Replica replica) {
    publisher.transaction(
        "UPDATE big SET code = code + 100000 WHERE id IN (1, 19999)",
        "INSERT INTO busy VALUES (" + ++beats + ")");
    replica.awaitRows("SELECT count(*) FROM busy", Integer.toString(beats));
  }

  private void finish(Replica replica) {
    pipeline.set("snapshot", null).save();
    replica.awaitReady().awaitSame();
  }
}
