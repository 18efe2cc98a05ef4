package dev.broadsheet.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.model.change.Position;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The probe of a stream that has no log's end to look at: it is passed by any reading that began
 * after it.
 */
public final class ClockProbe {
  private @Nullable Instant since;

  /** An earlier one stands until it has been passed. */
  public void start(Instant now) {
    since = requireNonNullElse(since, now);
  }

  /**
   * Word, given once, that a reader which has all that was committed before a time has passed it.
   */
  public Optional<ChangeStream.Passed> passed(long read, Instant asOf) {
    if (since == null || asOf.isBefore(since)) {
      return Optional.empty();
    }
    since = null;
    return Optional.of(new ChangeStream.Passed(Position.of(read), asOf));
  }
}
