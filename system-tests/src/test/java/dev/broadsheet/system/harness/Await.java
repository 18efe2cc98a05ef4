package dev.broadsheet.system.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits on a condition. The limit is far above what anything takes, and only ends a failure. */
public final class Await {
  private Await() {}

  public static void until(ThrowingRunnable assertion) {
    until(Duration.ofSeconds(Long.getLong("broadsheet.patience", 300)), assertion);
  }

  public static void until(Duration limit, ThrowingRunnable assertion) {
    Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .ignoreExceptionsInstanceOf(RuntimeException.class)
        .pollDelay(Duration.ZERO)
        .pollInterval(Await::pause)
        .atMost(limit)
        .untilAsserted(assertion);
  }

  /** Each look costs a connection or a request, which on a busy machine lengthens the wait. */
  private static Duration pause(int polls, Duration last) {
    return Duration.ofMillis(Math.min(1000, 200 + 50L * polls));
  }
}
