package dev.broadsheet.distribution.status;

import dev.broadsheet.protocol.progress.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * How long each hop takes. Every frame is a tracer token, and an idle publisher sends one every ten
 * seconds. Once nothing arrives that should, a latency is the age of what did, so that a stall
 * never reads as low latency.
 */
final class Latencies {
  /** The longest that an agent takes to report a commit. */
  private static final Duration REPORTING = Duration.ofMillis(500);

  /** The time between heartbeats, and a margin. */
  private static final Duration HEARTBEAT = Duration.ofSeconds(12);

  private Latencies() {}

  /**
   * From the publisher to the subscriber: how long the last commit took, or how long the next
   * command has waited.
   *
   * @param nextCommitted a time before which that command was not committed, if one is known
   */
  static double total(
      Progress applied, Optional<Progress> stored, Optional<Instant> nextCommitted, Instant now) {
    if (stored.filter(all -> all.commands() > applied.commands()).isEmpty()) {
      return Math.max(
          applied.latencySeconds(), isSilent(applied, now) ? age(applied.asOf(), now) : 0);
    }
    boolean moving = age(applied.asOf(), now.minus(REPORTING)) <= applied.latencySeconds();
    Instant since = nextCommitted.filter(applied.asOf()::isBefore).orElse(applied.asOf());
    return Math.max(applied.latencySeconds(), moving ? 0 : age(since, now));
  }

  static double toDistributor(Progress stored, Instant now) {
    return Math.max(stored.latencySeconds(), isSilent(stored, now) ? age(stored.asOf(), now) : 0);
  }

  /** A stall is this hop's only as far as the distributor is ahead. */
  static double toSubscriber(Progress applied, Progress stored, double total) {
    boolean stalled = total > applied.latencySeconds();
    return Math.max(
        applied.deliverySeconds(),
        stalled ? Math.min(total, age(applied.asOf(), stored.asOf())) : 0);
  }

  private static boolean isSilent(Progress progress, Instant now) {
    return progress.asOf().plus(HEARTBEAT).isBefore(now);
  }

  static double age(Instant then, Instant now) {
    return Duration.between(then, now).toMillis() / 1000.0;
  }
}
