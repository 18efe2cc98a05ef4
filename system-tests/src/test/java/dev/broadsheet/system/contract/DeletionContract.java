package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What becomes of a subscriber's rows that no command names. */
public abstract class DeletionContract extends Contract {
  protected static final String RECORDED =
      "SELECT operation, resolution, subscriber_row FROM broadsheet.conflict";
  private static final String ROWS = "SELECT id, v FROM t";

  protected DeletionContract(TestEngine engine) {
    super(engine);
  }

  @BeforeEach
  void createTable() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(4000))",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
  }

  @Test
  void automaticRepairRecordsWholeRows() {
    assumeFalse(engine.comparesSnapshots(), "an edited filter reaches its subscribers as commands");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    String own = "x".repeat(3000);
    subscriber.run("UPDATE t SET v = '" + own + "' WHERE id = 1");

    pipeline.article("t", Map.of("filter", "id < 3")).save();
    replica
        .awaitRows(ROWS, "1,a", "2,b")
        .awaitRows(
            RECORDED,
            "UPDATE,Repaired,{\"id\":\"1\",\"v\":\"" + own + "\"}",
            "DELETE,Repaired,{\"id\":\"3\",\"v\":\"c\"}");
    awaitCounts(replica, 1, 1);

    replica.awaitReady().annotate("reinitialize", "1");
    awaitCounts(replica, 3, 1);
  }

  @Test
  void reloadRecordsItsCount() {
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    replica
        .annotate("reinitialize", "1")
        .awaitRows(
            RECORDED + " WHERE operation = 'TRUNCATE'", "TRUNCATE,Reinitialized,{\"rows\":\"3\"}");
    awaitCounts(replica, 3, 0);
  }

  @Test
  void fillingANewColumnIsRecordedOnlyWhereItOverwritesSomething() {
    Replica replica = pipeline.article("t", Map.of("columns", List.of("id"))).subscribe(subscriber);
    subscriber.run("INSERT INTO t VALUES (9)");

    pipeline.tables("t").save();

    replica
        .awaitSame()
        .awaitRows("SELECT operation, row_key FROM broadsheet.conflict", "DELETE,(id = 9)");
    subscriber.run("UPDATE t SET v = NULL WHERE id = 1");
    replica.check("repair", "1");
    awaitCounts(replica, 1, 1);
  }

  @Test
  void keptRowsOutliveAReloadARepairAndEveryEdit() {
    Replica replica = pipeline.article("t", Map.of("ignoreDeletes", true)).subscribe(subscriber);
    publisher.run("DELETE FROM t WHERE id = 1", "UPDATE t SET v = 'new' WHERE id = 2");
    String[] all = {"1,a", "2,new", "3,c"};
    replica.awaitRows(ROWS, all);

    subscriber.run("DELETE FROM t WHERE id = 3");
    replica
        .set("existingTables", "Replace")
        .annotate("reinitialize", "1")
        .awaitRows(ROWS, all)
        .awaitReady();

    subscriber.run("DELETE FROM t WHERE id = 3");
    pipeline.article("t", Map.of("filter", "id > 2")).save();
    replica.awaitRows(ROWS, all).awaitNotice("has rows that ignoreDeletes kept");
    replica.check("repair", "1");
    subscriber.run("DELETE FROM t WHERE id = 3");
    replica.annotate("reinitialize", "2").awaitRows(ROWS, all).awaitReady();

    subscriber.run("DELETE FROM t WHERE id < 3");
    replica.check("repair", "2");
    Await.until(() -> assertThat(replica.status().status("notices")).isEmpty());
    subscriber.run("INSERT INTO t VALUES (9, 'stray')");
    assertThat(replica.check("repair", "3").path("repairedRows").asInt()).isEqualTo(1);
  }

  @Test
  void keptRowsKeepTheirValuesInAColumnThatIsNoLongerPublished() {
    Replica replica = pipeline.article("t", Map.of("ignoreDeletes", true)).subscribe(subscriber);
    publisher.run("DELETE FROM t WHERE id = 1");

    pipeline.article("t", Map.of("ignoreDeletes", true, "columns", List.of("id"))).save();
    subscriber.run("DELETE FROM t WHERE id = 2");
    replica.check("repair", "1");
    publisher.run("INSERT INTO t VALUES (4, 'd')");

    replica.awaitRows(ROWS + " WHERE id IN (1, 4)", "1,a", "4,null");
  }

  @Test
  void strayRowIsAConflictThoughItsKeyComesAndGoesInOneTransaction() {
    engine.require(Capability.EVERY_CHANGE);
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run("INSERT INTO t VALUES (7, 'stray')");

    publisher.transaction("INSERT INTO t VALUES (7, 'brief')", "DELETE FROM t WHERE id = 7");

    assertThat(replica.awaitReason("DuplicateKey").message()).contains("(id = 7)");
  }

  /** Waits until the status has these counts of rows. */
  protected static void awaitCounts(Replica replica, int deleted, int overwritten) {
    Await.until(
        () ->
            assertThat(
                    List.of(
                        replica.status().status("deletedRows").asInt(),
                        replica.status().status("overwrittenRows").asInt()))
                .containsExactly(deleted, overwritten));
  }
}
