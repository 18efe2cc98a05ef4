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
        .pollInterval(Duration.ofMillis(250))
        .atMost(limit)
        .untilAsserted(assertion);
  }
}
