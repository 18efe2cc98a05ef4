package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Articles other than tables, and what is copied with a table. */
public abstract class ObjectContract extends Contract {
  protected ObjectContract(TestEngine engine) {
    super(engine);
  }

  @Test
  void viewsAndRoutinesAreCreatedInOrderAndFollowThePublisher() {
    String in = engine.schema() + ".";
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "INSERT INTO t VALUES (1, 10)",
        "CREATE TABLE unpublished (id int)",
        engine.function("z_scale", "@n * 2"),
        "CREATE VIEW y_scaled AS SELECT id, " + in + "z_scale(v) AS w FROM t",
        "CREATE VIEW x_total AS SELECT sum(w) AS total FROM y_scaled",
        "CREATE VIEW lacking AS SELECT id FROM unpublished",
        "CREATE VIEW theirs AS SELECT 1 AS one",
        engine.procedure("note", "", "INSERT INTO " + in + "t VALUES (99, 1)"));
    subscriber.run("CREATE VIEW theirs AS SELECT 2 AS one");
    Replica replica =
        pipeline
            .tables("t")
            .also("*", Map.of("kind", "View"))
            .also("z_scale", Map.of("kind", "Function"))
            .also("note", Map.of("kind", "Procedure"))
            .also("Typo", Map.of("kind", "Procedure"))
            .subscribe(subscriber);

    replica
        .awaitRows("SELECT * FROM x_total", "20")
        .awaitNotice("view " + in + "lacking cannot be created")
        .awaitNotice("view " + in + "theirs cannot be created");
    assertThat(subscriber.rows("SELECT * FROM theirs")).containsExactly("2");
    assertThat(subscriber.run(engine.call("note")).rows("SELECT * FROM x_total"))
        .containsExactly("22");
    Await.until(
        () ->
            assertThat(pipeline.status().status("notices").toString())
                .contains("no procedure " + in + "Typo"));

    publisher.transaction(
        "DROP VIEW x_total",
        "DROP VIEW y_scaled",
        "DROP VIEW lacking",
        "DROP VIEW theirs",
        "DROP PROCEDURE note",
        "CREATE VIEW y_scaled AS SELECT " + in + "z_scale(v) + 100 AS w FROM t",
        "CREATE VIEW x_total AS SELECT sum(w) AS total FROM y_scaled");
    replica.awaitRows("SELECT * FROM x_total", "222");
    Await.until(
        () -> assertThat(replica.status().status("notices").toString()).doesNotContain("cannot"));
    assertThatThrownBy(() -> subscriber.run(engine.call("note"))).hasMessageContaining("note");
    assertThat(subscriber.rows("SELECT * FROM theirs")).containsExactly("2");
  }

  @Test
  void copiedConstraintsAndTriggersHoldForLocalWritesOnly() {
    publisher
        .run(
            "CREATE TABLE parent (id int PRIMARY KEY)",
            "INSERT INTO parent VALUES (1)",
            "CREATE TABLE child (id int PRIMARY KEY, parent int, n int, CONSTRAINT belongs FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE, CONSTRAINT positive CHECK (n > 0))",
            "CREATE TABLE audit (id int PRIMARY KEY)")
        .run(
            engine.trigger(
                "noted",
                "child",
                "INSERT INTO "
                    + engine.schema()
                    + ".audit SELECT max(id) FROM "
                    + engine.schema()
                    + ".child"));
    Replica replica =
        pipeline
            .tables("parent", "audit")
            .also("child", Map.of("copy", List.of("ForeignKeys", "Checks", "Triggers")))
            .subscribe(subscriber);

    // The trigger is the last to be created.
    Await.until(
        () -> {
          subscriber.run("DELETE FROM child", "INSERT INTO child VALUES (7, 1, 1)");
          assertThat(subscriber.rows("SELECT * FROM audit")).containsExactly("7");
        });
    assertThatThrownBy(() -> subscriber.run("INSERT INTO child VALUES (8, 2, 1)"))
        .hasMessageContaining("belongs");
    assertThatThrownBy(() -> subscriber.run("INSERT INTO child VALUES (8, 1, -1)"))
        .hasMessageContaining("positive");
    assertThat(replica.status().status("notices").toString()).doesNotContain("positive");
    subscriber.run("DELETE FROM child", "DELETE FROM audit");

    if (engine.has(Capability.EXEMPT_CONSTRAINTS)) {
      publisher.run("INSERT INTO child VALUES (1, 1, 1)", "DELETE FROM parent");
      publisher.transaction(
          "ALTER TABLE child DROP CONSTRAINT positive", "INSERT INTO child VALUES (2, NULL, -1)");
      replica.awaitSame().awaitReady();
    }
  }

  @Test
  void newObjectAndARowInConflictArePassedInOneGroup() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
    pipeline.tables("t").also("*", Map.of("kind", "View"));
    Replica replica = pipeline.replica(subscriber).set("onConflict", "Skip").save().awaitReady();
    Replica witness = pipeline.subscribe(engine.newSubscriber());

    replica.inOneGroup(
        () -> {
          subscriber.run("INSERT INTO t VALUES (1)");
          publisher.run("CREATE VIEW v AS SELECT id FROM t");
          witness.awaitRows("SELECT * FROM v");
          publisher.run("INSERT INTO t VALUES (1), (2)");
          witness.awaitSame();
        });

    replica.awaitRows("SELECT * FROM v", "1", "2");
  }

  @Test
  void snapshotPublicationMayHaveOnlyObjects() {
    publisher.run("CREATE VIEW v AS SELECT 1 AS one");
    Replica replica =
        pipeline
            .set("type", "Snapshot")
            .set("capture", null)
            .also("v", Map.of("kind", "View"))
            .replica(subscriber)
            .save();
    replica.awaitRows("SELECT * FROM v", "1");

    publisher.transaction("DROP VIEW v", "CREATE VIEW v AS SELECT 2 AS one");
    pipeline.annotate("sync", "1");

    replica.awaitRows("SELECT * FROM v", "2");
  }
}
