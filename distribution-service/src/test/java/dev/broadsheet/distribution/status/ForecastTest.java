package dev.broadsheet.distribution.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.broadsheet.resources.Trend;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A subscriber that commits in steps, under a steady load, sampled every three seconds. */
class ForecastTest {
  private final Samples samples = new Samples();

  @ParameterizedTest
  @CsvSource({
    // backlog, arrivals and deliveries a second, seconds between commits
    "100000, 0, 1000, 1",
    "100000, 500, 1000, 1",
    "400000, 200, 1000, 9",
    "900000, 0, 1000, 45",
    "50000, 4000, 5000, 1"
  })
  void timeToCatchUpProvesAboutRight(long backlog, long arriving, long delivering, int step) {
    long whole = backlog / (delivering - arriving);
    for (int second = 0; second < whole * 0.8; second += 3) {
      add(second, backlog, arriving, delivering, step);
      if (second > 2 * step + 6) {
        Forecast forecast = samples.forecast().orElseThrow();
        assertThat(forecast.trend()).as("at %d s", second).isEqualTo(Trend.CatchingUp);
        assertThat(forecast.seconds())
            .as("at %d s", second)
            .isCloseTo(whole - second, withinPercentage(15));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1050, 1000, 1", "2000, 1000, 9", "10, 0, 1"})
  void backlogThatGrowsHoweverSlowlyIsFallingBehindAtEveryMoment(
      long arriving, long delivering, int step) {
    for (int second = 0; second < 120; second += 3) {
      add(second, 5000, arriving, delivering, step);
      if (second > 0) {
        assertThat(samples.forecast().map(Forecast::trend))
            .as("at %d s", second)
            .contains(Trend.FallingBehind);
      }
    }
  }

  @Test
  void commandsOnTheirWayAreKeepingUpUnlessNothingAppliesThem() {
    samples.add(new Sample(0, true, 0, 5000, -1, 0.2f, 0.1f));
    assertThat(samples.forecast().map(Forecast::trend)).contains(Trend.KeepingUp);
    samples.add(new Sample(3000, false, 0, 1, -1, 0.2f, 0.1f));
    assertThat(samples.forecast().map(Forecast::trend)).contains(Trend.FallingBehind);
  }

  @Test
  void captureThatIsBehindCountsThoughNothingWaitsInKafka() {
    samples.add(new Sample(0, true, 0, 0, -1, 100, 100));
    samples.add(new Sample(3000, true, 9, 0, -1, 102, 102));
    assertThat(samples.forecast().map(Forecast::trend)).contains(Trend.FallingBehind);
    samples.add(new Sample(6000, true, 99, 0, -1, 88, 88));
    assertThat(samples.forecast()).contains(new Forecast(Trend.CatchingUp, 44L));
  }

  @Test
  void lastHourIsKeptInBoundedRoom() {
    for (int second = 0; second <= 7200; second += 3) {
      add(second, 10_000, 100, 100, 1);
    }
    List<Samples.Point> points = samples.points();
    assertThat(points).hasSizeLessThan(350);
    assertThat(points.get(0).at().getEpochSecond()).isBetween(3600L, 3615L);
    assertThat(points.subList(1, points.size())).allMatch(it -> it.rowsPerSecond() == 100);
  }

  private void add(int second, long backlog, long arriving, long delivering, int step) {
    long delivered = (long) (second / step) * step * delivering;
    samples.add(
        new Sample(
            second * 1000L,
            true,
            delivered,
            backlog + second * arriving - delivered,
            -1,
            60,
            0.1f));
  }
}
