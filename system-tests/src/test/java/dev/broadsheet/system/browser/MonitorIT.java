package dev.broadsheet.system.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.postgres.Postgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Replication Monitor in headless Chromium. Each test leaves a screenshot in the target folder. */
@Execution(ExecutionMode.SAME_THREAD)
class MonitorIT extends Contract {
  private static final String HOSTILE = "<img src=x onerror=alert(1)>";

  private ChromeDriver browser;

  MonitorIT() {
    super(Postgres.ENGINE);
  }

  @BeforeEach
  void startBrowser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(System.getProperty("browser.binary", "/usr/bin/chromium"))
            .addArguments(
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-background-networking",
                "--window-size=1300,1100",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(
                    new File(System.getProperty("browser.driver", "/usr/bin/chromedriver")))
                .build(),
            options);
  }

  @AfterEach
  void stopBrowser(TestInfo test) throws IOException {
    try {
      Files.write(
          Path.of("target", test.getTestMethod().orElseThrow().getName() + ".png"),
          browser.getScreenshotAs(OutputType.BYTES));
    } finally {
      browser.quit();
    }
  }

  private void open(Replica replica) {
    browser.get(stack.installation().monitor());
    choose(replica);
  }

  /** A link is drawn anew when other resources come or go. */
  private void choose(Replica replica) {
    Await.until(() -> browser.findElement(By.partialLinkText(replica.name())).click());
    await("health", replica.name());
  }

  private void await(String id, String... texts) {
    Await.until(() -> assertThat(browser.findElement(By.id(id)).getText()).contains(texts));
  }

  @Test
  void showsTheLoadInItsChartsAndABacklogThatDoesNotShrink() throws Exception {
    Replica paused = Bank.create(pipeline, publisher).replica(engine.newSubscriber());
    Replica replica = pipeline.subscribe(subscriber);
    paused.awaitReady().pause();
    open(replica);
    try (Loop load = Bank.transfers(publisher)) {
      await("topology", pipeline.name(), "Transactional", replica.name(), "Replicating", "Paused");
      for (String chart : List.of("throughput", "latency")) {
        Await.until(
            () ->
                assertThat(
                        (Long)
                            browser.executeScript(
                                "return Chart.getChart(arguments[0]).data.datasets[0].data.filter(it => it.y > 0).length",
                                chart))
                    .isGreaterThan(2));
      }
      await("backlog", "keeping up");
      choose(paused);
      await("backlog", "not catching up");
      load.check();
    }
    assertThat(browser.manage().logs().get("browser").getAll())
        .as("errors, and what could not be loaded")
        .isEmpty();
  }

  @Test
  void estimatesTheTimeToCatchUpFromHowTheBacklogShrinks() {
    browser.get(stack.api().monitor());

    assertThat(
            browser.executeAsyncScript(
                """
        const done = arguments[0];
        import('./monitor/samples.js').then(({ Samples }) => {
          const samples = new Samples();
          samples.add({ deliveredCommands: 0, undistributedCommands: 9000 }, undefined, 0);
          samples.add({ deliveredCommands: 1000, undistributedCommands: 8400 }, undefined, 2000);
          done([samples.latest.throughput, samples.catchUp]);
        });"""))
        .isEqualTo(List.of(500L, 28L));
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
    await(
        "errors", "DuplicateKey", HOSTILE, "annotate the Subscription with broadsheet.dev/repair");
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
  void saysWhenWhatItShowsIsOldAndGoesOnByItself() {
    open(Bank.create(pipeline, publisher).subscribe(subscriber));
    stack.kill(Service.DISTRIBUTION);

    await("problems", "does not answer", "What is shown is from");
    Await.until(() -> assertThat(browser.findElement(By.id("problems")).getText()).isEmpty());
    Await.until(() -> assertThat(browser.findElement(By.id("access")).getText()).isEmpty());
  }
}
