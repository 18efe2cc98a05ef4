package dev.broadsheet.distribution.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One subscription's figures over the last hour, as far as this instance has seen them. */
public final class Samples {
  private static final long KEPT_MILLIS = Duration.ofHours(1).toMillis();

  /** Older ones than this are thinned out. */
  private static final long DENSE_MILLIS = Duration.ofMinutes(5).toMillis();

  private static final long SPARSE_MILLIS = Duration.ofSeconds(15).toMillis();

  private final Deque<Sample> sparse = new ArrayDeque<>();
  private final Deque<Sample> dense = new ArrayDeque<>();
  private volatile Optional<Forecast> forecast = Optional.empty();

  /** A sample as the API shows it. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Point(
      Instant at,
      @Nullable Double rowsPerSecond,
      @Nullable Double latencySeconds,
      @Nullable Long undistributedCommands) {}

  synchronized void add(Sample next) {
    // A clock that is set back would leave no time between two of them.
    Stream.of(sparse, dense).forEach(all -> all.removeIf(it -> it.millis() >= next.millis()));
    dense.addLast(next);
    while (dense.getFirst().millis() < next.millis() - DENSE_MILLIS) {
      Sample old = dense.removeFirst();
      if (sparse.isEmpty() || old.millis() - sparse.getLast().millis() >= SPARSE_MILLIS) {
        sparse.addLast(old);
      }
    }
    sparse.removeIf(it -> it.millis() < next.millis() - KEPT_MILLIS);
    forecast = Forecast.from(List.copyOf(dense));
  }

  Optional<Forecast> forecast() {
    return forecast;
  }

  /** The oldest first. */
  public synchronized List<Point> points() {
    List<Point> points = new ArrayList<>();
    Sample before = null;
    for (Sample it : Stream.concat(sparse.stream(), dense.stream()).toList()) {
      points.add(
          new Point(
              Instant.ofEpochMilli(it.millis()),
              before == null
                  ? null
                  : it.rowsPerSecondSince(before).stream().boxed().findAny().orElse(null),
              it.latency() < 0 ? null : Double.valueOf(Math.round(it.latency() * 1000.0) / 1000.0),
              it.backlog() < 0 ? null : Long.valueOf(it.backlog())));
      before = it;
    }
    return points;
  }
}
