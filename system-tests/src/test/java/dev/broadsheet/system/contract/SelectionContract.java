package dev.broadsheet.system.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.protocol.frame.Envelope;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Filters, column lists, ignored deletes and mapped names. */
public abstract class SelectionContract extends Contract {
  protected SelectionContract(TestEngine engine) {
    super(engine);
  }

  @Test
  void rowsFollowTheFilterAndUnlistedColumnsStayBehind() {
    assumeTrue(engine.has(Capability.EVERY_CHANGE) || engine.hasAllOldValues(), "needs old values");
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, region varchar(9), secret varchar(20), note "
            + engine.largeText()
            + ")",
        "INSERT INTO t VALUES (1, 'EU', 'swordfish', 'a'), (2, 'US', 'swordfish', "
            + engine.repeated('b', 900_000)
            + "), (3, 'UK', NULL, 'c'), (4, NULL, NULL, 'd'), (5, 'EU', NULL, 'e')");
    engine.logOldRows(publisher, "t");
    Replica replica =
        pipeline
            .article("t", Map.of("columns", List.of("id", "note"), "filter", "Region = 'EU'"))
            .subscribe(subscriber);
    replica.awaitRows("SELECT * FROM t", "1,a", "5,e");

    publisher.run(
        "UPDATE t SET region = 'US' WHERE id = 1",
        "UPDATE t SET region = 'EU' WHERE id = 2",
        "UPDATE t SET note = 'f', secret = 'swordfish' WHERE id IN (4, 5)",
        "DELETE FROM t WHERE id = 3",
        "INSERT INTO t VALUES (6, 'US', NULL, 'g'), (7, 'EU', NULL, 'h')");

    replica.awaitRows("SELECT id, left(note, 2) FROM t", "2,bb", "5,f", "7,h");
    assertThat(subscriber.rows("SELECT note FROM t WHERE id = 2").get(0)).hasSize(900_000);
    assertThat(pipeline.kafka().read(pipeline.topic("commands")))
        .noneMatch(
            record ->
                new String(Envelope.open(record.value()).body(), UTF_8)
                    .matches("(?s).*(swordfish|secret).*"));
    assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
  }

  @Test
  void textIsSelectedUnderItsColumnsCollationInTheSnapshotTheStreamAndARepair() {
    engine.caseless(subscriber);
    publisher.run(
        "CREATE TABLE t (id int, code "
            + engine.caseless(publisher)
            + ", v int, PRIMARY KEY (id, code))",
        "INSERT INTO t VALUES (1, 'eu', 0), (2, 'Beta', 0), (3, 'Zeta', 0), (4, 'EU', 0), (5, 'delta', 0)");
    String filter = "code = 'EU' OR code >= 'a' AND code < 'c'";
    Replica replica = pipeline.article("t", Map.of("filter", filter)).subscribe(subscriber);
    replica.awaitRows("SELECT id FROM t", "1", "2", "4");
    // It would go if the table were repaired, and the stream not relied on.
    subscriber.run("INSERT INTO t VALUES (0, 'eu', 0)");

    publisher.transaction(
        "UPDATE t SET code = 'US' WHERE id = 1",
        "UPDATE t SET code = 'Alpha' WHERE id = 3",
        "UPDATE t SET v = 1",
        "DELETE FROM t WHERE id IN (2, 5)",
        "INSERT INTO t SELECT n + 10, concat(CASE n % 3 WHEN 0 THEN 'B' WHEN 1 THEN 'a' ELSE 'C' END, n), 2 FROM "
            + engine.series(900));
    String[] expected = publisher.rows("SELECT * FROM t WHERE " + filter).toArray(String[]::new);
    assertThat(expected).hasSize(602);
    replica.awaitRows("SELECT * FROM t WHERE id > 0", expected);

    subscriber.run("DELETE FROM t WHERE id = 3");
    assertThat(replica.check("repair", "1").path("repairedRows").asInt()).isEqualTo(2);
    replica.awaitRows("SELECT * FROM t", expected);
  }

  @Test
  void filterWithoutOldValuesIsRefusedAndOneOnTheKeyCanBeEdited() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, note " + engine.largeText() + ")",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    if (!engine.hasAllOldValues()) {
      assertThat(
              pipeline
                  .article("t", Map.of("filter", "note = 'a'"))
                  .save()
                  .awaitReason("FilterNeedsOldValues")
                  .message())
          .contains("uses note", "key columns");
    }

    Replica replica = pipeline.article("t", Map.of("filter", "id % 2 = 1")).subscribe(subscriber);
    publisher.run("UPDATE t SET id = 4 WHERE id = 1", "UPDATE t SET id = 5 WHERE id = 2");
    replica.awaitRows("SELECT * FROM t", "3,c", "5,b");

    pipeline.article("t", Map.of("filter", "id <= 4")).save();
    replica.awaitRows("SELECT * FROM t", "3,c", "4,a").awaitReady();
  }

  @Test
  void ignoredDeletesLeaveRowsThatAreNoDifference() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    Replica replica = pipeline.article("t", Map.of("ignoreDeletes", true)).subscribe(subscriber);

    publisher.run("DELETE FROM t WHERE id = 1", "UPDATE t SET v = 3");

    replica.awaitRows("SELECT * FROM t", "1,1", "2,3");
    assertThat(replica.check("repair", "1").path("repairedRows").asInt(-1)).isZero();
    assertThat(subscriber.rows("SELECT id FROM t")).hasSize(2);
  }

  @Test
  void schemasAndTablesGoUnderOtherNames() {
    publisher.run(
        "CREATE TABLE a (id int PRIMARY KEY, v int)",
        "CREATE TABLE b (id int PRIMARY KEY)",
        "INSERT INTO a VALUES (1, 1)",
        "INSERT INTO b VALUES (1)");
    String schema = engine.schema();
    Replica replica =
        pipeline
            .tables("a", "b")
            .replica(subscriber)
            .set("mappings", List.of(Map.of("schema", schema, "name", "a", "toName", "b")))
            .save();
    assertThat(replica.awaitReason("NameClash").message()).contains("spec.mappings");

    replica
        .set(
            "mappings",
            List.of(
                Map.of("schema", schema, "toSchema", "copy"),
                Map.of("schema", schema, "name", "a", "toName", "first")))
        .save()
        .awaitReady();
    publisher.run("UPDATE a SET v = 2", "INSERT INTO b VALUES (2)");

    replica
        .awaitRows("SELECT * FROM copy.\"first\"", "1,2")
        .awaitRows("SELECT * FROM copy.b", "1", "2");
    subscriber.run("DELETE FROM copy.\"first\"");
    assertThat(replica.check("repair", schema + ".a@1").path("repairedRows").asInt()).isEqualTo(1);

    replica
        .set("mappings", List.of(Map.of("schema", schema, "toSchema", "copy")))
        .save()
        .awaitRows("SELECT * FROM copy.a", "1,2");
  }

  @Test
  void mappingThatIsEditedDuringTheCopyIsPreparedLikeAnyOther() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t SELECT n FROM " + engine.series(300));
    subscriber.run("CREATE TABLE mine (id int PRIMARY KEY)", "INSERT INTO mine VALUES (-1)");
    Replica replica =
        pipeline
            .tables("t")
            .set("snapshot", Map.of("maxRowsPerSecond", 30))
            .replica(subscriber)
            .save();
    Await.until(() -> assertThat(subscriber.number("SELECT count(*) FROM t")).isPositive());
    replica
        .set("mappings", List.of(Map.of("schema", engine.schema(), "name", "t", "toName", "mine")))
        .save()
        .awaitReason("TableNotEmpty");
    assertThat(subscriber.rows("SELECT * FROM mine")).containsExactly("-1");
  }
}
