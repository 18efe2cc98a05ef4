package dev.broadsheet.capture.log;

import dev.broadsheet.engine.filter.ComputingSink;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.filter.SelectingSink;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.skip.RowScreen;
import dev.broadsheet.engine.skip.ScreeningSink;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.frame.Envelope;
import dev.broadsheet.protocol.frame.FrameEncoder;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Synced;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Run;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a publisher's changes into the log topic, and releases them once Kafka has committed.
 *
 * <p>A Kafka commit costs the same whatever it holds. So a lone transaction is committed as soon as
 * the publisher falls quiet, and a flood in large batches.
 */
public final class LogReader {
  private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long SNAPSHOT_HEARTBEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long AFTERMATH_NANOS = TimeUnit.SECONDS.toNanos(3);
  private static final long AUDIT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long TRICKLE_NANOS = TimeUnit.MILLISECONDS.toNanos(4);
  private static final long FLOOD_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
  private static final int FLOOD_CHANGES = 200;
  private static final int MOST_FRAMES = 16;

  /** How long a publisher must be silent to count as quiet. */
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final Clock clock;
  private final ChangeStream stream;
  private final FencedWriter writer;
  private final Run run;
  private final Supplier<Audience> audience;
  private final LayoutAnnouncer announcer;
  private final Optional<DefinitionAnnouncer> definitions;
  private final ObjectWatch objects;
  private final ExclusionWatch exclusions;
  private final FrameEncoder encoder;
  private final SelectingSink selecting;
  private final ComputingSink computing;
  private final MeteredSink sink;

  private Audience addressed;
  private Instant lastAsOf;
  private @Nullable Instant goal;
  private @Nullable String syncRequest;
  private boolean verified;
  private Instant syncAsked = Instant.MAX;
  private ChangeStream.Passed lastPassed = new ChangeStream.Passed(Position.START, Instant.EPOCH);
  private long batchBegan;
  private long lastCommit = System.nanoTime() - HEARTBEAT_NANOS;
  private long lastAudit = System.nanoTime() - AUDIT_NANOS;
  private long lastProbe = lastCommit;
  private long lastLook = lastCommit;
  private long lastNews = lastCommit;

  /**
   * Who is listening. Whenever that changes, the layouts are told again.
   *
   * @param orders the snapshots that stand, which a subscriber may be waiting for the log to pass
   * @param readers the subscriptions that have not expired
   */
  public record Audience(Set<Meta> subscriptions, Set<SnapshotOrder> orders, Set<UUID> readers) {}

  /**
   * Prepares to read.
   *
   * @param lastAsOf of the topic's last frame; null if it is empty, and its first frame then leads
   *     from nothing to the start
   */
  LogReader(
      ChangeStream stream,
      PublicationPlan plan,
      Filters filters,
      ExclusionWatch exclusions,
      RowScreen screen,
      @Nullable Instant lastAsOf,
      FencedWriter writer,
      ByteBudget.Lease lease,
      Run run,
      Supplier<Audience> audience,
      ObjectWatch objects,
      ObjectPlan copied,
      Clock clock) {
    this.clock = clock;
    this.objects = objects;
    this.exclusions = exclusions;
    boolean first = lastAsOf == null;
    this.lastAsOf = Objects.requireNonNullElse(lastAsOf, clock.instant());
    this.stream = stream;
    this.writer = writer;
    this.run = run;
    this.audience = audience;
    this.addressed = audience.get();
    stream.readBy(addressed.readers());
    Checkpoint start = stream.start();
    this.encoder =
        new FrameEncoder(
            first ? start.at(Position.START) : start,
            Envelope.BODY_BYTES,
            ThreadLocalRandom.current()::nextLong,
            (header, frame) -> {
              writer.send(frame, exclusions.headers());
              run.meters().count(header.commands(), frame.length);
            });
    this.computing = new ComputingSink(filters, encoder);
    ChangeSink screened = new ScreeningSink(screen, computing);
    this.selecting = new SelectingSink(plan, filters, screened);
    this.sink =
        new MeteredSink(
            plan.selections().isEmpty() && !plan.hasExclusions() ? screened : selecting,
            lease,
            clock.instant());
    this.announcer =
        new LayoutAnnouncer(
            stream,
            layout -> screen.skipped().mark(selecting.published(layout).completed()),
            encoder,
            objects,
            clock);
    this.definitions =
        Optional.ofNullable(stream.definitions())
            .map(
                source ->
                    new DefinitionAnnouncer(
                        source,
                        it ->
                            it.standsAlone()
                                ? it
                                : copied.completing(
                                    filters.select(plan.selection(it.name()), it).completed()),
                        clock));
    if (first) {
      heartbeat(start.position(), clock.instant());
    }
  }

  /**
   * Has it reported when all that has committed by now is in Kafka, or is known to be missing
   * there.
   *
   * @param verified whether an earlier stream has looked for unrecorded writes since the request
   */
  void sync(String request, boolean verified) {
    this.verified = verified;
    syncRequest = request;
    syncAsked = clock.instant();
    stream.probe();
  }

  /** After a fault of the stream, stores the transactions that came before it. */
  void salvage() {
    computing.flush();
    encoder.flush();
    if (writer.uncommitted() > 0) {
      run.commit(writer::commit);
    }
  }

  /** Runs until it fails or is interrupted. */
  public void read() throws InterruptedException {
    run();
  }

  /** Runs until all that has committed by now is in Kafka, and no snapshot stands. */
  public void catchUp() throws InterruptedException {
    goal = clock.instant();
    run();
  }

  private void run() throws InterruptedException {
    boolean paused = false;
    while (!Thread.interrupted()) {
      look();
      if (syncRequest != null
          && !sink.inTransaction()
          && (verified || stream.hasVerified())
          && hasPassed(syncAsked)) {
        storeAll();
        run.synced(new Synced(syncRequest, encoder.sent(), lastAsOf));
        syncRequest = null;
      }
      if (finish()) {
        return;
      }
      boolean idle = sink.changes() == 0;
      boolean got = stream.read(sink, idle ? idleWait() : Duration.ZERO);
      long now = System.nanoTime();
      batchBegan = idle ? now : batchBegan;

      boolean quiet = paused && !got && !sink.inTransaction();
      long linger = sink.changes() > FLOOD_CHANGES ? FLOOD_NANOS : TRICKLE_NANOS;
      if (quiet || now - batchBegan > linger || writer.uncommitted() >= MOST_FRAMES) {
        commit(sink.lastCommitTime());
      }
      if (sink.changes() == 0) {
        heartbeatIfDue(now);
      }
      paused = !got && sink.changes() > 0;
      if (paused) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
    throw new InterruptedException();
  }

  /** Audits the publisher when that is due, and tells subscribers what it has found. */
  private void look() {
    long now = System.nanoTime();
    if (now - lastLook > SNAPSHOT_HEARTBEAT_NANOS) {
      lastLook = now;
      Audience listening = audience.get();
      if (!listening.equals(addressed)) {
        addressed = listening;
        stream.readBy(listening.readers());
        goal = goal == null ? null : clock.instant();
        lastNews = now;
        announcer.repeat();
        definitions.ifPresent(DefinitionAnnouncer::repeat);
        announcer.audited();
      }
    }
    if (now - lastAudit > AUDIT_NANOS) {
      audit();
    }
    if (!sink.inTransaction() && announcer.isReady()) {
      flushHeld();
      Instant asOf = asOf();
      if (announcer.tell(asOf)) {
        definitions.ifPresent(DefinitionAnnouncer::sent);
        commit(asOf);
      }
    }
    definitions.filter(it -> !sink.inTransaction() && it.isDue()).ifPresent(this::tellDefinitions);
  }

  private void audit() {
    objects.look(lastAsOf);
    run.notices(
        Stream.of(
                stream.audit(),
                objects.notices(),
                definitions.map(DefinitionAnnouncer::notices).orElse(List.of()))
            .flatMap(List::stream)
            .toList());
    exclusions.look();
    announcer.audited();
    lastAudit = System.nanoTime();
  }

  /** The transactions that are still held back go first, since the look accounts for them. */
  private void tellDefinitions(DefinitionAnnouncer source) {
    if (sink.changes() > 0) {
      source.sent();
    }
    DefinitionAnnouncer.News news = source.look();
    if (news.altered()) {
      // It may have the stream start afresh, and must then leave nothing half said.
      audit();
    }
    if (!news.entries().isEmpty()) {
      Instant asOf = asOf();
      flushHeld();
      sink.resetChanges();
      encoder.send(news.entries(), asOf);
      commit(asOf);
    }
  }

  private Instant asOf() {
    return sink.changes() > 0 ? sink.lastCommitTime() : lastAsOf;
  }

  private boolean awaitsProbe() {
    return announcer.awaitsProbe()
        || definitions.filter(DefinitionAnnouncer::awaitsProbe).isPresent();
  }

  /** The last frame says when it was caught up, by this service's clock. */
  private boolean finish() {
    if (goal == null || syncRequest != null || !addressed.orders().isEmpty() || !hasPassed(goal)) {
      return false;
    }
    storeAll();
    stream.settle();
    return true;
  }

  private boolean hasPassed(Instant time) {
    return lastPassed.asOf().isAfter(time) && !sink.inTransaction() && !awaitsProbe();
  }

  private void storeAll() {
    // A subscriber that refuses one of the last rows would wait for this until the next run.
    definitions.ifPresent(this::tellDefinitions);
    commit(lastPassed.asOf());
    heartbeat(Collections.max(List.of(lastPassed.position(), encoder.sent())), lastPassed.asOf());
  }

  /** Whether a snapshot, or a subscription that has just come or changed, waits for the log. */
  private boolean isAwaited() {
    return goal != null
        || syncRequest != null
        || !addressed.orders().isEmpty()
        || lastLook - lastNews < AFTERMATH_NANOS
        || awaitsProbe();
  }

  private Optional<ChangeStream.Passed> passed() {
    Optional<ChangeStream.Passed> passed = stream.passed();
    passed.ifPresent(announcer::passed);
    passed.ifPresent(it -> definitions.ifPresent(source -> source.passed(it)));
    lastPassed = passed.orElse(lastPassed);
    return passed;
  }

  private Duration idleWait() {
    return isAwaited() ? Duration.ofNanos(SNAPSHOT_HEARTBEAT_NANOS) : stream.idleWait();
  }

  private void heartbeatIfDue(long now) {
    if (sink.inTransaction()) {
      return;
    }
    boolean due = now - lastCommit > HEARTBEAT_NANOS;
    if (due || (now - lastProbe > SNAPSHOT_HEARTBEAT_NANOS && isAwaited())) {
      stream.probe();
      lastProbe = now;
    }
    passed()
        .filter(passed -> due || passed.position().isAfter(encoder.sent()))
        .ifPresent(passed -> heartbeat(passed.position(), passed.asOf()));
  }

  private void heartbeat(Position position, Instant asOf) {
    encoder.heartbeat(position, asOf);
    commit(asOf);
  }

  private void flushHeld() {
    selecting.flush();
    computing.flush();
  }

  private void commit(Instant asOf) {
    flushHeld();
    encoder.flush();
    if (sink.changes() > 0) {
      definitions.ifPresent(DefinitionAnnouncer::sent);
    }
    sink.resetChanges();
    if (writer.uncommitted() > 0) {
      run.commit(writer::commit);
      lastCommit = System.nanoTime();
      stream.release(encoder.sent());
      // A probe from before this commit would make the next heartbeat look older than it.
      passed();
      lastAsOf = asOf;
      Progress reached = Progress.reached(encoder.sent(), 0, stream.baselineOffset(), asOf, false);
      run.progress(stream.retention().map(reached::retainedFor).orElse(reached));
      run.running();
    }
  }
}
