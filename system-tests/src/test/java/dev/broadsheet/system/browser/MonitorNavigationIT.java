package dev.broadsheet.system.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Replica;
import java.awt.Color;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** Finding one's way in Replication Monitor. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class MonitorNavigationIT extends MonitorPage {
  @Test
  void linkToASubscriptionThatDoesNotExistSaysSo() {
    Bank.create(pipeline, publisher).subscribe(subscriber);
    browser.get(stack.api().monitor() + "#default%2Fnowhere");

    await("health", "There is no subscription default/nowhere");
    assertThat(browser.findElement(By.id("subscription")).isDisplayed()).isFalse();
    assertThat(browser.findElements(By.cssSelector("[aria-current=true]"))).isEmpty();
  }

  @Test
  void selectionAndFocusStayWhileStatesChangeTheOrder() {
    Replica first = Bank.create(pipeline, publisher).subscribe(subscriber);
    Replica second = pipeline.subscribe(engine.newSubscriber());
    Await.until(() -> assertThat(stack.api().subscriptions()).hasSize(2));
    browser.get(stack.api().monitor());
    await("health", first.name());

    second.pause();
    Await.until(
        () ->
            assertThat(text("topology"))
                .containsSubsequence(second.name(), "Paused", first.name()));
    assertThat(text("health")).startsWith(first.name());

    link(second).sendKeys(Keys.ENTER);
    await("health", second.name());
    second.resume().awaitReady();
    Await.until(
        () ->
            assertThat(text("topology"))
                .containsSubsequence(first.name(), second.name())
                .doesNotContain("Paused"));
    assertThat(text("health")).startsWith(second.name());
    assertThat(browser.switchTo().activeElement()).isEqualTo(link(second));
  }

  @Test
  void onAPhoneTheDetailComesIntoViewAndNothingIsWiderThanTheScreen() {
    Replica replica = Bank.create(pipeline, publisher).subscribe(subscriber);
    IntStream.range(0, 8).forEach(any -> pipeline.replica(subscriber).set("paused", true));
    pipeline.save();
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 390, "height", 760, "deviceScaleFactor", 1, "mobile", true));
    open(replica);

    await("tables", "public.bal");
    assertThat(number("document.getElementById('health').getBoundingClientRect().top"))
        .isBetween(-1.0, 380.0);
    assertThat(number("document.documentElement.scrollWidth")).isEqualTo(390);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dark", "light"})
  void chartsAreReadableAlsoWhenTheColoursChangeUnderThem(String scheme) throws Exception {
    emulate(scheme.equals("dark") ? "light" : "dark");
    open(Bank.create(pipeline, publisher).subscribe(subscriber));
    Await.until(() -> assertThat(points("latency")).isGreaterThan(1));
    emulate(scheme);

    for (String drawn :
        List.of(
            "scales.x.getLabelItems()[0].options.color",
            "scales.y.getLabelItems()[0].options.color",
            "getDatasetMeta(0).dataset.options.borderColor")) {
      Await.until(
          () ->
              assertThat(
                      contrast(
                          colour("Chart.getChart('latency')." + drawn),
                          colour(
                              "getComputedStyle(document.querySelector('.charts section')).backgroundColor")))
                  .as(drawn)
                  .isGreaterThan(4.5));
    }
    screenshot(scheme);
  }

  @Test
  void worstOfTwoHundredSubscriptionsAndOfTwoThousandTablesComeFirstAndTheSearchFindsAny()
      throws Exception {
    for (int i = 0; i < 2000; i += 200) {
      publisher.run(
          "DO $$ BEGIN FOR i IN "
              + i
              + ".."
              + (i + 199)
              + " LOOP EXECUTE format('CREATE TABLE t%s (id int PRIMARY KEY)', i); END LOOP; END $$");
    }
    List<Replica> others =
        IntStream.range(0, 199)
            .mapToObj(any -> pipeline.replica(subscriber).set("paused", true))
            .toList();
    Replica replica = pipeline.wholeSchema().subscribe(subscriber);
    subscriber.run("INSERT INTO t1777 VALUES (1)");
    replica.check("validate", "public.t1777@1");
    Await.until(() -> assertThat(stack.api().subscriptions()).hasSize(200));

    browser.get(stack.installation().monitor());
    await("health", replica.name(), "Rows differ");
    assertThat(browser.findElement(By.cssSelector("nav a"))).isEqualTo(link(replica));
    await("tables", "And 1,975 more");
    assertThat(browser.findElement(By.cssSelector("#tables td")).getText())
        .isEqualTo("public.t1777");
    screenshot("many");

    browser.findElement(By.id("table-search")).sendKeys("T1999");
    assertThat(browser.findElements(By.cssSelector("#tables td:first-child")))
        .map(WebElement::getText)
        .containsExactly("public.t1999");
    browser.findElement(By.id("search")).sendKeys(others.get(150).name());
    assertThat(browser.findElements(By.cssSelector("nav a")))
        .containsExactly(link(others.get(150)));
  }

  private void emulate(String scheme) {
    browser.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  private double number(String expression) {
    return ((Number) browser.executeScript("return " + expression)).doubleValue();
  }

  private Color colour(String expression) {
    return Color.decode(
        (String)
            browser.executeScript(
                "const pen = new OffscreenCanvas(1, 1).getContext('2d'); pen.fillStyle = "
                    + expression
                    + "; return pen.fillStyle"));
  }

  /** As WCAG 2 defines it. */
  private static double contrast(Color one, Color other) {
    double ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
    return Math.max(ratio, 1 / ratio);
  }

  private static double luminance(Color colour) {
    DoubleUnaryOperator linear =
        it -> it <= 0.04045 ? it / 12.92 : Math.pow((it + 0.055) / 1.055, 2.4);
    float[] parts = colour.getRGBColorComponents(null);
    return 0.2126 * linear.applyAsDouble(parts[0])
        + 0.7152 * linear.applyAsDouble(parts[1])
        + 0.0722 * linear.applyAsDouble(parts[2]);
  }
}
