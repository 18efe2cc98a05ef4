package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Tells which faults of a write are worth another try at once. A lock passes; and a parent, or the
 * delete that frees a unique value, may be on its way from another node.
 */
final class WriteRetries {
  private static final Duration LONGEST = Duration.ofSeconds(5);

  private final Clock clock;
  private @Nullable Instant since;
  private int tries;

  WriteRetries(Clock clock) {
    this.clock = clock;
  }

  /** Whether a fault is about the rows that were being written. */
  static boolean concerns(ReplicationException e) {
    return e.fault().severity() == Fault.Severity.ROW || isLock(e.fault());
  }

  private static boolean isLock(Fault fault) {
    return fault.is(Reason.Blocked, Reason.DatabaseBusy);
  }

  /** Returns if the write is to be tried again, and otherwise throws what the status is to show. */
  void bear(ReplicationException e) {
    Fault fault = e.fault();
    boolean clash = fault.is(Reason.DuplicateKey, Reason.ForeignKeyClash);
    since = requireNonNullElse(since, clock.instant());
    if (concerns(e) && (clash || isLock(fault)) && since.plus(LONGEST).isAfter(clock.instant())) {
      tries++;
      return;
    }
    if (fault.severity() != Fault.Severity.ROW) {
      throw e;
    }
    if (!clash) {
      throw fault.as(Fault.Severity.PERMANENT).exception(e);
    }
    boolean unique = fault.is(Reason.DuplicateKey);
    throw fault
        .within(
            unique ? Reason.UniqueKeyClash : Reason.ForeignKeyClash,
            "Two nodes' writes do not fit together, and no conflict policy can choose between them. ",
            unique
                ? "On each node that has stopped, change or delete the row that holds that value; replication then goes on."
                : "Delete the child or restore the parent, on each node that has stopped; replication then goes on. The parent may also be held up in another Subscription.")
        .exception(e);
  }

  /** Waits before the next try, if one is due. No lock may be held. */
  void pause() {
    if (tries > 0) {
      Pause.of(Duration.ofMillis(ThreadLocalRandom.current().nextLong(Math.min(500, 10L * tries))));
    }
  }

  void succeeded() {
    since = null;
    tries = 0;
  }
}
