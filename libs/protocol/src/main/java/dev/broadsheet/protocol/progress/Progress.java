package dev.broadsheet.protocol.progress;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.resources.Validation;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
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
 * @param initializing whether a subscriber has no place among the commands yet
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

  /**
   * What a subscription does besides applying commands.
   *
   * @param workers whether sync workers hold commands back that the stream has passed
   * @param taken the requests whose effects it has stored, by their annotations' names
   */
  public record Upkeep(
      @Nullable Validation validation,
      long conflicts,
      long deletedRows,
      long overwrittenRows,
      boolean workers,
      Map<String, String> taken) {
    public static final Upkeep NONE = new Upkeep(null, 0, 0, 0, false, Map.of());

    public Upkeep {
      taken = Objects.requireNonNullElse(taken, Map.of());
    }

    public Upkeep withMoreConflicts(long more) {
      return new Upkeep(validation, conflicts + more, deletedRows, overwrittenRows, workers, taken);
    }
  }

  /** Takes the first offset that any of a subscription's sessions may still need. */
  public Progress with(Upkeep next, long needed) {
    return new Progress(
        position,
        commands,
        needed,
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
        position, commands, offset, asOf, secondsSince(asOf), 0, initializing, null, Upkeep.NONE);
  }

  /** A frame that only tells of the catalog says nothing of latency. */
  public Progress following(Progress earlier) {
    return asOf.equals(earlier.asOf)
            && position.equals(earlier.position)
            && commands == earlier.commands
        ? new Progress(
            position,
            commands,
            offset,
            asOf,
            earlier.latencySeconds,
            earlier.deliverySeconds,
            initializing,
            retainedUntil,
            upkeep)
        : this;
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
