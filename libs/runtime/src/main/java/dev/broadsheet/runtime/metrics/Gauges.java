package dev.broadsheet.runtime.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gauges that come and go. One that stays is never absent from a scrape, which would reset alerts.
 */
public final class Gauges {
  private final MeterRegistry registry;
  private final Map<Series, Gauge> gauges = new HashMap<>();
  private final Map<Series, Double> values = new ConcurrentHashMap<>();

  /** A gauge's identity. */
  public record Series(GaugeKind level, Tags tags) {}

  public Gauges(MeterRegistry registry) {
    this.registry = registry;
  }

  public synchronized void set(Series series, double value) {
    values.put(series, value);
    gauges.computeIfAbsent(
        series,
        it ->
            Gauge.builder(it.level().metric(), () -> values.getOrDefault(it, Double.NaN))
                .description(it.level().help())
                .tags(it.tags())
                .register(registry));
  }

  /** Leaves exactly these. */
  public synchronized void replace(Map<Series, Double> all) {
    for (Series series : List.copyOf(gauges.keySet())) {
      if (!all.containsKey(series)) {
        registry.remove(requireNonNull(gauges.remove(series)));
        values.remove(series);
      }
    }
    all.forEach(this::set);
  }
}
