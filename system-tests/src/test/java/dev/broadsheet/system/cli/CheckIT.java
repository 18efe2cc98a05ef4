package dev.broadsheet.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.TestEngine;
import dev.broadsheet.system.postgres.Postgres;
import dev.broadsheet.system.sqlserver.SqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code broadsheet check}, and a set-up that an administrator runs from its script. */
class CheckIT {
  static Stream<TestEngine> engines() {
    return Stream.of(Postgres.ENGINE, SqlServer.CDC, SqlServer.TRACKING);
  }

  @ParameterizedTest
  @MethodSource("engines")
  void checkChangesNothingAndSaysWhatTheStatusSays(TestEngine engine) throws Exception {
    Database publisher = engine.newPublisher().run("CREATE TABLE t (id int PRIMARY KEY)");
    Database subscriber = engine.newSubscriber();
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      pipeline.replica(subscriber);

      assertThat(new Command("check", folder(pipeline)).finish(0))
          .contains(
              "Publication " + pipeline.name() + ": ready",
              "A snapshot copies 1 table",
              "Subscription");
      assertThat(engine.footprint(publisher)).isEmpty();
      assertThat(engine.footprint(subscriber)).isEmpty();

      String report = new Command("check", folder(pipeline.tables("t", "nowhere"))).finish(1);
      assertThat(report.replaceAll("\\s+", " "))
          .contains(pipeline.save().awaitReason("TableNotFound").message());
    }
  }

  @ParameterizedTest
  @MethodSource("engines")
  void checkListsWhatASubscriberLacks(TestEngine engine) throws Exception {
    Database publisher =
        engine
            .newPublisher()
            .run("CREATE TABLE t (id int PRIMARY KEY, CONSTRAINT positive CHECK (id > 0))");
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      pipeline.subscribe(engine.newSubscriber()).awaitNotice("check positive");

      assertThat(new Command("check", folder(pipeline)).finish(0))
          .contains("was created without: check positive");
    }
  }

  @Test
  void tableThatHasNotBeenAnalysedIsNeverSaidToHaveNoRows() throws Exception {
    Database publisher =
        Postgres.ENGINE
            .newPublisher()
            .run(
                "CREATE TABLE t (id int PRIMARY KEY) WITH (autovacuum_enabled = off)",
                "INSERT INTO t SELECT generate_series(1, 1234)",
                "SELECT pg_stat_force_next_flush()");
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      assertThat(new Command("check", folder(pipeline)).finish(0)).contains("about 1,234 rows");

      publisher.run("SELECT pg_stat_reset()");
      assertThat(new Command("check", folder(pipeline)).finish(0))
          .contains("How many rows is not known")
          .doesNotContain("about");
    }
  }

  @Test
  void checkListsBeforehandWhatAnotherEngineCannotTake() throws Exception {
    Database subscriber =
        SqlServer.CDC
            .newSubscriber()
            .run("CREATE TABLE old (id int PRIMARY KEY, at datetime, amount money)");
    Database publisher =
        Postgres.ENGINE
            .newPublisher()
            .run(
                "CREATE TABLE t (id int PRIMARY KEY CHECK (id > 0), v text DEFAULT md5('a') CONSTRAINT shaped CHECK (v ~ '^a'))",
                "CREATE TABLE old (id int PRIMARY KEY, at timestamp(6), amount numeric(19, 4))",
                "CREATE VIEW recent AS SELECT id FROM t");
    try (Pipeline pipeline = new Pipeline(publisher).tables("t", "old")) {
      pipeline.replica(subscriber);

      assertThat(new Command("check", folder(pipeline)).finish(1))
          .contains(
              "the default of v, md5('a'::text)",
              "check shaped of public.t, (v ~ '^a'::text), has no",
              "view public.recent, CREATE VIEW",
              "which 1 of them",
              "Column [at] of dbo.old")
          .doesNotContain("[amount]");
      assertThat(SqlServer.CDC.footprint(subscriber)).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("engines")
  void manualSetUpRunsNoDdlAndItsScriptIsEnough(TestEngine engine) throws Exception {
    Database publisher =
        engine
            .newPublisher()
            .run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Map<String, String> capture = new HashMap<>(engine.capture());
    capture.put("setup", "Manual");
    try (Pipeline pipeline = new Pipeline(publisher).tables("t").set("capture", capture)) {
      Replica replica = pipeline.replica(engine.newSubscriber()).save();
      assertThat(pipeline.awaitReason("SetupNeeded").message())
          .contains(" check " + pipeline.stack().resources() + " --script");
      assertThat(engine.footprint(publisher)).isEmpty();

      publisher.run(
          new Command("check", folder(pipeline), "--script").standardOutput().split("(?m)^GO\\R"));

      replica.awaitReady();
      publisher.run("INSERT INTO t VALUES (2)");
      replica.awaitSame();
      assertThat(new Command("check", folder(pipeline), "--script").standardOutput())
          .contains("nothing to run");
    }
  }

  private static Path folder(Pipeline pipeline) throws IOException {
    return Files.writeString(Scratch.folder().resolve("all.yaml"), pipeline.yaml()).getParent();
  }
}
