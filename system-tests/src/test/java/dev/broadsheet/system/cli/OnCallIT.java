package dev.broadsheet.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.postgres.Postgres;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The commands that get a DBA through a bad night, in a folder. */
class OnCallIT extends Contract {
  OnCallIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void everyWayOnFromAMissingRowCanBePasted() throws Exception {
    String table = Database.quote("it's  $HOME");
    publisher.run(
        "CREATE TABLE " + table + " (id int PRIMARY KEY, n int)",
        "INSERT INTO " + table + " SELECT generate_series(1, 9), 0");
    Replica replica = pipeline.tables("it's  $HOME").subscribe(subscriber);
    awaitOperations(replica, "It is Replicating");
    String written = Files.readString(stack.resources().resolve(pipeline.name() + ".yaml"));
    subscriber.run("DELETE FROM " + table + " WHERE id IN (1, 2)");
    publisher.run("UPDATE " + table + " SET n = 1 WHERE id <= 3");
    awaitOperations(replica, "It is Stopped, and was Replicating. RowNotFound");

    assertThat(paste(replica, " skip .*#", 1)).contains("not replicating. RowNotFound", "(id = 2)");
    assertThat(paste(replica, " skip .*#", 0)).contains(replica.name() + ": replicating.");
    assertThat(subscriber.rows("SELECT id FROM " + table + " WHERE n = 1")).containsExactly("3");

    publisher.run("UPDATE " + table + " SET n = 2 WHERE id <= 3");
    paste(replica, " skip [^#]*$", 0);
    assertThat(subscriber.rows("SELECT id FROM " + table + " WHERE n = 2")).isEmpty();

    publisher.run("UPDATE " + table + " SET n = 3 WHERE id = 1");
    assertThat(paste(replica, " repair ", 0))
        .contains("rows corrected: 3, of 9", "Missing", "(id = 1)");
    assertThat(subscriber.content(table, publisher.columns(table)))
        .isEqualTo(publisher.content(table, publisher.columns(table)));

    subscriber.run("DELETE FROM " + table + " WHERE id = 5");
    publisher.run("UPDATE " + table + " SET n = 4");
    assertThat(paste(replica, " reinitialize ", 0)).contains("has been copied again");
    assertThat(subscriber.rows("SELECT count(*) FROM " + table + " WHERE n = 4"))
        .containsExactly("9");

    Await.until(
        () ->
            assertThat(stack.api().conflicts(replica.status()).findValuesAsText("resolution"))
                .contains("Reinitialized"));
    assertThat(run(0, "conflicts", replica.name()))
        .contains(
            "Skipped: UPDATE of public." + table + " (id = 2), Requested",
            "Repaired: UPDATE",
            "subscriber: {\"id\":\"3\",\"n\":\"1\"}");
    assertThat(run(0, "history", replica.name()))
        .containsPattern("Requested +" + System.getProperty("user.name") + " +A skip of ")
        .containsSubsequence(
            "Created",
            "Copied",
            "It is Stopped, and was Replicating. RowNotFound",
            "A repair of public.",
            "Repaired",
            "A new copy of",
            "RowsReplaced")
        .doesNotContain("(id = ");
    assertThat(stack.resources().resolve(pipeline.name() + ".yaml")).hasContent(written);
  }

  @Test
  void pauseStandsUntilResumeWhichWaitsForTheBacklogAndRetrySaysWhetherItHelped() throws Exception {
    publisher.run("CREATE TABLE a (id int PRIMARY KEY)", "CREATE TABLE b (id int PRIMARY KEY)");
    Replica replica = pipeline.tables("a", "b").subscribe(subscriber);
    assertThat(run(2, "pause", replica.name() + "x"))
        .contains("The nearest is " + replica.name() + ".");
    assertThat(run(2, "repair", replica.name(), "--table", "B"))
        .contains("The nearest is public.b.");
    assertThat(run(2, "reinitialize", pipeline.name()))
        .contains("write: publication " + pipeline.name());

    run(0, "pause", replica.name());
    assertThat(replica.status().phase()).isEqualTo("Paused");
    publisher.run("INSERT INTO a SELECT generate_series(1, 5000)");
    subscriber.run("INSERT INTO a VALUES (4000)", "INSERT INTO b VALUES (1)");
    run(0, "sync", "publication", pipeline.name());
    assertThat(replica.status().status("undistributedCommands").asLong()).isEqualTo(5000);
    run(0, "repair", "publication", pipeline.name(), "--table", "public.b", "--no-wait");
    assertThat(run(2, "repair", replica.name(), "--table", "public.a"))
        .contains("earlier repair of public.b, which this would cancel");

    assertThat(Command.pasted(replica.awaitReason("Paused").remedies().get(0)).finish(1))
        .contains("resumed, but not replicating. DuplicateKey");
    run(1, "retry", replica.name());
    subscriber.run("DELETE FROM a");
    run(0, "retry", replica.name());
    assertThat(subscriber.rows("SELECT count(*) FROM a UNION ALL SELECT count(*) FROM b"))
        .containsExactly("5000", "0");
  }

  @Test
  void publicationsSkipsAddUpAndItsNoticeTakesThemBack() throws Exception {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    run(0, "skip", "publication", pipeline.name(), "public.t#2", "--no-wait");
    run(0, "skip", "publication", pipeline.name(), "public.t#3");
    publisher.run("INSERT INTO t SELECT generate_series(1, 4)");
    replica.awaitRows("SELECT id FROM t", "1", "4");

    Command.pasted(pipeline.status().notices().get(0).split("`")[1]).finish(0);
    replica.awaitSame();
  }

  @Test
  void subscriptionThatCannotTakeAPublicationsRequestKeepsNoOtherFromIt() throws Exception {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Replica messages = pipeline.tables("t").messages("changes." + pipeline.name());
    Replica replica = pipeline.subscribe(subscriber);
    subscriber.run("DELETE FROM t");

    assertThat(run(2, "repair", "publication", pipeline.name()))
        .contains(messages.name() + ": not asked.", replica.name() + ": rows corrected: 1");
  }

  @Test
  void syncHasAScheduledSubscriptionCatchUp() throws Exception {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
    Replica replica = pipeline.tables("t").replica(subscriber).set("schedule", "0 0 29 2 *").save();
    replica.awaitReason("Waiting");
    publisher.run("INSERT INTO t VALUES (1)");

    run(0, "sync", pipeline.name());
    run(0, "sync", replica.name());
    assertThat(subscriber.rows("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void tablesCountsEachChangeOnceThroughAStopAndTheHistoryHasWhatNobodyAskedFor() throws Exception {
    publisher.run(
        "CREATE TABLE busy (id int PRIMARY KEY, n int)",
        "CREATE TABLE quiet (id int PRIMARY KEY)",
        "INSERT INTO quiet SELECT generate_series(1, 30)");
    Replica replica = pipeline.tables("busy", "quiet").subscribe(subscriber);
    subscriber.run("INSERT INTO busy VALUES (900, 0)", "DELETE FROM quiet WHERE id <= 25");
    publisher.transaction(
        "INSERT INTO busy SELECT generate_series(1, 1000), 0",
        "UPDATE busy SET n = 1 WHERE id <= 20",
        "DELETE FROM busy WHERE id <= 3");
    replica.awaitReason("DuplicateKey");
    replica.set("onConflict", "Overwrite").save().awaitReady();
    assertThat(run(1, "validate", replica.name(), "--table", "public.quiet"))
        .contains("And 5 more.", " repair " + replica.name());
    run(0, "validate", replica.name(), "--table", "public.busy");

    Await.until(() -> assertThat(replica.tables().findValues("validation")).hasSize(2));
    assertThat(replica.status().differs()).as("though the last validation matched").isTrue();
    assertThat(run(0, "tables", replica.name()))
        .containsPattern(
            "public.quiet +Streaming +\\S+ s +30 +0 +0 +0 +0.0 +- +0 +25 differ, 20.*\n"
                + "public.busy +Streaming +\\S+ s +997 +1,000 +20 +3 +\\S+ +20\\S+Z +1 +match, 20");
    assertThat(
            new ObjectMapper()
                .readTree(
                    new Command("tables", replica.name(), "--json", "--port", port())
                        .standardOutput())
                .at("/1/activity/updates")
                .asLong())
        .isEqualTo(20);

    run(1, "validate", replica.name());
    run(0, "reinitialize", replica.name());
    assertThat(replica.status().differs()).as("after a new copy").isFalse();

    publisher.run("ALTER TABLE busy ADD note text", "CREATE INDEX by_n ON busy (n)");
    awaitOperations(replica, "added column note", "added index by_n");
    publisher.run(
        "ALTER TABLE busy RENAME note TO remark",
        "ALTER TABLE busy ALTER n TYPE text USING 'n' || n");
    awaitOperations(
        replica,
        "renamed column note to column remark",
        "changed column n",
        "public.busy, whose changes the log did not have whole");
    pipeline.remove(replica);
    awaitOperations(replica, "It is being deleted.", "It has been deleted.");
    assertThat(run(0, "history", replica.name())).contains("Its spec has been edited: onConflict.");
    assertThat(Files.readAllLines(Stack.LOG))
        .filteredOn(
            it ->
                it.contains("Subscription " + replica.name() + ": ")
                    && it.contains("added column note"))
        .hasSize(1);
  }

  @Test
  void checkTellsAStopFromSilenceAndAPauseAndTheCountsOutlastTheServices() throws Exception {
    int port;
    try (Stack own = new Stack(Path.of("target", "on-call.log"), null, Map.of())) {
      port = URI.create(own.api().address()).getPort();
      Object[] check = {"status", "--check", "--port", port};
      publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
      Replica replica = new Pipeline(own, publisher).tables("t").subscribe(subscriber);
      publisher.run("INSERT INTO t VALUES (1), (2)");
      Await.until(
          () ->
              assertThat(
                      subscriber
                          .rows("SELECT value FROM broadsheet.state WHERE name = 'activity'")
                          .get(0))
                  .contains("\"inserts\":2"));
      assertThat(new Command(check).finish(0)).contains("All is well.");

      new Command("pause", replica.name(), "--port", port).finish(0);
      publisher.run("INSERT INTO t VALUES (3)");
      own.kill(Service.APPLY);
      own.kill(Service.DISTRIBUTION);
      Await.until(() -> assertThat(own.api().isInformed()).isTrue());
      // The publication is not Ready either until the new distributor has taken it over.
      Await.until(
          () ->
              assertThat(new Command(check).finish(1))
                  .contains("Not well: Subscription " + replica.name() + " is not Ready."));
      assertThat(replica.status().spec("paused").asBoolean()).isTrue();
      assertThat(subscriber.rows("SELECT id FROM t")).hasSize(2);

      new Command("resume", replica.name(), "--port", port).finish(0);
      Await.until(
          () -> assertThat(replica.tables().at("/0/activity/inserts").asLong()).isEqualTo(3));
      assertThat(new Command("status", "--check", "--max-latency", "0s", "--port", port).finish(1))
          .contains(" s behind.");
    }
    assertThat(new Command("status", "--check", "--port", port).finish(2))
        .contains("does not answer");
  }

  private void awaitOperations(Replica replica, String... texts) {
    Await.until(
        () ->
            assertThat(
                    stack.api().operations(Kind.Subscription, "default", replica.name()).toString())
                .contains(texts));
  }

  /** Runs the one of its remedies that has a pattern, once it has stopped. */
  private String paste(Replica replica, String pattern, int status) throws Exception {
    List<String> remedies = replica.awaitReason("RowNotFound").remedies();
    assertThat(remedies).hasSize(4);
    return Command.pasted(
            remedies.stream()
                .filter(Pattern.compile(pattern).asPredicate())
                .findFirst()
                .orElseThrow())
        .finish(status);
  }

  private String run(int status, Object... words) throws Exception {
    return new Command(Stream.concat(Stream.of(words), Stream.of("--port", port())).toArray())
        .finish(status);
  }

  private int port() {
    return URI.create(stack.api().address()).getPort();
  }
}
