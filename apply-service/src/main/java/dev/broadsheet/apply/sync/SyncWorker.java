package dev.broadsheet.apply.sync;

import dev.broadsheet.apply.lifecycle.Assignment;
import dev.broadsheet.apply.lifecycle.Check;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.schema.Inheritance;
import dev.broadsheet.apply.sink.Articles;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.runtime.Threads;
import dev.broadsheet.runtime.work.Failures;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies or repairs the tables of one assignment, on a thread and a session of its own, and then
 * applies their commands until the stream takes them back.
 *
 * <p>A fault stops only these tables. It is shown in the status, and tried again as any job's is.
 */
final class SyncWorker implements AutoCloseable {
  private static final Situation.Abilities ALONE = new Situation.Abilities(false, null);

  /**
   * The longest that the stream waits for a hand-over, and how close behind the worker must be for
   * it to try.
   */
  private static final Duration HANDOVER = Duration.ofMillis(500);

  private static final Duration BETWEEN_HANDOVERS = Duration.ofSeconds(2);

  /** How much longer than the failed attempt the next must last, for the fault to count as past. */
  private static final Duration PROBATION = Duration.ofSeconds(1);

  private final SessionContext context;
  private final Supplier<Subscriber> connect;
  private final long epoch;
  private final int number;
  private final Thread thread;
  private volatile Assignment committed;
  private volatile @Nullable Subscriber subscriber;
  private volatile @Nullable Fault finalFault;
  private volatile boolean closed;
  private volatile boolean following;
  private volatile boolean gaveUp;
  private volatile Instant recoveredAt = Instant.MAX;
  private Instant nextHandover = Instant.MIN;
  private @Nullable Bookmark target;
  private boolean stopped;

  SyncWorker(
      SessionContext context, Assignment assignment, Supplier<Subscriber> connect, long epoch) {
    this.context = context;
    this.connect = connect;
    this.epoch = epoch;
    this.number = assignment.worker();
    this.committed = assignment;
    context.reporter().workerStarted(assignment);
    this.thread = Threads.start(Thread.currentThread().getName() + " sync " + number, this::work);
  }

  /**
   * For the stream, between its transactions. Returns whether the worker has stopped for good: at
   * or past the stream's place, or before work that it cannot do. Throws the worker's fault if that
   * is final.
   */
  synchronized boolean stopAt(Bookmark stream) {
    Instant now = context.clock().instant();
    Fault fault = finalFault;
    if (fault != null) {
      throw fault.exception();
    }
    if (gaveUp) {
      return true;
    }
    if (now.isAfter(recoveredAt)) {
      recoveredAt = Instant.MAX;
      context.reporter().workerFailed(number, null, now);
    }
    Assignment own = committed;
    boolean close =
        own.canJoin(stream)
            || (own.onlyCatchesUp() && own.bookmark().asOf().plus(HANDOVER).isAfter(stream.asOf()));
    if (!following || !close || now.isBefore(nextHandover)) {
      return false;
    }
    target = stream;
    try {
      for (long end = System.nanoTime() + HANDOVER.toNanos();
          !stopped && System.nanoTime() < end; ) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } finally {
      target = null;
    }
    nextHandover = now.plus(BETWEEN_HANDOVERS);
    return stopped;
  }

  /** For the worker, between its transactions. Once this is true, it commits nothing more. */
  private synchronized boolean mayStop() {
    following = true;
    if (target != null && committed.canJoin(target)) {
      stopped = true;
      notifyAll();
    }
    return stopped;
  }

  private void work() {
    for (int failures = 0; !closed; failures++) {
      Instant began = context.clock().instant();
      try {
        attempt();
        return;
      } catch (InterruptedException e) {
        return;
      } catch (Inheritance.FamilyDivided e) {
        gaveUp = true;
        return;
      } catch (RuntimeException | Error e) {
        following = false;
        recoveredAt = Instant.MAX;
        Fault fault = Failures.faultOf(e, closed);
        if (closed || fault.severity() == Fault.Severity.FINAL) {
          finalFault = fault;
          return;
        }
        context.reporter().workerFailed(number, fault, began);
        Duration spent = Duration.between(began, context.clock().instant());
        Duration pause = Failures.pause(fault, failures, failures == 0 ? Duration.ZERO : spent);
        recoveredAt =
            context
                .clock()
                .instant()
                .plus(pause)
                .plus(PROBATION)
                .plus(fault.severity() == Fault.Severity.TRANSIENT ? Duration.ZERO : spent);
        LockSupport.parkNanos(pause.toNanos());
      }
    }
  }

  private void attempt() throws InterruptedException {
    try (Subscriber own = connect.get()) {
      subscriber = own;
      if (closed) {
        return;
      }
      own.join(context.source().publication().meta().uid(), epoch);
      StateRecords records = new StateRecords(own);
      LifecycleStore lifecycle = new LifecycleStore(records, number);
      ApplySession session =
          new ApplySession(
              own,
              records,
              lifecycle,
              lifecycle.assignment().bookmark(),
              context.crashPoint(),
              context.clock());
      committed = lifecycle.assignment();
      TableSink sink =
          new TableSink(
              own,
              session,
              context.subscription(),
              Articles.of(context.source().publication().spec(), context.subscription().spec()),
              (recorded, notices) -> {
                context.reporter().recorded(recorded);
                committed = lifecycle.assignment();
                context.reporter().workerCommitted(committed);
              });
      context.reporter().count(session);
      try (Steps steps = new Steps(sink)) {
        steps.run(
            new LifecycleRunner(
                context.source(),
                session,
                steps,
                context.reporter().commands(number, () -> {}),
                context.clock()));
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    Optional.ofNullable(subscriber).ifPresent(Subscriber::close);
    Threads.awaitEnd(thread);
  }

  private final class Steps extends TableWork {
    Steps(TableSink sink) {
      super(SyncWorker.this.context, sink, Situation.Wanted.NONE);
    }

    @Override
    public Situation situation() {
      return situation(
          ALONE,
          some ->
              sink.schemas().tiedTo(some).stream().filter(session.lifecycle()::handles).toList(),
          false,
          List.of());
    }

    @Override
    protected boolean coversAll(Check repair) {
      return committed.tables().stream().allMatch(repair::covers);
    }

    @Override
    public boolean isAlert() {
      return true;
    }

    @Override
    public boolean isOver() {
      return mayStop();
    }
  }
}
