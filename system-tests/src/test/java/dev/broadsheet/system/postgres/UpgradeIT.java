package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Mesh;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Release;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Goes on from what the first release has stored, while old and new services meet. */
@Isolated
@Tag("thorough")
class UpgradeIT {
  private static final Map<String, Object> SLOW = Map.of("maxRowsPerSecond", 200);
  private static final String WRITER = "SELECT DISTINCT xmin::text FROM a";

  @ParameterizedTest
  @CsvSource({"APPLY, CAPTURE, DISTRIBUTION", "DISTRIBUTION, CAPTURE, APPLY"})
  void everySubscriptionGoesOnWithNoNewCopyOfAFinishedTable(
      Service first, Service second, Service third) throws Exception {
    try (Release release = new Release("3cdbc35", Path.of("target", "upgrade-" + first + ".log"))) {
      Stack stack = release.stack();
      Database publisher =
          Postgres.ENGINE
              .newPublisher()
              .run(
                  "CREATE TABLE a (id int PRIMARY KEY)",
                  "INSERT INTO a VALUES (1)",
                  "CREATE TABLE t (id int PRIMARY KEY, v int)",
                  "INSERT INTO t VALUES (1, 0), (2, 0)",
                  "CREATE UNIQUE INDEX stale ON t (id, v)",
                  "CREATE TABLE z (id int PRIMARY KEY)",
                  "INSERT INTO z SELECT generate_series(1, 100000)");
      Pipeline small = new Pipeline(stack, publisher).tables("a", "t");
      Pipeline large = new Pipeline(stack, publisher).tables("a", "t", "z");
      Replica backlog = small.subscribe(Postgres.ENGINE.newSubscriber()).pause();
      Replica conflict = small.subscribe(Postgres.ENGINE.newSubscriber());
      Replica repair = large.subscribe(Postgres.ENGINE.newSubscriber());
      Mesh mesh = new Mesh(stack, "t");
      List.of(1, 2)
          .forEach(
              id ->
                  mesh.add(
                      id,
                      Postgres.ENGINE.newPublisher().run("CREATE TABLE t (id int PRIMARY KEY)")));
      mesh.connect().node(1).run("INSERT INTO t VALUES (1)");
      mesh.awaitRows("SELECT * FROM t", "1");

      publisher.run(
          "DROP INDEX stale",
          "CREATE INDEX missed ON t (v)",
          "ALTER TABLE t ALTER v SET DEFAULT 3, ALTER v SET NOT NULL");
      backlog.database().run("CREATE INDEX own ON t (v, id)");
      conflict.database().run("DELETE FROM t WHERE id = 1");
      publisher.run("UPDATE t SET v = 1");
      conflict.awaitReason("RowNotFound");
      repair.awaitSame().database().run("DELETE FROM z WHERE id = 7");
      large.set("snapshot", SLOW).save();
      repair.annotate("repair", "public.z@1");
      Replica loading = large.replica(Postgres.ENGINE.newSubscriber()).save();
      Await.until(() -> assertThat(repair.status().message()).isEqualTo("Repairing."));
      Await.until(() -> assertThat(loading.status().message()).contains("2 of 3 tables"));
      List<Replica> all = List.of(backlog, conflict, repair, loading);
      List<List<String>> writers = all.stream().map(it -> it.database().rows(WRITER)).toList();

      int round = 1;
      for (Service service : List.of(first, second, third)) {
        release.upgrade(service);
        publisher.run("UPDATE t SET v = " + ++round);
        mesh.node(2).run("INSERT INTO t VALUES (" + round + ")");
        // An old apply cannot read what a new capture sends, and waits to be replaced.
        if (service != Service.CAPTURE || first == Service.APPLY) {
          mesh.awaitSame();
        }
      }
      large.set("snapshot", null).save();
      conflict.awaitReason("RowNotFound");
      conflict.database().run("INSERT INTO t VALUES (1, 0)");
      backlog.resume();

      assertThat(repair.awaitOutcome("public.z@1").path("repairedRows").asInt()).isEqualTo(1);
      all.forEach(it -> it.awaitReady().awaitSame());
      mesh.awaitReady().awaitRows("SELECT * FROM t", "1", "2", "3", "4");
      assertThat(all.stream().map(it -> it.database().rows(WRITER)))
          .containsExactlyElementsOf(writers);
      backlog.awaitRows(
          "SELECT indexname FROM pg_indexes WHERE tablename = 't'", "t_pkey", "missed", "own");
      for (Replica whole : List.of(repair, loading)) {
        whole.await(
            () -> assertThat(SchemaDump.of(whole.database())).isEqualTo(SchemaDump.of(publisher)));
      }
    }
  }
}
