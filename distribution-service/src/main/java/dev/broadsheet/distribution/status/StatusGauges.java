package dev.broadsheet.distribution.status;

import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.resources.Publication;
import dev.broadsheet.resources.PublicationStatus;
import dev.broadsheet.resources.Subscription;
import dev.broadsheet.resources.SubscriptionStatus;
import dev.broadsheet.resources.TableState;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.metrics.GaugeKind;
import dev.broadsheet.runtime.metrics.Gauges;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every status as metrics. */
final class StatusGauges {
  /** A table's name is a label, so only so many of each subscription's have a series. */
  private static final int BUSIEST = 10;

  private StatusGauges() {}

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
    statuses.catalog().subscriptions().values().forEach(it -> putTables(all, statuses, it));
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

  private static void putTables(
      Map<Gauges.Series, Double> all, Statuses statuses, SubscriptionEntry entry) {
    Tags tags = Tags.of("subscription", entry.meta().qualifiedName());
    statuses
        .reports()
        .tables(entry.meta().uid())
        .ifPresent(
            report -> {
              put(all, GaugeKind.SUBSCRIPTION_DIFFERING_TABLES, tags, report.differing());
              for (TableState state : TableState.values()) {
                put(
                    all,
                    GaugeKind.SUBSCRIPTION_TABLES,
                    tags.and("state", state.name()),
                    report.counts().getOrDefault(state, 0));
              }
            });
    statuses
        .tables(entry)
        .filter(it -> it.activity().changesPerSecond() > 0)
        .sorted(Comparator.comparingDouble(it -> -it.activity().changesPerSecond()))
        .limit(BUSIEST)
        .forEach(
            it ->
                put(
                    all,
                    GaugeKind.TABLE_CHANGES_PER_SECOND,
                    tags.and("table", it.table()),
                    it.activity().changesPerSecond()));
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
