package dev.broadsheet.distribution.site;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.Notification;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.progress.ProgressChannel;
import dev.broadsheet.runtime.work.Job;
import dev.broadsheet.runtime.work.Run;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jboss.logging.Logger;

/**
 * Passes a site's reports on. Commands are trimmed and topics named by what reports say, so only
 * those about its own subscriptions count.
 */
public record SiteRelay(
    String site, Topics topics, Catalog catalog, ProgressChannel channel, Clock clock)
    implements Job {
  /** The relay is shared out like any resource's work, under this name. */
  public static Meta identity(String site) {
    return new Meta(
        UUID.nameUUIDFromBytes(("site " + site).getBytes(UTF_8)),
        "",
        "site " + site,
        1,
        false,
        false);
  }

  @Override
  public void run(Run run) throws InterruptedException {
    try (TopicReader reader = topics.reader(topics.progress(Optional.of(site)))) {
      // Of what was said while nobody listened, only the last word holds.
      Map<String, ConsumerRecord<byte[], byte[]>> latest = new LinkedHashMap<>();
      reader.scan(
          reader.start(),
          reader.end(),
          record -> {
            latest.remove(key(record));
            latest.put(key(record), record);
          });
      latest.values().forEach(record -> pass(record, false, run));
      while (!Thread.interrupted()) {
        run.running();
        reader.poll(Duration.ofSeconds(5)).forEach(record -> pass(record, true, run));
      }
      throw new InterruptedException();
    }
  }

  private void pass(ConsumerRecord<byte[], byte[]> record, boolean live, Run run) {
    try {
      Optional<Class<? extends Notification>> type = Notification.typeOf(key(record));
      if (type.isPresent()) {
        Optional.<Notification>of(Json.read(record.value(), type.get()))
            .filter(it -> isOwn(Agent.APPLY, it.uid()) && isSound(it))
            .ifPresent(channel::send);
      } else if (key(record).startsWith(AgentRun.KEY_PREFIX)) {
        Optional.of(Json.read(record.value(), AgentRun.class))
            .filter(it -> isOwn(it.agent(), it.uid()))
            .ifPresent(channel::send);
      } else if (key(record).startsWith(OperationRecord.KEY_PREFIX)) {
        Optional.of(Json.read(record.value(), OperationRecord.class))
            .filter(it -> isOwn(Agent.APPLY, it.uid()) && it.type() != null)
            .map(this::renamed)
            .ifPresent(channel::send);
      } else {
        Optional.of(Json.read(record.value(), Report.class))
            .filter(it -> isOwn(it.agent(), it.uid()) && isSound(it))
            .map(it -> restamped(it, live))
            .ifPresent(channel::send);
      }
    } catch (RuntimeException e) {
      run.log(
          Logger.Level.WARN,
          "left out a record at offset " + record.offset() + ", which is no report.");
    }
  }

  /** A site's clock may be off, and a report counts by its age. */
  private Report restamped(Report it, boolean live) {
    Instant now = clock.instant();
    return new Report(
        it.agent(),
        it.uid(),
        it.generation(),
        live ? now : Collections.min(List.of(it.at(), now)),
        it.activity(),
        Collections.min(List.of(it.since(), now)),
        it.fault(),
        it.detail(),
        it.blockedBy(),
        it.notices(),
        it.progress(),
        it.pass(),
        it.name(),
        null,
        it.requests());
  }

  /** A site speaks only for its own subscription, and in nobody's name. */
  private OperationRecord renamed(OperationRecord it) {
    Meta meta = requireNonNull(catalog.view().subscriptions().get(it.uid())).meta();
    return OperationRecord.of(
        Kind.Subscription, meta, requireNonNull(it.at()), it.type(), it.message());
  }

  private boolean isOwn(Agent agent, UUID uid) {
    SubscriptionEntry subscription = catalog.view().subscriptions().get(uid);
    return agent == Agent.APPLY && subscription != null && site.equals(subscription.spec().site());
  }

  /** Whether it has what the controller and every status rely on. */
  private static boolean isSound(Report report) {
    Progress progress = report.progress();

    return Stream.of(report.at(), report.activity(), report.since(), report.notices())
            .allMatch(Objects::nonNull)
        && (progress == null
            || Stream.of(progress.position(), progress.asOf()).allMatch(Objects::nonNull));
  }

  private static boolean isSound(Notification notification) {
    return notification instanceof SnapshotRequest request
        ? request.own().entrySet().stream()
            .allMatch(
                it ->
                    it.getKey() >= 0
                        && it.getKey() < PublicationEntry.COPIERS
                        && String.valueOf(it.getValue().id()).matches("[0-9a-f]{8}"))
        : !(notification instanceof TableReport report)
            || report.tables().stream()
                .allMatch(it -> Stream.of(it.table(), it.state()).allMatch(Objects::nonNull));
  }

  private static String key(ConsumerRecord<byte[], byte[]> record) {
    return record.key() == null ? "" : new String(record.key(), UTF_8);
  }
}
