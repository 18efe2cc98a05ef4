package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Conflicts, validation and repair. */
public abstract class RepairContract extends Contract {
  private static final String RECORDED =
      "SELECT operation, \"type\", resolution, row_key FROM broadsheet.conflict";

  protected RepairContract(TestEngine engine) {
    super(engine);
  }

  private Replica customers(String onConflict) {
    publisher.run(
        "CREATE TABLE cust (id int PRIMARY KEY, name varchar(20))",
        "INSERT INTO cust SELECT n, 'old' FROM " + engine.series(6));
    return pipeline
        .tables("cust")
        .replica(subscriber)
        .set("onConflict", onConflict)
        .save()
        .awaitReady();
  }

  private void collide() {
    subscriber.run("DELETE FROM cust WHERE id IN (1, 2)", "INSERT INTO cust VALUES (7, 'local')");
    publisher.transaction(
        "UPDATE cust SET name = 'new' WHERE id IN (1, 3)",
        "DELETE FROM cust WHERE id = 2",
        "INSERT INTO cust VALUES (7, 'new'), (8, 'new')");
  }

  @Test
  void overwriteLetsThePublisherWinAndRecordsWhatWasLost() {
    Replica replica = customers("Overwrite");

    collide();

    replica
        .awaitSame()
        .awaitRows(
            RECORDED,
            "UPDATE,RowNotFound,Overwritten,(id = 1)",
            "DELETE,RowNotFound,Overwritten,(id = 2)",
            "INSERT,DuplicateKey,Overwritten,(id = 7)");
    assertThat(
            subscriber.rows(
                "SELECT subscriber_row FROM broadsheet.conflict WHERE operation = 'INSERT'"))
        .containsExactly("{\"id\":\"7\",\"name\":\"local\"}");
    Await.until(() -> assertThat(replica.status().status("conflicts").asInt()).isEqualTo(3));
  }

  @Test
  void skipLeavesTheSubscribersRowsAndAppliesTheRest() {
    Replica replica = customers("Skip");

    collide();

    replica.awaitRows("SELECT * FROM cust", "3,new", "4,old", "5,old", "6,old", "7,local", "8,new");
    replica.awaitRows(
        RECORDED,
        "UPDATE,RowNotFound,Skipped,(id = 1)",
        "DELETE,RowNotFound,Skipped,(id = 2)",
        "INSERT,DuplicateKey,Skipped,(id = 7)");

    subscriber.run(
        "DELETE FROM cust WHERE id IN (5, 6, 8)", "CREATE UNIQUE INDEX one_name ON cust (name)");
    publisher.transaction("INSERT INTO cust VALUES (9, 'local'), (10, 'free')");
    replica
        .awaitRows("SELECT id FROM cust WHERE id > 8", "10")
        .awaitRows(
            RECORDED + " WHERE row_key = '(id = 9)'", "INSERT,DuplicateKey,Skipped,(id = 9)");
  }

  @Test
  void statusGivesTheSkipThatPassesExactlyItsRow() {
    Replica replica = customers("Stop");
    subscriber.run("DELETE FROM cust WHERE id IN (1, 2)");
    publisher.transaction("UPDATE cust SET name = 'it''s' WHERE id <= 3");

    String first = skipIn(replica.awaitReason("RowNotFound"));
    assertThat(pipeline.stack().api().commands(replica.status(), 10).findValuesAsText("sql"))
        .hasSize(3)
        .contains("UPDATE " + engine.schema() + ".cust SET id = 3, name = 'it''s' WHERE id = 3;");
    replica.annotate("skip", first);
    Await.until(() -> assertThat(replica.status().message()).contains("(id = 2)"));
    replica
        .annotate("skip", first + "," + skipIn(replica.awaitReason("RowNotFound")))
        .awaitRows("SELECT * FROM cust WHERE id <= 3", "3,it's");
    replica
        .awaitRows(
            RECORDED, "UPDATE,Requested,Skipped,(id = 1)", "UPDATE,Requested,Skipped,(id = 2)")
        .awaitReady();

    publisher.transaction("DELETE FROM cust WHERE id IN (1, 4)");
    replica
        .annotate("skip", skipIn(replica.awaitReason("RowNotFound")).replaceFirst("#.*", ""))
        .awaitReady();
    replica.awaitRows(
        RECORDED + " WHERE operation = 'DELETE'",
        "DELETE,Requested,Skipped,(id = 1)",
        "DELETE,Requested,Skipped,(id = 4)");
    assertThat(subscriber.rows("SELECT id FROM cust WHERE id = 4")).hasSize(1);
  }

  private static String skipIn(ResourceView stopped) {
    return stopped.message().replaceFirst(".* skip \\S+ '(.*?)'.*", "$1");
  }

  /** Scenario 20. */
  @Test
  void repairMendsASubscriptionThatAConflictHasStopped() {
    Replica replica = customers("Stop");
    Replica other = pipeline.subscribe(engine.newSubscriber());
    subscriber.run(
        "ALTER TABLE cust ADD own int", "UPDATE cust SET own = 1", "DELETE FROM cust WHERE id = 5");
    publisher.run("UPDATE cust SET name = 'first' WHERE id = 5");
    assertThat(replica.awaitReason("RowNotFound").message()).contains("cust (id = 5) at ", "20598");
    publisher.run(
        "UPDATE cust SET name = 'second' WHERE id = 5",
        "UPDATE cust SET name = 'other' WHERE id = 6");
    other.awaitSame();

    JsonNode outcome = replica.check("repair", "1");

    assertThat(outcome.path("repairedRows").asInt()).isEqualTo(1);
    replica.awaitSame().awaitReady();
    assertThat(subscriber.rows(RECORDED)).contains("UPDATE,RowNotFound,Skipped,(id = 5)");
    assertThat(subscriber.number("SELECT count(own) FROM cust"))
        .as("the other rows were left alone")
        .isEqualTo(5);
  }

  @Test
  void validationUnderLoadNamesTheDamageAndNothingThatIsInFlight() throws Exception {
    publisher.run(
        "CREATE TABLE quiet (id int PRIMARY KEY, v int)",
        "INSERT INTO quiet SELECT n, n FROM " + engine.series(3000));
    Replica replica =
        Bank.create(pipeline, publisher).tables("bal", "ledger", "quiet").subscribe(subscriber);
    String quiet = engine.schema() + ".quiet";

    try (Loop load = Bank.transfers(publisher);
        Loop auditor = Bank.auditor(subscriber)) {
      load.awaitMore(20);
      // SnapshotDiff validates against its last reading, which has to be one under load.
      Await.until(() -> assertThat(subscriber.number("SELECT count(*) FROM ledger")).isPositive());
      JsonNode clean = replica.check("validate", "1");
      assertThat(clean.path("result").asText()).as(clean.toString()).isEqualTo("Match");
      assertThat(clean.path("comparedRows").asInt()).isGreaterThan(3200);

      subscriber.run(
          "DELETE FROM quiet WHERE id = 5",
          "UPDATE quiet SET v = NULL WHERE id = 6",
          "INSERT INTO quiet VALUES (-7, 0)");
      JsonNode damaged = replica.check("validate", "2");
      assertThat(damaged.path("result").asText()).isEqualTo("Mismatch");
      assertThat(damaged.path("differingRows").asInt()).isEqualTo(3);
      assertThat(
              damaged
                  .path("sample")
                  .valueStream()
                  .map(
                      it ->
                          it.path("table").asText()
                              + " "
                              + it.path("kind").asText()
                              + " "
                              + it.path("key").asText()))
          .containsExactlyInAnyOrder(
              quiet + " Missing (id = 5)",
              quiet + " Different (id = 6)",
              quiet + " Extra (id = -7)");
      assertThat(replica.check("validate", engine.schema() + ".bal@3").path("comparedRows").asInt())
          .isEqualTo(200);

      assertThat(replica.check("repair", "4").path("repairedRows").asInt()).isEqualTo(3);
      auditor.awaitMore(20);
    }

    replica
        .awaitSame()
        .awaitRows(
            RECORDED, "UPDATE,Different,Repaired,(id = 6)", "DELETE,Extra,Repaired,(id = -7)");
  }

  @Test
  void equalRowsWithoutAKeyAreCountedAndMended() {
    engine.require(Capability.KEYLESS_TABLES);
    publisher.run("CREATE TABLE t (v int)", "INSERT INTO t VALUES (1), (1), (1), (NULL), (2)");
    engine.allowKeyless(publisher, "t");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run("DELETE FROM t WHERE v = 1", "INSERT INTO t VALUES (1), (NULL), (NULL)");

    assertThat(replica.check("repair", "1").path("repairedRows").asInt()).isEqualTo(4);

    replica.awaitSame();
  }

  @Test
  void scheduleValidatesAgainAndAgainAndAWrongNameFailsAlone() {
    Replica replica = customers("Stop");
    assertThat(replica.check("validate", "no.such@1").path("message").asText())
        .contains("no.such is not published");
    replica.awaitReady().set("validation", Map.of("every", "2s")).save();
    Await.until(
        () ->
            assertThat(replica.status().status("validation").path("result").asText())
                .isEqualTo("Match"));

    subscriber.run("DELETE FROM cust");

    Await.until(
        () ->
            assertThat(replica.status().status("validation").path("differingRows").asInt())
                .isEqualTo(6));
  }

  @Test
  void publicationThatIsCreatedAgainIsRejoinedByRepair() {
    Replica replica = customers("Stop");
    subscriber.run("ALTER TABLE cust ADD own int", "UPDATE cust SET own = 1");
    replica.pause();
    publisher.run("DELETE FROM cust WHERE id = 1", "UPDATE cust SET name = 'new' WHERE id = 2");
    pipeline.recreate();
    replica.resume().awaitReason("PublicationReplaced");

    assertThat(replica.check("repair", "1").path("repairedRows").asInt()).isEqualTo(2);

    publisher.run("INSERT INTO cust VALUES (7, 'later')");
    replica.awaitSame().awaitReady();
    assertThat(subscriber.number("SELECT count(own) FROM cust")).isEqualTo(5);
  }

  @Test
  void subscriberTakesWritesAfterACutOver() throws IOException {
    publisher.run(
        "CREATE TABLE t (id " + engine.identity() + " PRIMARY KEY, v int)",
        "INSERT INTO t (v) VALUES (1), (2)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    publisher.run("INSERT INTO t (v) VALUES (3)");

    assertThat(replica.check("validate", "cut-over").path("result").asText()).isEqualTo("Match");
    pipeline.close();
    Await.until(() -> assertThat(engine.footprint(subscriber)).isEmpty());

    assertThat(subscriber.run("INSERT INTO t (v) VALUES (4)").rows("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1,1", "2,2", "3,3", "4,4");
  }

  @Test
  void secondRepairMendsWhatTheFirstHadSkipped() {
    publisher.run(
        "CREATE TABLE a (id int PRIMARY KEY, v int)",
        "CREATE TABLE b (id int PRIMARY KEY, v int)",
        "INSERT INTO a VALUES (1, 1)",
        "INSERT INTO b VALUES (1, 1)");
    Replica replica = pipeline.tables("a", "b").subscribe(subscriber);
    subscriber.run("DELETE FROM a", "DELETE FROM b");
    publisher.run("UPDATE a SET v = 2");
    replica.awaitReason("RowNotFound");
    publisher.run("UPDATE b SET v = 2");
    replica.annotate("repair", engine.schema() + ".a@1");
    Await.until(
        () ->
            assertThat(replica.status().message()).contains("UPDATE of " + engine.schema() + ".b"));
    assertThat(replica.check("repair", engine.schema() + ".b@1").path("repairedRows").asInt())
        .isEqualTo(2);
    replica.awaitSame();
  }

  @Test
  void oldManifestsRequestToReinitializeDeletesNothing() {
    String table = "CREATE TABLE t (id int PRIMARY KEY)";
    publisher.run(table, "INSERT INTO t VALUES (1)");
    subscriber.run(table, "INSERT INTO t VALUES (7)");
    Replica replica =
        pipeline
            .tables("t")
            .replica(subscriber)
            .set("initialize", "None")
            .annotate("reinitialize", "1")
            .awaitReady();
    publisher.run("INSERT INTO t VALUES (2)");
    replica.awaitRows("SELECT * FROM t", "2", "7");
    replica.annotate("reinitialize", "2").awaitSame();
  }
}
