package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.protocol.frame.Frame;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import org.junit.jupiter.api.Test;

/** What capture by snapshot difference promises on every engine. */
public abstract class DiffContract extends Contract {
  protected DiffContract(TestEngine engine) {
    super(engine);
  }

  /** The publisher, for a login that may only select from some tables and views. */
  protected abstract Database readOnly(String... relations);

  @Test
  void viewAndTableArriveThroughALoginThatCanOnlyRead() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, kind int, v int)",
        "INSERT INTO t SELECT n, n % 3, n FROM " + engine.series(9),
        "CREATE VIEW totals AS SELECT kind, sum(v) AS total FROM t GROUP BY kind");
    Replica replica =
        pipeline
            .through(readOnly("t", "totals"))
            .tables("t", "totals")
            .subscribe(subscriber)
            .awaitSame();
    publisher.transaction(
        "UPDATE t SET v = 100 WHERE id = 1",
        "DELETE FROM t WHERE kind = 2",
        "INSERT INTO t VALUES (20, 7, NULL)");
    replica.awaitSame();
    Await.until(
        () ->
            assertThat(replica.status().status("deliveredCommands").asInt())
                .as("5 for the table, and 4 for the view")
                .isEqualTo(9));
    assertThat(
            pipeline.kafka().read(pipeline.topic("commands")).stream()
                .mapToInt(it -> Frame.parse(it.value()).header().transactions())
                .sum())
        .isEqualTo(1);
    assertThat(engine.footprint(publisher)).isEmpty();
  }

  @Test
  void baselineOutlastsARestartAndItsLossIsNamed() throws Exception {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t SELECT n FROM " + engine.series(100));
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    pipeline.whileCutOff(() -> publisher.run("DELETE FROM t WHERE id = 5"));
    replica.awaitSame();
    Await.until(
        () -> assertThat(replica.status().status("deliveredCommands").asInt()).isEqualTo(1));
    pipeline.kafka().deleteRecords(baseline());
    publisher.run("DELETE FROM t WHERE id = 6");
    assertThat(pipeline.awaitReason("LogGap").message()).contains("baseline");
    assertThat(subscriber.number("SELECT count(*) FROM t")).isEqualTo(99);
  }

  @Test
  void readingThatFailsStoresNothing() {
    publisher.run(
        "CREATE TABLE a (id int PRIMARY KEY)",
        "INSERT INTO a VALUES (0)",
        "CREATE VIEW z AS SELECT 1 / id AS n FROM a");

    pipeline.tables("a", "z").save();
    Await.until(() -> assertThat(pipeline.status().message()).contains("by zero"));

    assertThat(pipeline.kafka().read(baseline())).isEmpty();
  }

  @Test
  void anotherDatabaseIsNotTakenForADifference() {
    String table = "CREATE TABLE t (id int PRIMARY KEY)";
    publisher.run(table, "INSERT INTO t VALUES (1)");
    pipeline.tables("t").subscribe(subscriber);
    pipeline.through(engine.newPublisher().run(table)).save().awaitReason("PublisherReplaced");
    assertThat(subscriber.rows("SELECT * FROM t")).containsExactly("1");
  }

  private String baseline() {
    return pipeline.kafka().topics("." + pipeline.name() + ".").stream()
        .filter(it -> it.endsWith(".baseline"))
        .findFirst()
        .orElseThrow();
  }
}
