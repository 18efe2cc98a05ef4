package dev.broadsheet.engine.subscriber;

import dev.broadsheet.model.change.Position;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far a subscriber has come. It is stored there, and commits with the rows that it covers.
 *
 * @param frame the sequence number of the last frame applied in full; 0 before the first
 * @param command the number of the last command applied
 * @param position of the last transaction or heartbeat applied
 * @param offset where in Kafka to look for the next frame; only a hint
 * @param asOf when the publisher was in the state that the subscriber now has
 * @param initialization set by the apply service while any table is not streaming
 */
public record Bookmark(
    UUID publication,
    long frame,
    long command,
    Position position,
    long offset,
    Instant asOf,
    @Nullable String initialization) {

  public Bookmark withInitialization(@Nullable String record) {
    return new Bookmark(publication, frame, command, position, offset, asOf, record);
  }

  /**
   * For a subscriber that has no place among the commands yet, and is to look for one from an
   * offset.
   */
  public static Bookmark unplaced(UUID publication, long offset) {
    return new Bookmark(publication, 0, 0, Position.START, offset, Instant.now(), null);
  }
}
