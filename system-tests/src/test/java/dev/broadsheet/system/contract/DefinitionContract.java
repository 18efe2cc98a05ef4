package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes to more of a table than its columns' names and widths. */
public abstract class DefinitionContract extends Contract {
  protected DefinitionContract(TestEngine engine) {
    super(engine);
  }

  /** Scenario 31. */
  @Test
  void routineReleaseArrivesWholeAndARenamedTableIsNotCopiedAgain() {
    engine.require(Capability.RENAMED_TABLES);
    publisher.run(
        "CREATE TABLE a (id int CONSTRAINT a_key PRIMARY KEY, v int)",
        "CREATE TABLE b (id int CONSTRAINT b_key PRIMARY KEY)",
        "INSERT INTO a VALUES (1, 1)",
        "INSERT INTO b VALUES (1), (2)");
    Replica replica = pipeline.wholeSchema("a").subscribe(subscriber);
    subscriber.run("DELETE FROM b WHERE id = 2");

    publisher.run(
        "ALTER TABLE a ADD " + quantity(),
        "CREATE INDEX by_v ON a (v)",
        "INSERT INTO a (id, v) VALUES (2, 2)",
        engine.renameTable("b", "c"),
        "INSERT INTO c VALUES (3)");

    awaitSameSchema(replica).awaitSame().awaitRows("SELECT id FROM c", "1", "3").awaitReady();
  }

  @Test
  void sequenceThatIsNoColumnsDefaultFollows() {
    engine.require(Capability.LISTED_SEQUENCES);
    publisher.run(
        "CREATE TABLE a (id int PRIMARY KEY)", "CREATE SEQUENCE invoice AS bigint START WITH 1");
    Replica replica = pipeline.wholeSchema("a").subscribe(subscriber);

    for (int i = 0; i < 3; i++) {
      publisher.rows("SELECT " + engine.nextValue("invoice"));
    }

    awaitSameSchema(replica).await(() -> assertThat(lastValue("invoice")).isEqualTo(3));
    assertThat(subscriber.number("SELECT " + engine.nextValue("invoice"))).isEqualTo(4);
  }

  /** Scenario 28. A policy for conflicts must not take the row for one. */
  @ParameterizedTest
  @ValueSource(strings = {"Stop", "Skip"})
  void rowThatNeedsARelaxedKeyArrivesWithoutAStopOrACopy(String onConflict) {
    publisher.run(
        "CREATE TABLE t (id int CONSTRAINT t_key PRIMARY KEY, code int NOT NULL)",
        "CREATE UNIQUE INDEX one_code ON t (code)",
        "INSERT INTO t SELECT n, n FROM " + engine.series(100));
    Replica replica =
        pipeline.tables("t").replica(subscriber).set("onConflict", onConflict).save().awaitReady();
    subscriber.run("DELETE FROM t WHERE id = 100");

    publisher.run(
        engine.dropIndex("t", "one_code"),
        "CREATE UNIQUE INDEX wider ON t (id, code)",
        "INSERT INTO t VALUES (101, 1)");

    replica.awaitRows("SELECT id FROM t WHERE id >= 100", "101");
    awaitSameSchema(replica).awaitReady();
    assertThat(replica.status().status("conflicts").asInt()).isZero();
  }

  @Test
  void anyChangeOfTypeIsCarriedUnderTheKeysAndDefaultsThatRestOnIt() {
    engine.require(Capability.ALTERED_COLUMNS);
    publisher.run(
        "CREATE TABLE t (id int CONSTRAINT t_key PRIMARY KEY, v int, w varchar(9))",
        "CREATE INDEX by_v ON t (v)",
        "INSERT INTO t VALUES (1, 1, 'abcdefgh')");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    pipeline.whileCutOff(
        () ->
            publisher.run(
                engine.dropIndex("t", "by_v"),
                engine.retype("t", "v", "varchar(9)"),
                "CREATE INDEX by_v ON t (v)",
                "UPDATE t SET w = 'ab'",
                engine.retype("t", "w", "varchar(2)"),
                "INSERT INTO t VALUES (2, '007', 'x')"));

    awaitSameSchema(replica).awaitSame().awaitReady();
  }

  @Test
  void columnThatIsNarrowedAndWidenedAgainUnseenIsRepaired() {
    engine.require(Capability.ALTERED_COLUMNS);
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v numeric(9, 2))", "INSERT INTO t VALUES (1, 1.25)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    pipeline.whileCutOff(
        () ->
            publisher.run(
                engine.retype("t", "v", "numeric(9, 0)"),
                engine.retype("t", "v", "numeric(9, 2)")));

    replica.awaitRows("SELECT v FROM t", "1.00").awaitReady();
  }

  /** Scenario 25. */
  @Test
  void computedColumnIsAddedAndRedefined() {
    engine.require(Capability.ALTERED_COLUMNS);
    publisher.run(
        "CREATE TABLE line (id int CONSTRAINT line_key PRIMARY KEY, net int)",
        "INSERT INTO line VALUES (1, 10)");
    Replica replica = pipeline.tables("line").subscribe(subscriber);

    publisher.run("ALTER TABLE line ADD gross " + engine.computed("net * 2"));
    replica.awaitRows("SELECT gross FROM line", "20");
    publisher.run(
        "ALTER TABLE line DROP COLUMN gross",
        "ALTER TABLE line ADD gross " + engine.computed("net * 3"),
        "INSERT INTO line (id, net) VALUES (2, 20)");

    awaitSameSchema(replica).awaitRows("SELECT gross FROM line", "30", "60").awaitReady();
    assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
    subscriber.run(
        "ALTER TABLE line DROP COLUMN gross",
        "ALTER TABLE line ADD gross " + engine.computed("net * 4"));
    assertThat(replica.check("validate", "2").path("differingRows").asInt()).isPositive();
  }

  @Test
  void usersOwnIndexStaysAndOneThatTheyDroppedIsNotPutBack() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, a int, b int, c int)", "CREATE INDEX by_a ON t (a)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    engine.require(Capability.INDEX_NAMES);
    subscriber.run("CREATE INDEX own ON t (b)", engine.dropIndex("t", "by_a"));

    publisher.run("CREATE INDEX by_c ON t (c)");
    replica.await(() -> assertThat(String.join("", engine.schemaOf(subscriber))).contains("by_c"));
    replica.pause().resume().annotate("reinitialize", "all");
    publisher.run(engine.dropIndex("t", "by_c"));

    replica.await(
        () ->
            assertThat(String.join("", engine.schemaOf(subscriber)))
                .contains("own")
                .doesNotContain("by_a", "by_c"));
  }

  @Test
  void onlyColumnsFollowInTheUsersOwnTableAndWhereTheSubscriptionSaysSo() {
    String table = "CREATE TABLE t (id int CONSTRAINT t_key PRIMARY KEY, v int)";
    publisher.run(table);
    Database columns = engine.newSubscriber();
    Database own = engine.newSubscriber().run(table);
    List<Replica> limited =
        List.of(
            pipeline.tables("t").replica(columns).set("schema", "Columns"), pipeline.replica(own));
    Replica following = pipeline.subscribe(subscriber);
    limited.forEach(Replica::awaitReady);

    publisher.run("ALTER TABLE t ADD " + quantity(), "CREATE UNIQUE INDEX one_v ON t (v)");
    awaitSameSchema(following);
    publisher.run("INSERT INTO t (id, v) VALUES (1, 1)");

    for (Replica replica : limited) {
      replica.awaitSame().awaitReady().database().run("INSERT INTO t (id, v) VALUES (2, 1)");
      assertThat(replica.database().rows("SELECT qty FROM t WHERE id = 2")).containsExactly("null");
    }
  }

  @Test
  void namedTableGoesOnUnderItsOldNameAndADroppedOneStopsNoOther() {
    engine.require(Capability.RENAMED_TABLES);
    publisher.run(
        "CREATE TABLE a (id int PRIMARY KEY)",
        "CREATE TABLE gone (id int PRIMARY KEY)",
        "INSERT INTO a VALUES (1), (9)",
        "INSERT INTO gone VALUES (1)");
    Replica replica = pipeline.tables("a", "gone").subscribe(subscriber);
    subscriber.run("DELETE FROM a WHERE id = 9");

    publisher.run(engine.renameTable("a", "b"), "INSERT INTO b VALUES (2)");
    publisher.run("DROP TABLE gone", "INSERT INTO b VALUES (3)");
    replica.awaitRows("SELECT id FROM a", "1", "2", "3").awaitRows("SELECT id FROM gone", "1");
    Await.until(
        () ->
            assertThat(pipeline.status().notices())
                .anySatisfy(it -> assertThat(it).contains(".a is now", "its name to b"))
                .anySatisfy(it -> assertThat(it).contains("no longer has", ".gone")));
    Database late = engine.newSubscriber();
    pipeline.subscribe(late).awaitRows("SELECT id FROM a", "1", "2", "3", "9");

    pipeline.tables("b").save();
    publisher.run("INSERT INTO b VALUES (4)");
    replica.awaitRows("SELECT id FROM b", "1", "2", "3", "4").awaitReady();
  }

  @Test
  void tableThatIsDroppedAmongWritesStopsNoOtherAndMayBeCreatedAgain() {
    engine.require(Capability.DROPPED_TABLES);
    publisher.run("CREATE TABLE a (id int PRIMARY KEY)", "CREATE TABLE b (id int PRIMARY KEY)");
    Replica replica = pipeline.wholeSchema("a", "b").subscribe(subscriber);

    publisher.transaction("INSERT INTO b VALUES (1)", "DROP TABLE b", "INSERT INTO a VALUES (1)");
    replica.awaitRows("SELECT id FROM a", "1");
    publisher.run("CREATE TABLE b (v int, id int PRIMARY KEY)", "INSERT INTO b VALUES (2, 2)");

    replica.awaitSame().awaitReady();
  }

  @Test
  void whatIsLeftOutStaysListedThroughARestartAndNoLongerThanItIsSo() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, v int, CONSTRAINT positive CHECK (v > 0))");
    Replica replica =
        pipeline.tables("t").subscribe(subscriber).awaitNotice("created without", "check positive");

    replica.pause().resume().awaitReady().awaitNotice("created without", "check positive");
    publisher.run("ALTER TABLE t DROP CONSTRAINT positive");

    replica.await(() -> assertThat(replica.status().notices()).isEmpty());
  }

  private long lastValue(String sequence) {
    return subscriber.number(
        engine.schema().equals("dbo")
            ? "SELECT CAST(current_value AS bigint) FROM sys.sequences WHERE name = '"
                + sequence
                + "'"
            : "SELECT last_value FROM " + sequence);
  }

  private String quantity() {
    return "qty int "
        + (engine.has(Capability.ADDED_NOT_NULL) ? "NOT NULL" : "NULL")
        + " DEFAULT 5";
  }
}
