package dev.broadsheet.distribution.status;

import static dev.broadsheet.distribution.Scene.NOW;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.distribution.Scene;
import dev.broadsheet.model.change.RowDifference;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.resources.TableActivity;
import dev.broadsheet.resources.TableState;
import dev.broadsheet.resources.Validation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusGaugesTest {
  private final Scene scene = new Scene();

  @ParameterizedTest
  @CsvSource({
    // stored commands and their age, applied commands and their age, the two hops
    "10, 9, 10, 9, 0.05, 0.02",
    "10, 60, 10, 60, 60, 0.02",
    "500, 1, 10, 60, 0.05, 59",
    "500, 40, 10, 100, 40, 60"
  })
  void stallIsChargedToTheHopThatHasIt(
      long stored, int storedAge, long applied, int appliedAge, double first, double second) {
    scene.say(
        Agent.DISTRIBUTION, Report.Activity.RUNNING, null, Scene.at(stored, storedAge, false));
    scene.say(Agent.APPLY, Report.Activity.RUNNING, null, Scene.at(applied, appliedAge, false));

    assertThat(gauges())
        .containsEntry("broadsheet_publisher_to_distributor_seconds", first)
        .containsEntry("broadsheet_distributor_to_subscriber_seconds", second);
  }

  @Test
  void onlyTheTenBusiestTablesHaveASeriesAndNoneOnceItIsPaused() {
    scene.list(
        IntStream.range(0, 2000)
            .mapToObj(
                it ->
                    new TableReport.Line(
                        "a.t" + it,
                        TableState.Streaming,
                        null,
                        null,
                        null,
                        TableActivity.NONE.at(it)))
            .toList());
    Supplier<List<String>> tables =
        () ->
            StatusGauges.of(
                    new Statuses(
                        Scene.CATALOG,
                        Scene.DECLARED,
                        scene,
                        Scene.NOW,
                        false,
                        null,
                        Scene.COMMANDS))
                .keySet()
                .stream()
                .flatMap(it -> it.tags().stream())
                .filter(it -> it.getKey().equals("table"))
                .map(it -> it.getValue())
                .toList();

    scene.say(Agent.APPLY, Report.Activity.RUNNING, null, null);
    assertThat(tables.get()).hasSize(10).allMatch(it -> it.matches("a.t199\\d"));
    scene.say(Agent.APPLY, Report.Activity.PAUSED, null, null);
    assertThat(tables.get()).isEmpty();
  }

  @Test
  void retentionGoesOnRunningOutWhileCaptureIsDown() {
    scene.say(
        Agent.CAPTURE,
        Report.Activity.RUNNING,
        null,
        Scene.at(0, 600, false).retainedFor(Duration.ofHours(1)));

    assertThat(gauges()).containsEntry("broadsheet_retention_left_seconds", 3000.0);
  }

  @Test
  void validationIsMeasuredAndItsKeysAreKeptFromThoseWhoMayNotSeeValues() {
    Validation found =
        Validation.started("1")
            .plus(
                "1",
                9,
                1,
                false,
                List.of(new Validation.Difference("a.b", RowDifference.Extra, "(id = 7)")))
            .ended(null, Scene.NOW);
    scene.say(
        Agent.APPLY,
        Report.Activity.RUNNING,
        null,
        Scene.at(1, 0, false).with(new Progress.Upkeep(found, 0, 0, 0, false, Map.of()), 1));

    assertThat(gauges()).containsEntry("broadsheet_validation_differing_rows", 1.0);
    assertThat(
            new Statuses(Scene.CATALOG, Scene.DECLARED, scene, NOW, false, null, Scene.COMMANDS)
                .subscriptions()
                .get(0)
                .getStatus()
                .validation()
                .sample())
        .containsExactly(new Validation.Difference("a.b", RowDifference.Extra, null));
  }

  private Map<String, Double> gauges() {
    return StatusGauges.of(
            new Statuses(Scene.CATALOG, Scene.DECLARED, scene, NOW, false, null, Scene.COMMANDS))
        .entrySet()
        .stream()
        .collect(toMap(it -> it.getKey().level().metric(), Map.Entry::getValue));
  }
}
