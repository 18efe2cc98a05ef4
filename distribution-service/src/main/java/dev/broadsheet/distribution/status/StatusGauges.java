package dev.broadsheet.distribution.status;

import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.resources.Publication;
import dev.broadsheet.resources.PublicationStatus;
import dev.broadsheet.resources.Subscription;
import dev.broadsheet.resources.SubscriptionStatus;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.Threads;
import dev.broadsheet.runtime.metrics.GaugeKind;
import dev.broadsheet.runtime.metrics.Gauges;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Shows every status as metrics. Each instance shows them all, and goes on when an agent is down.
 */
@Singleton
final class StatusGauges {
  void start(@Observes StartupEvent event, Overview overview, MeterRegistry registry) {
    Gauges gauges = new Gauges(registry);
    Threads.keepRunning(
        "status gauges",
        () -> {
          while (true) {
            if (overview.isSettled() && overview.hasCatalog()) {
              gauges.replace(of(overview.statuses(false)));
            }
            Thread.sleep(3000);
          }
        });
  }

  static Map<Gauges.Series, Double> of(Statuses statuses) {
    Map<Gauges.Series, Double> all = new HashMap<>();
    for (Publication it : statuses.publications()) {
      PublicationStatus status = it.getStatus();
      Tags tags = Tags.of("publication", name(it, it.getMetadata().getName()));
      put(
          all,
          GaugeKind.PUBLICATION_STATUS,
          tags.and(state(status.phase(), status.conditions())),
          1);
      put(all, GaugeKind.RETENTION_LEFT_SECONDS, tags, status.retentionSecondsLeft());
    }
    for (Subscription it : statuses.subscriptions()) {
      SubscriptionStatus status = it.getStatus();
      Tags tags = Tags.of("subscription", name(it, it.getMetadata().getName()));
      String publication = it.getSpec() == null ? "" : name(it, it.getSpec().publication());
      put(
          all,
          GaugeKind.SUBSCRIPTION_STATUS,
          tags.and("publication", publication).and(state(status.phase(), status.conditions())),
          1);
      put(all, GaugeKind.SUBSCRIPTION_LATENCY_SECONDS, tags, status.latencySeconds());
      put(all, GaugeKind.UNDISTRIBUTED_COMMANDS, tags, status.undistributedCommands());
      Validation validation = status.validation();
      if (validation != null && validation.finishedAt() != null) {
        put(all, GaugeKind.VALIDATION_DIFFERING_ROWS, tags, validation.differingRows());
      }
      if (status.expiresAt() != null) {
        put(
            all,
            GaugeKind.SUBSCRIPTION_EXPIRES_IN_SECONDS,
            tags,
            Math.max(
                0,
                Duration.between(statuses.now(), Instant.parse(status.expiresAt())).toSeconds()));
      }
    }
    for (PublicationEntry entry : statuses.catalog().publications().values()) {
      statuses
          .stored(entry)
          .ifPresent(
              stored -> {
                put(
                    all,
                    GaugeKind.PUBLISHER_TO_DISTRIBUTOR_SECONDS,
                    Tags.of("publication", entry.meta().qualifiedName()),
                    Latencies.toDistributor(stored, statuses.now()));
                for (SubscriptionEntry subscription :
                    statuses.catalog().subscriptionsOf(entry.meta().uid())) {
                  put(
                      all,
                      GaugeKind.DISTRIBUTOR_TO_SUBSCRIBER_SECONDS,
                      Tags.of("subscription", subscription.meta().qualifiedName()),
                      statuses
                          .applied(subscription)
                          .map(
                              applied ->
                                  Latencies.toSubscriber(
                                      applied, stored, statuses.latency(subscription).orElse(0.0)))
                          .orElse(null));
                }
              });
    }
    return all;
  }

  private static String name(HasMetadata beside, String name) {
    return beside.getMetadata().getNamespace() + "/" + name;
  }

  /** Reasons are words of our own, so there are only so many. */
  private static Tags state(Phase phase, List<Condition> conditions) {
    return Tags.of("phase", phase.name(), "reason", conditions.get(0).getReason());
  }

  private static void put(
      Map<Gauges.Series, Double> all, GaugeKind level, Tags tags, @Nullable Number value) {
    if (value != null) {
      all.put(new Gauges.Series(level, tags), value.doubleValue());
    }
  }
}
