package dev.broadsheet.system.harness;

import dev.broadsheet.cli.status.ResourceView;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.awaitility.core.ThrowingRunnable;

/** Ends a wait for a resource that has stopped for a reason that the test does not expect. */
final class StopGuard {
  /** A stop that was there when the wait began may be one whose cause the test has just removed. */
  private static final Duration RETRY = Duration.ofSeconds(40);

  /** A new one may be a resource's first moments, before what it needs is there. */
  private static final Duration SETTLING = Duration.ofSeconds(5);

  private final Supplier<ResourceView> status;
  private final String expected;
  private String reason;
  private Instant deadline;

  /** Awaitility would take an assertion's error for a condition that is yet to hold. */
  static final class Stopped extends Error {
    private static final long serialVersionUID = 1L;

    Stopped(ResourceView status) {
      super(status.name() + " has stopped with " + status.reason() + ": " + status.message());
    }
  }

  private StopGuard(Supplier<ResourceView> status, String expected) {
    this.status = status;
    this.expected = expected;
  }

  /** Waits until an assertion holds. */
  static void await(Supplier<ResourceView> status, String expected, ThrowingRunnable assertion) {
    StopGuard guard = new StopGuard(status, expected);
    Await.until(
        () -> {
          try {
            assertion.run();
          } catch (AssertionError | RuntimeException e) {
            guard.check();
            throw e;
          }
        });
  }

  private void check() {
    ResourceView now = status.get();
    String stop =
        now.phase().equals("Stopped") && !now.reason().equals(expected) ? now.reason() : "";
    if (!stop.equals(reason)) {
      deadline = Instant.now().plus(reason == null ? RETRY : SETTLING);
      reason = stop;
    }
    if (!stop.isEmpty() && Instant.now().isAfter(deadline)) {
      throw new Stopped(now);
    }
  }
}
