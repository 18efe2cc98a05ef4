package dev.broadsheet.distribution.status;

import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Pass;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.runtime.Threads;
import dev.broadsheet.runtime.metrics.Gauges;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Looks at every status every few seconds, for the metrics and the charts. Each instance does, and
 * goes on when an agent is down.
 */
@Singleton
final class Sampler {
  private static final Duration EVERY = Duration.ofSeconds(3);

  void start(
      @Observes StartupEvent event,
      Overview overview,
      ProgressBoard board,
      MeterRegistry registry) {
    Gauges gauges = new Gauges(registry);
    Threads.keepRunning(
        "sampler",
        () -> {
          while (true) {
            if (overview.isSettled() && overview.hasCatalog()) {
              Statuses statuses = overview.statuses(false);
              Map<UUID, SubscriptionEntry> entries = statuses.catalog().subscriptions();
              board.samples().keySet().retainAll(entries.keySet());
              entries.forEach(
                  (uid, entry) ->
                      board
                          .samples()
                          .computeIfAbsent(uid, unused -> new Samples())
                          .add(sample(statuses, entry)));
              gauges.replace(StatusGauges.of(statuses));
            }
            Thread.sleep(EVERY.toMillis());
          }
        });
  }

  /** One that is behind by design has no backlog to speak of. */
  private static Sample sample(Statuses statuses, SubscriptionEntry entry) {
    Health health = statuses.health(entry);
    Phase phase = health.phase();
    Optional<Long> delivered = statuses.applied(entry).map(Progress::commands);
    Optional<Progress> stored = statuses.catalog().publicationOf(entry).flatMap(statuses::stored);
    return new Sample(
        statuses.now().toEpochMilli(),
        health.isApplying(),
        delivered.orElse((long) Sample.UNKNOWN),
        delivered
            .filter(any -> phase != Phase.Scheduled && phase != Phase.Retired)
            .flatMap(done -> stored.map(all -> Math.max(0, all.commands() - done)))
            .orElse((long) Sample.UNKNOWN),
        statuses
            .reports()
            .latest(Agent.APPLY, entry.meta().uid())
            .map(Report::pass)
            .filter(it -> it.kind() == Pass.Kind.Snapshot)
            .map(Pass::rows)
            .orElse((long) Sample.UNKNOWN),
        statuses.latency(entry).orElse((double) Sample.UNKNOWN).floatValue(),
        stored.map(it -> Latencies.toDistributor(it, statuses.now())).orElse(0.0).floatValue());
  }
}
