package dev.broadsheet.distribution.status;

import dev.broadsheet.resources.Trend;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a subscription's backlog is heading.
 *
 * <p>A subscriber that is behind commits in large steps, so its backlog rises between two of them
 * even while it is catching up. Its rate is therefore measured from one step to another, and set
 * against the rate at which commands are now arriving.
 *
 * @param seconds until it has caught up, if it is doing so
 */
public record Forecast(Trend trend, @Nullable Long seconds) {
  private static final Forecast KEEPING_UP = new Forecast(Trend.KeepingUp, null);
  private static final Forecast FALLING_BEHIND = new Forecast(Trend.FallingBehind, null);

  /** Under load, some commands are always on their way for up to this many seconds. */
  private static final double IN_FLIGHT = 3;

  /** A method that polls is behind by up to this many seconds, without any backlog. */
  private static final double POLLING = 15;

  private static final double ARRIVALS_OVER = 8;
  private static final double DELIVERIES_OVER = 30;

  /** Takes the latest samples, the oldest first. Empty while they do not tell. */
  static Optional<Forecast> from(List<Sample> samples) {
    Sample now = samples.get(samples.size() - 1);
    if (now.backlog() < 0) {
      return Optional.empty();
    }
    if (!now.running()) {
      return Optional.of(FALLING_BEHIND).filter(any -> now.backlog() > 0);
    }
    Sample lately =
        samples.stream()
            .filter(it -> it.backlog() >= 0 && now.secondsSince(it) <= ARRIVALS_OVER + IN_FLIGHT)
            .findFirst()
            .orElse(now);
    return now.backlog() > 0 && now.latency() - now.captureLatency() > IN_FLIGHT
        ? ofApply(samples, lately, now)
        : Optional.of(ofCapture(lately, now));
  }

  private static Forecast ofCapture(Sample lately, Sample now) {
    double gained = lately.captureLatency() - now.captureLatency();
    if (now.captureLatency() <= POLLING || gained == 0) {
      return KEEPING_UP;
    }
    return gained < 0
        ? FALLING_BEHIND
        : catchingUp(now.captureLatency() * now.secondsSince(lately) / gained);
  }

  private static Optional<Forecast> ofApply(List<Sample> samples, Sample lately, Sample now) {
    double arriving =
        lately.equals(now)
            ? 0
            : (now.delivered() + now.backlog() - lately.delivered() - lately.backlog())
                / now.secondsSince(lately);
    List<Sample> steps = new ArrayList<>();
    for (int i = samples.size() - 1;
        i > 0 && samples.get(i).running() && samples.get(i).backlog() > 0;
        i--) {
      Sample step = samples.get(i);
      if (step.delivered() > samples.get(i - 1).delivered()
          && (steps.size() < 2 || now.secondsSince(step) <= DELIVERIES_OVER)) {
        steps.add(step);
      }
    }
    if (steps.size() < 2) {
      return Optional.of(FALLING_BEHIND).filter(any -> arriving > 0);
    }
    Sample last = steps.get(0);
    Sample first = steps.get(steps.size() - 1);
    double waited = now.secondsSince(last);
    if (waited > 2 * last.secondsSince(first) / (steps.size() - 1) + IN_FLIGHT) {
      return Optional.of(FALLING_BEHIND);
    }
    double delivering = (last.delivered() - first.delivered()) / last.secondsSince(first);
    return Optional.of(
        delivering > arriving
            ? catchingUp((now.backlog() - waited * delivering) / (delivering - arriving))
            : FALLING_BEHIND);
  }

  private static Forecast catchingUp(double seconds) {
    return new Forecast(Trend.CatchingUp, Math.max(1, Math.round(seconds)));
  }
}
