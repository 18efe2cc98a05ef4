package dev.broadsheet.runtime.metrics;

import static java.util.stream.Collectors.toMap;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.progress.Agent;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One agent's meters. Each counter starts at 0, since a rate misses a series' first value. */
public final class AgentMeters {
  private static final List<String> CONFLICTS = List.of("RowNotFound", "DuplicateKey");

  private final MeterRegistry registry;
  private final Tags resource;
  private final Gauges gauges;
  private final Counter rows;
  private final Counter bytes;
  private final Counter errors;
  private final Map<String, Counter> conflicts = new ConcurrentHashMap<>();

  public AgentMeters(MeterRegistry registry, Agent agent, Meta meta) {
    this.registry = registry;
    this.resource =
        Tags.of(agent == Agent.APPLY ? "subscription" : "publication", meta.qualifiedName());
    this.gauges = new Gauges(registry);
    Tags tags = resource.and("agent", agent.label());
    this.rows =
        Counter.builder("broadsheet_rows")
            .description("Rows read, stored or applied")
            .tags(tags)
            .register(registry);
    this.bytes =
        Counter.builder("broadsheet_bytes")
            .description("Their compressed size in Kafka")
            .tags(tags)
            .register(registry);
    this.errors =
        Counter.builder("broadsheet_errors")
            .description("Attempts that ended in a fault")
            .tags(tags)
            .register(registry);
    for (String type : agent == Agent.APPLY ? CONFLICTS : List.<String>of()) {
      conflict(type);
    }
  }

  public void count(long rowCount, long byteCount) {
    rows.increment((double) rowCount);
    bytes.increment((double) byteCount);
  }

  /** Counts conflicts that did not stop the stream. */
  public void resolved(String type, long count) {
    Counter conflict = conflicts.get(type);
    if (conflict != null) {
      conflict.increment((double) count);
    }
  }

  /** Has conflicts of a type counted from now on. */
  public void conflict(String type) {
    conflicts.computeIfAbsent(
        type,
        unused ->
            Counter.builder("broadsheet_conflicts")
                .description("Commands that did not fit the subscriber's rows")
                .tags(resource.and("type", type))
                .register(registry));
  }

  /** A conflict that is met again is the same conflict. */
  public void failed(Fault fault, boolean again) {
    errors.increment();
    Counter conflict = conflicts.get(fault.reason());
    if (conflict != null && !again) {
      conflict.increment();
    }
  }

  /** Replaces all of the agent's gauges. */
  public void show(Map<GaugeKind, Double> levels) {
    gauges.replace(
        levels.entrySet().stream()
            .collect(toMap(it -> new Gauges.Series(it.getKey(), resource), Map.Entry::getValue)));
  }

  public void remove() {
    show(Map.of());
    Stream.concat(Stream.of(rows, bytes, errors), conflicts.values().stream())
        .forEach(registry::remove);
  }
}
