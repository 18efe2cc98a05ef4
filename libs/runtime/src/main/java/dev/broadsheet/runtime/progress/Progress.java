package dev.broadsheet.runtime.progress;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far an agent has durably come.
 *
 * @param commands the number of the last command stored or applied
 * @param offset the first record of its input topic that the agent may still need
 * @param asOf when the publisher was at that position
 * @param latencySeconds how long after that the agent had it
 * @param deliverySeconds how long after being stored the last frame was applied; only apply has it
 * @param initializing whether a subscriber still needs its snapshot, or is not yet past it
 * @param retainedUntil when the publisher may discard what follows, if it keeps changes only for a
 *     time
 */
public record Progress(
    Position position,
    long commands,
    long offset,
    Instant asOf,
    double latencySeconds,
    double deliverySeconds,
    boolean initializing,
    @Nullable Instant retainedUntil,
    Upkeep upkeep) {
  public Progress {
    upkeep = Objects.requireNonNullElse(upkeep, Upkeep.NONE);
  }

  public Progress(
      Position position,
      long commands,
      long offset,
      Instant asOf,
      double latencySeconds,
      double deliverySeconds,
      boolean initializing,
      @Nullable Instant retainedUntil) {
    this(
        position,
        commands,
        offset,
        asOf,
        latencySeconds,
        deliverySeconds,
        initializing,
        retainedUntil,
        Upkeep.NONE);
  }

  /**
   * What a subscription does besides applying commands.
   *
   * @param wanted a snapshot of its own, which stands for as long as it is asked for
   */
  public record Upkeep(
      @Nullable SnapshotOrder wanted,
      @Nullable Validation validation,
      long conflicts,
      long deletedRows,
      long overwrittenRows) {
    public static final Upkeep NONE = new Upkeep(null, null, 0, 0, 0);
  }

  public Progress with(Upkeep next) {
    return new Progress(
        position,
        commands,
        offset,
        asOf,
        latencySeconds,
        deliverySeconds,
        initializing,
        retainedUntil,
        next);
  }

  /** Progress that was made just now. */
  public static Progress reached(
      Position position, long commands, long offset, Instant asOf, boolean initializing) {
    return new Progress(
        position, commands, offset, asOf, secondsSince(asOf), 0, initializing, null);
  }

  public Progress storedAt(Instant stored) {
    return new Progress(
        position,
        commands,
        offset,
        asOf,
        latencySeconds,
        secondsSince(stored),
        initializing,
        retainedUntil,
        upkeep);
  }

  public Progress retainedFor(Duration retention) {
    return new Progress(
        position,
        commands,
        offset,
        asOf,
        latencySeconds,
        deliverySeconds,
        initializing,
        asOf.plus(retention),
        upkeep);
  }

  private static double secondsSince(Instant time) {
    return Math.max(0, Duration.between(time, Instant.now()).toMillis()) / 1000.0;
  }
}
