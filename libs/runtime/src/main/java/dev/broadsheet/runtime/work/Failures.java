package dev.broadsheet.runtime.work;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.runtime.kafka.KafkaFaults;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;

/** What a failed attempt at some work amounts to, and when to make the next. */
public final class Failures {
  private static final Logger LOG = Logger.getLogger(Failures.class);
  private static final Duration LONGEST_FUTILE_WAIT = Duration.ofMinutes(5);

  private Failures() {}

  /** Takes whether the work was told to stop, which may make it throw anything. */
  public static Fault faultOf(Throwable thrown, boolean stopped) {
    if (thrown instanceof ReplicationException e) {
      return e.fault();
    }
    if (thrown instanceof KafkaException e) {
      return KafkaFaults.of(e);
    }
    if (!stopped) {
      LOG.errorf(thrown, "%s failed unexpectedly", Thread.currentThread().getName());
    }
    return Reason.InternalError.fault(
        "The service failed with " + thrown.getClass().getName() + ".",
        "It will be tried again; the service's log has the details to report.");
  }

  /** Work that was long and futile, such as a large transaction that fails last, is spaced out. */
  public static Duration pause(Fault fault, int failures, Duration spent) {
    long doubling = 1L << Math.min(failures, 8);
    if (fault.severity() == Fault.Severity.TRANSIENT) {
      return Duration.ofMillis(Math.min(250 * doubling, 5_000));
    }
    Duration usual = Duration.ofSeconds(Math.min(doubling, 10));
    return Collections.max(List.of(usual, Collections.min(List.of(spent, LONGEST_FUTILE_WAIT))));
  }
}
