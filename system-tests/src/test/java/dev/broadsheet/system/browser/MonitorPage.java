package dev.broadsheet.system.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.postgres.Postgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Replication Monitor in headless Chromium. Each test leaves a screenshot in the target folder. */
abstract class MonitorPage extends Contract {
  protected ChromeDriver browser;

  protected MonitorPage() {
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
      screenshot(test.getTestMethod().orElseThrow().getName());
    } finally {
      browser.quit();
    }
  }

  protected void open(Replica replica) {
    browser.get(stack.installation().monitor());
    choose(replica);
  }

  protected void choose(Replica replica) {
    Await.until(() -> link(replica).click());
    await("health", replica.name());
  }

  protected void await(String id, String... texts) {
    Await.until(() -> assertThat(browser.findElement(By.id(id)).getText()).contains(texts));
  }

  protected WebElement link(Replica replica) {
    return browser.findElement(By.cssSelector("a[href$='%2F" + replica.name() + "']"));
  }

  protected String text(String id) {
    return browser.findElement(By.id(id)).getText();
  }

  /** How many points of a chart are above nothing. */
  protected long points(String chart) {
    return (Long)
        browser.executeScript(
            "return Chart.getChart(arguments[0]).data.datasets[0].data.filter(it => it.y > 0).length",
            chart);
  }

  protected void screenshot(String name) throws IOException {
    Files.write(Path.of("target", name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }
}
