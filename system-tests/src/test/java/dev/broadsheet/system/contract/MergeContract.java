package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Merge publications and their sites. */
public abstract class MergeContract extends Contract {
  private static final String ROWS = "SELECT id, a, b FROM t";

  protected MergeContract(TestEngine engine) {
    super(engine);
  }

  @BeforeEach
  void createTable() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, a varchar(20), b varchar(20))",
        "INSERT INTO t VALUES (1, 'north', 'old'), (2, 'south', 'old'), (3, 'north', 'old')");
    pipeline.tables("t").set("type", "Merge");
  }

  @Test
  void editsOfDifferentColumnsBothSurviveAndThePublisherWinsTheSameOne() {
    Replica site =
        pipeline
            .set("conflictTracking", "Column")
            .subscribe(subscriber)
            .inOneGroup(
                () -> {
                  subscriber.run(
                      "UPDATE t SET a = 'site' WHERE id IN (1, 2)",
                      "UPDATE t SET b = 'site' WHERE id = 2",
                      "INSERT INTO t VALUES (4, 'came', 'went')",
                      "DELETE FROM t WHERE id > 2");
                  publisher.run("UPDATE t SET b = 'hub' WHERE id IN (1, 2)");
                });

    site.awaitRows(ROWS, "1,site,hub", "2,site,hub").awaitSame();
    assertThat(publisher.rows("SELECT type, row_key FROM broadsheet.conflict"))
        .containsExactly("UpdateUpdate,(id = 2)");
    assertThat(subscriber.columns("t")).hasSize(3).isEqualTo(publisher.columns("t"));
  }

  @Test
  void higherPriorityWinsWhicheverSiteComesFirst() {
    Replica low = pipeline.replica(subscriber).set("priority", 10);
    Replica high =
        pipeline.replica(engine.newSubscriber()).set("priority", 20).save().awaitReady().pause();
    low.awaitReady().database().run("UPDATE t SET a = 'low' WHERE id = 1");
    high.database().run("UPDATE t SET b = 'high' WHERE id = 1");
    awaitAtPublisher(ROWS + " WHERE id = 1", "1,low,old");
    low.pause().database().run("UPDATE t SET a = 'low' WHERE id = 2");
    high.database().run("DELETE FROM t WHERE id = 2");
    high.resume();
    awaitAtPublisher(ROWS, "1,north,high", "3,north,old");
    low.resume();

    awaitAtPublisher(
        "SELECT type, resolution FROM broadsheet.conflict",
        "UpdateUpdate,Overwritten",
        "UpdateDelete,Skipped");
    low.awaitRows(ROWS, "1,north,high", "3,north,old").awaitSame();
    high.awaitSame();
  }

  @Test
  void siteHasOnlyItsOwnRowsWhereverTheyMove() {
    pipeline.article("t", Map.of("filter", "a = HOST_NAME()"));
    Replica north = pipeline.replica(subscriber).set("hostName", "north");
    Replica south = pipeline.replica(engine.newSubscriber()).set("hostName", "south").save();
    north.awaitReady().awaitRows(ROWS, "1,north,old", "3,north,old");
    south.awaitReady().awaitRows(ROWS, "2,south,old");

    subscriber.run(
        "UPDATE t SET a = 'south' WHERE id = 1", "INSERT INTO t VALUES (2, 'north', 'taken')");
    publisher.run("UPDATE t SET a = 'west' WHERE id = 3");
    north.awaitRows(ROWS);
    south.awaitRows(ROWS, "1,south,old", "2,south,old");
    awaitAtPublisher(ROWS, "1,south,old", "2,south,old", "3,west,old");
    assertThat(publisher.rows("SELECT type FROM broadsheet.conflict"))
        .containsExactly("InsertInsert");

    north.set("hostName", "west").save().awaitReason("FilterChanged");
    north.annotate("reinitialize", "1").awaitRows(ROWS, "3,west,old");
  }

  @Test
  void hubsCollationSelectsForItsOwnFilterAndForASites() {
    String code = engine.caseless(publisher);
    engine.caseless(subscriber);
    for (String table : List.of("common", "own")) {
      publisher.run(
          "CREATE TABLE " + table + " (id int PRIMARY KEY, code " + code + ")",
          "INSERT INTO " + table + " VALUES (1, 'north'), (2, 'NORTH'), (3, 'south')");
    }
    Replica site =
        pipeline
            .article("common", Map.of("filter", "code = 'North'"))
            .also("own", Map.of("filter", "code = HOST_NAME()"))
            .replica(subscriber)
            .set("hostName", "North")
            .save()
            .awaitReady();
    String ids = "SELECT id FROM common UNION ALL SELECT id + 10 FROM own";
    site.awaitRows(ids, "1", "2", "11", "12");

    for (String table : List.of("common", "own")) {
      publisher.transaction(
          "UPDATE " + table + " SET code = 'nOrth' WHERE id = 3",
          "UPDATE " + table + " SET code = 'west' WHERE id = 1",
          "INSERT INTO " + table + " VALUES (4, 'east')");
      subscriber.run("INSERT INTO " + table + " VALUES (5, 'NorTH')");
    }
    awaitAtPublisher(ids + " WHERE id = 5", "1", "2", "3", "4", "5", "15");
    publisher.transaction("INSERT INTO common VALUES (6, 'north')");
    site.awaitRows(ids, "2", "3", "5", "6", "12", "13", "15");
  }

  @Test
  void scheduledSiteExchangesNetChangesAtEachSync() {
    Replica site = pipeline.replica(subscriber).set("schedule", "0 0 1 1 *").save();
    site.awaitReason("Waiting");
    for (int i = 0; i < 5; i++) {
      subscriber.run("UPDATE t SET b = 'site " + i + "' WHERE id = 1");
    }
    publisher.run("DELETE FROM t WHERE id = 2");
    Await.until(() -> assertThat(pipeline.status().status("commands").asInt()).isEqualTo(1));
    assertThat(subscriber.rows(ROWS)).hasSize(3);

    site.annotate("sync", "1");
    awaitAtPublisher(ROWS, "1,north,site 4", "3,north,old");
    site.awaitSame();
    Await.until(() -> assertThat(pipeline.status().status("commands").asInt()).isEqualTo(2));
    Await.until(() -> assertThat(engine.connections(subscriber)).isZero());
  }

  @Test
  void addedColumnReachesTheSiteAndDeletionLeavesOnlyRows() throws IOException {
    Replica site =
        pipeline
            .subscribe(subscriber)
            .inOneGroup(
                () -> {
                  subscriber.run("UPDATE t SET b = 'site' WHERE id = 1");
                  publisher.run("ALTER TABLE t ADD c int", "UPDATE t SET c = 9 WHERE id = 2");
                });
    site.awaitRows("SELECT id, b, c FROM t", "1,site,null", "2,old,9", "3,old,null").awaitReady();
    subscriber.run("UPDATE t SET c = 8 WHERE id = 3");
    awaitAtPublisher("SELECT id, b, c FROM t", "1,site,null", "2,old,9", "3,old,8");

    pipeline.close();
    Await.until(() -> assertThat(engine.footprint(subscriber)).isEmpty());
    Await.until(() -> assertThat(engine.footprint(publisher)).isEmpty());
    assertThat(subscriber.run("DELETE FROM t WHERE id = 3").rows(ROWS)).hasSize(2);
  }

  @Test
  void siteBetweenTwoRunsSendsItsWritesBeforeItAndItsPublicationGo() throws IOException {
    pipeline.replica(subscriber).set("schedule", "0 0 1 1 *").save().awaitReason("Waiting");
    subscriber.run("UPDATE t SET b = 'last' WHERE id = 1", "DELETE FROM t WHERE id = 2");

    pipeline.close();

    Await.until(() -> assertThat(engine.footprint(subscriber)).isEmpty());
    assertThat(publisher.rows(ROWS)).containsExactlyInAnyOrder("1,north,last", "3,north,old");
    Await.until(() -> assertThat(engine.footprint(publisher)).isEmpty());
  }

  @Test
  void siteNumbersRowsFromARangeOfItsOwn() {
    engine.require(Capability.EXEMPT_CONSTRAINTS);
    publisher.run(
        "CREATE TABLE n (id " + engine.identity() + " PRIMARY KEY, v varchar(20))",
        "INSERT INTO n (v) VALUES ('before')");
    Replica site = pipeline.tables("n").set("identityRange", 1000).subscribe(subscriber);
    subscriber.run("INSERT INTO n (v) VALUES ('site')");
    awaitAtPublisher("SELECT id FROM n", "1", "1000");
    publisher.run("INSERT INTO n (v) VALUES ('hub')");

    site.awaitRows("SELECT id, v FROM n", "1,before", "2,hub", "1000,site");
  }

  @Test
  void siteThatReachesAClashIsLoadedAgainAndItsLaterWritesGoOn() {
    publisher.run("CREATE TABLE u (id int PRIMARY KEY, v int NOT NULL UNIQUE)");
    Replica other = pipeline.tables("u").replica(engine.newSubscriber());
    Replica site =
        pipeline
            .subscribe(subscriber)
            .inOneGroup(
                () -> {
                  subscriber.run("INSERT INTO u VALUES (1, 7)");
                  publisher.run("INSERT INTO u VALUES (2, 7)");
                });
    site.awaitReason("UniqueKeyClash");
    site.annotate("reinitialize", "1").awaitRows("SELECT id FROM u", "2").awaitReady();
    subscriber.run("INSERT INTO u VALUES (3, 8)");

    other.awaitRows("SELECT id FROM u", "2", "3").awaitSame();
    assertThat(subscriber.rows("SELECT row_key, resolution FROM broadsheet.conflict"))
        .containsExactlyInAnyOrder("(id = 1),Reinitialized", "null,Reinitialized");
  }

  @Test
  void tableThatWasNotPublishedForAWhileAndOneWithRowsOfItsOwnAreLoadedAgain() {
    publisher.run("CREATE TABLE u (id int PRIMARY KEY)", "CREATE TABLE w (id int PRIMARY KEY)");
    Replica site = pipeline.tables("t", "u").subscribe(subscriber);
    int objects = engine.triggers(publisher);
    pipeline.tables("u").save();
    Await.until(() -> assertThat(engine.triggers(publisher)).isLessThan(objects));
    publisher.run("DELETE FROM t WHERE id = 1");
    pipeline.tables("t", "u").save();
    site.awaitReason("TableReplaced");

    subscriber.run("CREATE TABLE w (id int PRIMARY KEY)", "INSERT INTO w VALUES (1)");
    pipeline.tables("t", "u", "w").save();
    Await.until(() -> assertThat(engine.triggers(publisher)).isGreaterThan(objects));
    site.annotate("reinitialize", "1").awaitRows("SELECT id FROM w").awaitReady().awaitSame();
  }

  @Test
  void siteThatCannotBeReachedIsNotDeletedUntilItsTriggersAre() throws IOException {
    Replica site =
        pipeline.subscribe(subscriber).through(subscriber.with("port", Ports.free())).save();
    site.awaitReason("Unreachable");
    pipeline.close();
    Await.until(() -> assertThat(site.status().message()).contains("To clean up by hand"));

    assertThat(engine.triggers(subscriber)).isPositive();
    subscriber.run(site.status().message().replaceFirst(".*, run: ", ""));
    assertThat(engine.triggers(subscriber)).isZero();
    assertThat(subscriber.run("DELETE FROM t WHERE id = 3").rows(ROWS)).hasSize(2);
    site.through(subscriber).save().awaitReason("TableNotEmpty");
  }
}
