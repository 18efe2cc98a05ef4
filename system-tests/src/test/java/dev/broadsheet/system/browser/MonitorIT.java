package dev.broadsheet.system.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.cli.Command;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;

/** What Replication Monitor says of one subscription. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class MonitorIT extends MonitorPage {
  private static final String HOSTILE = "<img src=x onerror=alert(1)>";

  @Test
  void chartsHaveWhatWasBeforeThePageWasLoadedAndABacklogThatGrowsIsFallingBehind()
      throws Exception {
    Replica paused = Bank.create(pipeline, publisher).replica(engine.newSubscriber());
    Replica replica = pipeline.subscribe(subscriber);
    paused.awaitReady().pause();
    open(replica);
    try (Loop load = Bank.transfers(publisher)) {
      await("topology", pipeline.name(), "Transactional", replica.name(), "Replicating", "Paused");
      Await.until(() -> assertThat(points("throughput")).isGreaterThan(2));
      await("backlog", "Keeping up");
      choose(paused);
      await("backlog", "Falling behind");
      load.check();
    }
    choose(replica);
    Await.until(() -> assertThat(text("rate")).contains("\n0\n"));

    browser.navigate().refresh();
    Await.until(() -> assertThat(points("throughput")).isGreaterThan(2));
    assertThat(points("latency")).isGreaterThan(2);
    assertThat(browser.manage().logs().get("browser").getAll())
        .as("errors, and what could not be loaded")
        .isEmpty();
  }

  /** The subscriber's trigger sets the pace, so the machine's speed plays little part. */
  @Test
  void slowSubscriberFallsBehindStandsOutAndCatchesUpAboutWhenThePageSays() throws Exception {
    publisher.run("CREATE TABLE t (id serial PRIMARY KEY, pad text)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run(
        "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(0.02); RETURN NEW; END $$",
        "CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION slow()",
        "ALTER TABLE t ENABLE ALWAYS TRIGGER slow");
    replica.annotate("retry", "1");
    open(replica);
    String rows =
        "INSERT INTO t (pad) SELECT (SELECT string_agg(md5(random()::text || i || j), '') FROM generate_series(1, 300) j) FROM generate_series(1, 200) i";
    Await.until(
        () -> {
          publisher.run(rows);
          assertThat(text("backlog")).contains("Falling behind");
          assertThat(Long.parseLong(publisher.rows("SELECT count(*) FROM t").get(0)))
              .isGreaterThan(7000);
        });

    Pattern estimate = Pattern.compile("About (\\d+) s to catch up");
    await("summary", "1 behind");
    assertThat(link(replica).findElement(By.cssSelector(".badge.bad")).getText())
        .endsWith(" behind");
    assertThat(link(replica).findElements(By.cssSelector(".good"))).isEmpty();
    screenshot("behind");
    Await.until(() -> assertThat(text("backlog")).containsPattern(estimate));
    long said =
        Long.parseLong(
            estimate.matcher(text("backlog")).results().findFirst().orElseThrow().group(1));
    Instant from = Instant.now();
    Await.until(
        () -> assertThat(replica.status().status("undistributedCommands").asLong()).isZero());
    assertThat(Duration.between(from, Instant.now()).toSeconds())
        .isBetween(said / 2 - 5, said * 3 / 2 + 5);
    await("backlog", "Keeping up");
  }

  @Test
  void barFollowsRowsAndGivesTheTimeLeft() {
    publisher.run(
        "CREATE TABLE a (id int PRIMARY KEY)",
        "CREATE TABLE b (LIKE a INCLUDING ALL)",
        "CREATE TABLE c (LIKE a INCLUDING ALL)",
        "CREATE TABLE large (LIKE a INCLUDING ALL)",
        "INSERT INTO large SELECT generate_series(1, 400000)",
        "ANALYZE");
    open(
        pipeline
            .tables("a", "b", "c", "large")
            .set("snapshot", Map.of("maxRowsPerSecond", 2000))
            .replica(subscriber)
            .save());

    await("pass", "3 of 4 tables", "of about 400,000 rows", " left");
    assertThat(
            Double.parseDouble(
                browser.findElement(By.tagName("progress")).getDomProperty("position")))
        .isBetween(0.001, 0.5);
    await("tables", "Copying", "of 400,000");
  }

  @Test
  void mismatchShowsInTheHeaderTheTopologyAndTheTablesAndItsCutListSaysSo() {
    publisher.run(
        "CREATE TABLE a (id int PRIMARY KEY)",
        "CREATE TABLE z (id int PRIMARY KEY)",
        "INSERT INTO z SELECT generate_series(1, 50)");
    Replica replica = pipeline.tables("a", "z").subscribe(subscriber);
    open(replica);
    subscriber.run("DELETE FROM z WHERE id <= 27");
    replica.check("validate", "1");

    await("summary", "1 with rows that differ");
    assertThat(link(replica).getText()).contains("Rows differ");
    await("validation", "Mismatch", "And 7 more.");
    await("health", " repair " + replica.name());
    Await.until(
        () ->
            assertThat(text("tables"))
                .containsSubsequence("public.z", "27 differ", "public.a", "Match"));
  }

  @Test
  void missingRowHasEveryWayOnAndItsKeyItsSpacesAndThenShowsAmongConflictsAndOperations()
      throws Exception {
    publisher.run("CREATE TABLE t (id text PRIMARY KEY)", "INSERT INTO t VALUES ('two  spaces')");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    open(replica);
    List.of(subscriber, publisher).forEach(it -> it.run("DELETE FROM t"));

    await("health", "RowNotFound", "(id = two  spaces)");
    List<String> commands =
        browser.findElements(By.cssSelector("#health code")).stream()
            .map(WebElement::getText)
            .toList();
    assertThat(commands)
        .map(it -> it.split(" ")[1])
        .containsExactly("repair", "reinitialize", "skip", "skip");
    screenshot("stopped");
    Command.pasted(commands.get(2)).finish(0);
    await("recorded", "(id = two  spaces)", "DELETE", "Requested", "Skipped");
    await(
        "operations",
        System.getProperty("user.name"),
        "A skip of",
        "It is Replicating, and was Stopped.");
  }

  @Test
  void killedServiceIsAmongTheRecentErrors() {
    open(Bank.create(pipeline, publisher).subscribe(subscriber));
    await("errors", "None.");
    stack.kill(Service.APPLY);

    await("errors", "Interrupted", "apply, before");
  }

  @Test
  void namesAndValuesAreTextInProgressErrorsAndValidation() {
    String table = Database.quote(HOSTILE);
    publisher.run(
        "CREATE TABLE " + table + " (id text PRIMARY KEY)",
        "INSERT INTO " + table + " SELECT generate_series(1, 50000)");
    Replica replica =
        pipeline
            .tables(HOSTILE)
            .set("snapshot", Map.of("maxRowsPerSecond", 500))
            .replica(subscriber)
            .save();
    open(replica);
    await("pass", "Snapshot", "0 of 1 table,", HOSTILE, "Under way");
    pipeline.set("snapshot", null).save();
    replica.awaitReady();

    List.of(subscriber, publisher)
        .forEach(it -> it.run("INSERT INTO " + table + " VALUES ('<script>alert(2)</script>')"));
    await("health", "Stopped", "DuplicateKey", "<script>alert(2)</script>");
    await("errors", "DuplicateKey", HOSTILE, " repair " + replica.name());
    subscriber.run("INSERT INTO " + table + " VALUES ('<b>extra</b>')");
    replica.set("onConflict", "Skip").save().awaitReady().check("validate", "1");
    await("conflicts", "1");
    await("validation", "Mismatch", HOSTILE, "<b>extra</b>", "Extra");
    assertThat(browser.findElements(By.cssSelector("body img, body script, td b"))).isEmpty();
  }

  @Test
  void showsKeysOnlyThroughTheLinkThatHasTheToken() {
    publisher.run("CREATE TABLE t (id text PRIMARY KEY)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    List.of(subscriber, publisher).forEach(it -> it.run("INSERT INTO t VALUES ('private-key')"));

    browser.get(stack.api().monitor());
    choose(replica);
    await("health", "DuplicateKey");
    await("access", "hidden", "open the link that has the token");
    assertThat(browser.getPageSource()).doesNotContain("private-key");

    browser.get(stack.api().monitor() + "#token=that-of-another-installation");
    await("access", "not this installation's");

    open(replica);
    await("health", "private-key");
    assertThat(browser.getCurrentUrl()).doesNotContain("token");
    browser.navigate().refresh();
    await("health", "private-key");
    assertThat(browser.findElement(By.id("access")).getText()).isEmpty();
  }

  @Test
  void allIsMarkedStaleWhileThereIsNoContactAndGoesOnByItself() throws Exception {
    Replica replica = Bank.create(pipeline, publisher).subscribe(subscriber);
    open(replica);
    await("backlog", "Keeping up");
    ProcessHandle service = stack.process(Service.DISTRIBUTION);
    Stack.signal("STOP", service);
    try {
      await("summary", "Stale: no contact since");
      assertThat(text("problems")).contains("does not answer", "What is shown is from");
      assertThat(List.of(text("health"), link(replica).getText()))
          .allMatch(it -> it.contains("Stale: was Replicating"));
      assertThat(browser.findElements(By.cssSelector(".good"))).isEmpty();
      assertThat(text("backlog")).doesNotContain("Keeping up");
      screenshot("stale");
    } finally {
      service.destroyForcibly();
    }

    Await.until(() -> assertThat(text("problems") + text("access")).isEmpty());
    Await.until(() -> assertThat(text("health")).contains("Replicating").doesNotContain("Stale"));
  }
}
