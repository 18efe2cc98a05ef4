package dev.broadsheet.distribution.status;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.ConflictReport;
import dev.broadsheet.protocol.progress.Notification;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.resources.Conflict;
import io.smallrye.reactive.messaging.kafka.Record;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.jspecify.annotations.Nullable;

/** Follows the progress topic. An agent that has lost its database keeps its last known place. */
@Singleton
public final class ProgressBoard implements Reports {
  private final Map<String, Report> reports = new ConcurrentHashMap<>();

  private final Map<String, Notification> notifications = new ConcurrentHashMap<>();
  private final Map<UUID, CommitTimes> commitTimes = new ConcurrentHashMap<>();
  private final History history = new History();
  private final OperationHistory operations = new OperationHistory();
  private final Map<UUID, Samples> samples = new ConcurrentHashMap<>();
  private final AtomicLong turns = new AtomicLong();
  private final Instant started;

  ProgressBoard(Clock clock) {
    this.started = clock.instant();
  }

  private volatile boolean caughtUp;
  private volatile long heard = System.nanoTime();

  @Incoming("progress-in")
  void receive(Record<String, byte @Nullable []> record) {
    byte[] value = record.value();
    Optional<Class<? extends Notification>> type = Notification.typeOf(record.key());
    if (type.isPresent()) {
      Notification next = value == null ? null : Json.read(value, type.get());
      Notification old =
          next == null ? notifications.remove(record.key()) : notifications.put(record.key(), next);
      if (next instanceof SnapshotRequest && !next.equals(old)) {
        turns.incrementAndGet();
      }
    } else if (record.key().startsWith(AgentRun.KEY_PREFIX)) {
      history.take(record.key(), value == null ? null : Json.read(value, AgentRun.class));
    } else if (record.key().startsWith(OperationRecord.KEY_PREFIX)) {
      operations.take(record.key(), value == null ? null : Json.read(value, OperationRecord.class));
    } else if (value == null) {
      Optional.ofNullable(reports.remove(record.key()))
          .map(Report::uid)
          .ifPresent(commitTimes::remove);
    } else {
      Report report = Json.read(value, Report.class);
      caughtUp = caughtUp || report.at().isAfter(started);
      heard = System.nanoTime();
      Report old = reports.get(Report.key(report.agent(), report.uid()));
      Report next =
          old != null && report.progress() == null ? report.withProgress(old.progress()) : report;
      reports.put(Report.key(report.agent(), report.uid()), next);
      if (report.agent() == Agent.DISTRIBUTION && report.progress() != null) {
        commitTimes
            .computeIfAbsent(report.uid(), unused -> new CommitTimes())
            .add(report.progress());
      }
      if (old == null || old.activity() != next.activity()) {
        turns.incrementAndGet();
      }
    }
  }

  @Override
  public Optional<Report> latest(Agent agent, UUID uid) {
    return Optional.ofNullable(reports.get(Report.key(agent, uid)));
  }

  /** Rises when an agent does something else than before, but not when it only gets further. */
  public long turns() {
    return turns.get();
  }

  @Override
  public Optional<SnapshotRequest> request(UUID subscription) {
    return Optional.ofNullable(
        (SnapshotRequest) notifications.get(SnapshotRequest.KEY_PREFIX + subscription));
  }

  @Override
  public Optional<TableReport> tables(UUID subscription) {
    return Optional.ofNullable(
        (TableReport) notifications.get(TableReport.KEY_PREFIX + subscription));
  }

  @Override
  public Optional<Instant> committedAfter(UUID publication, long command) {
    return Optional.ofNullable(commitTimes.get(publication)).flatMap(it -> it.after(command));
  }

  /** The newest first. */
  public List<Conflict> conflicts(UUID subscription) {
    return notifications.get(ConflictReport.KEY_PREFIX + subscription)
            instanceof ConflictReport report
        ? report.latest()
        : List.of();
  }

  @Override
  public Optional<Forecast> forecast(UUID subscription) {
    return Optional.ofNullable(samples.get(subscription)).flatMap(Samples::forecast);
  }

  /** Each subscription's, by its UID. */
  public Map<UUID, Samples> samples() {
    return samples;
  }

  public OperationHistory operations() {
    return operations;
  }

  public History history() {
    return history;
  }

  /** Whether it has read all that was reported before this instance started. */
  @Override
  public boolean hasCaughtUp() {
    return caughtUp;
  }

  /** The controller, at least, reports all the time. */
  boolean isCurrent() {
    return System.nanoTime() - heard < Report.INTERVAL.multipliedBy(4).toNanos();
  }

  /** The UIDs that have reports. */
  public Set<UUID> resources() {
    return reports.values().stream().map(Report::uid).collect(toSet());
  }
}
