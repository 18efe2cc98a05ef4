package dev.broadsheet.runtime.work;

import dev.broadsheet.engine.connection.Installed;
import dev.broadsheet.engine.connection.LockListener;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.progress.Notification;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Pass;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.Synced;
import dev.broadsheet.runtime.metrics.AgentMeters;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** What a job is given: a place to say how it is doing, and to leave what must be closed. */
public final class Run implements LockListener {
  private static final Logger LOG = Logger.getLogger(Run.class);

  /**
   * A job that has failed must run this long to count as well, or its status would flicker. Until
   * it gets further, it must also outlast its last futile attempt.
   */
  private static final Duration PROBATION = Duration.ofSeconds(1);

  private final Clock clock;
  private final Task task;
  private final AgentMeters meters;
  private final RunHistory history;
  private final CrashPoints crashPoints;
  private final RemedyCommands commands;
  private final @Nullable UUID requests;
  private final RunResources resources = new RunResources();
  private final RunNotifications notifications = new RunNotifications();
  private final RunNotices notices = new RunNotices(this::warn);

  private Report.Activity activity = Report.Activity.STARTING;
  private Instant since;
  private @Nullable Fault fault;
  private @Nullable Fault partialFault;
  private @Nullable String detail;
  private @Nullable String blockedBy;
  private @Nullable Progress progress;
  private @Nullable Pass pass;
  private @Nullable Synced synced;
  private Instant lastReport = Instant.EPOCH;
  private Instant failedSince = Instant.EPOCH;
  private Instant attemptBegan;
  private @Nullable Fault lastFault;
  private Position failedAt = Position.START;
  private Duration probation = PROBATION;
  private @Nullable Instant againAt;
  private boolean changed;
  private boolean over;

  Run(
      Task task,
      AgentMeters meters,
      RunHistory history,
      CrashPoints crashPoints,
      RemedyCommands commands,
      Clock clock) {
    CatalogEntry entry = task.entry();
    this.commands = entry == null ? commands : entry.commands(commands);
    this.requests = entry == null ? null : entry.requests().digest();
    this.clock = clock;
    this.crashPoints = crashPoints;
    this.task = task;
    this.meters = meters;
    this.history = history;
    this.since = clock.instant();
    this.attemptBegan = since;
  }

  public AgentMeters meters() {
    return meters;
  }

  /** Has a resource closed when this attempt ends. */
  public <T extends AutoCloseable> T own(T resource) {
    resources.own(resource);
    return resource;
  }

  /**
   * The same for a database, which is also closed to stop the job, since JDBC ignores interrupts.
   */
  public <T extends Installed> T connect(T database) {
    resources.connect(database);
    return database;
  }

  /** Closes one before the attempt ends. */
  public void disconnect(Installed database) {
    resources.disconnect(database);
  }

  /** Runs the step that makes this agent's work durable, between its two crash points. */
  public void commit(Runnable step) {
    commit(task.agent().label(), step);
  }

  /** The same, where the points have a name of their own. */
  public void commit(String points, Runnable step) {
    crashPoints.reach(points + ".before");
    step.run();
    crashPoints.reach(points + ".after");
  }

  public void initializing(String what) {
    become(Report.Activity.INITIALIZING, what);
  }

  public void running() {
    become(Report.Activity.RUNNING, null);
  }

  public void paused() {
    become(Report.Activity.PAUSED, null);
  }

  public void retired() {
    become(Report.Activity.RETIRED, null);
  }

  public synchronized void synced(Synced point) {
    synced = point;
    changed = true;
  }

  public synchronized boolean hasSynced(String request) {
    return synced != null && synced.request().equals(request);
  }

  /** Has the job run again at a time, once it has returned. */
  public synchronized void waitUntil(Instant time) {
    againAt = time;
    become(Report.Activity.WAITING, null);
  }

  public synchronized void removed() {
    fault = null;
    become(Report.Activity.REMOVED, null);
  }

  public synchronized void progress(Progress reached) {
    progress = progress == null ? reached : reached.following(progress);
    changed = true;
  }

  /** Has it sent soon, and again from time to time. */
  public void post(Notification next) {
    notifications.post(next);
  }

  /** Records a fault that has stopped some of the job's work while the rest goes on. */
  public synchronized void failedInPart(Fault next, Instant began) {
    meters.failed(next, next.equals(partialFault));
    if (!next.equals(partialFault)) {
      log(Logger.Level.WARN, next.reason() + ": " + next.message(true));
      history.failed(began, clock.instant(), next);
      history.working(clock.instant().plusMillis(1));
    }
  }

  /** Shows such a fault in the status, or none. */
  public synchronized void partialFault(@Nullable Fault next) {
    changed |= !Objects.equals(partialFault, next);
    partialFault = next;
  }

  public synchronized void pass(@Nullable Pass next) {
    changed |= !Objects.equals(pass, next);
    pass = next;
  }

  public synchronized void notices(List<String> all) {
    changed |= notices.replace(RunNotices.Source.JOB, all);
  }

  /** Those about a node's own writes, which stand beside the others. */
  public synchronized void writeNotices(List<String> all) {
    changed |= notices.replace(RunNotices.Source.WRITES, all);
  }

  /** Those about a subscription's tables that it has stored, which come first. */
  public synchronized void standingNotices(List<String> all) {
    changed |= notices.replace(RunNotices.Source.TABLES, all);
  }

  synchronized void plannerNotices(List<String> all) {
    changed |= notices.replace(RunNotices.Source.PLANNER, all);
  }

  @Override
  public synchronized void blockedBy(@Nullable String sessions) {
    changed |= !Objects.equals(blockedBy, sessions);
    blockedBy = sessions;
  }

  /** Writes a line that names the resource. Users' text cannot start another line. */
  public void log(Logger.Level level, String message) {
    String line = task.agent().label() + " " + task.meta().name() + ": " + commands.fill(message);
    LOG.log(level, line.replaceAll("\\p{Cc}", " "));
  }

  /** Adds an entry to the resource's history of operations, which must quote no values. */
  public void operation(OperationRecord.Type type, String message) {
    history.operation(clock.instant(), type, commands.withoutPaths().fill(message));
  }

  public void warn(String message) {
    log(Logger.Level.WARN, message);
  }

  /** The fault that ended the attempt before this one, if any did. */
  public synchronized Optional<Fault> lastFault() {
    return Optional.ofNullable(lastFault);
  }

  synchronized Optional<Instant> againAt() {
    return Optional.ofNullable(againAt);
  }

  synchronized void began() {
    againAt = null;
    over = false;
    attemptBegan = clock.instant();
    if (fault == null) {
      history.working(attemptBegan);
    }
  }

  synchronized void ended() {
    probation = Duration.ZERO;
    // A job that only has a state to report, such as being paused, ends at once.
    history.ended(clock.instant());
    over = true;
  }

  /** Records a fault. Returns how long the attempt took, if it got no further than the last. */
  synchronized Optional<Duration> failed(Fault next) {
    boolean futile = fault != null || (next.equals(lastFault) && position().equals(failedAt));
    Duration spent = Duration.between(attemptBegan, clock.instant());
    meters.failed(next, next.equals(lastFault));
    history.failed(attemptBegan, clock.instant(), next);
    if (!next.equals(fault)) {
      log(Logger.Level.WARN, next.reason() + ": " + next.message(true));
      changed = true;
    }
    failedSince = fault == null ? clock.instant() : failedSince;
    failedAt = position();
    probation =
        futile && next.severity() != Fault.Severity.TRANSIENT ? PROBATION.plus(spent) : PROBATION;
    fault = next;
    lastFault = next;
    activity = Report.Activity.FAILED;
    blockedBy = null;
    return futile ? Optional.of(spent) : Optional.empty();
  }

  private Position position() {
    return progress == null ? Position.START : progress.position();
  }

  synchronized Optional<Report> dueReport() {
    Instant now = clock.instant();
    Duration proof = position().equals(failedAt) ? probation : PROBATION;
    if (fault != null && activity != Report.Activity.FAILED && since.plus(proof).isBefore(now)) {
      log(Logger.Level.INFO, "going on");
      history.working(attemptBegan);
      if (over) {
        history.ended(now);
      }
      fault = null;
      changed = true;
    }
    // All agents repeat themselves at the same moment, which takes one request.
    long period = Report.INTERVAL.toMillis();
    if (!changed && lastReport.toEpochMilli() / period == now.toEpochMilli() / period) {
      return Optional.empty();
    }
    changed = false;
    lastReport = now;
    Meta meta = task.meta();
    Fault shown = fault == null ? partialFault : fault;
    return Optional.of(
        new Report(
            task.agent(),
            meta.uid(),
            meta.generation(),
            now,
            shown == null ? activity : Report.Activity.FAILED,
            fault == null ? since : failedSince,
            shown,
            detail,
            blockedBy,
            notices.shown(),
            progress,
            pass,
            meta.qualifiedName(),
            synced,
            requests));
  }

  List<Notification> dueNotifications() {
    return notifications.due(clock.instant());
  }

  void cut() {
    resources.cut();
  }

  /** Closes what this attempt owns so far. */
  public void closeAll() {
    resources.closeAll();
  }

  private synchronized void become(Report.Activity next, @Nullable String what) {
    changed |= next != activity || !Objects.equals(what, detail);
    since = next == activity ? since : clock.instant();
    activity = next;
    detail = what;
  }
}
