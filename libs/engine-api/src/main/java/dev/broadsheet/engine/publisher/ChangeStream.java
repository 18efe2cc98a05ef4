package dev.broadsheet.engine.publisher;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A publisher's committed transactions, in commit order. Its connections are closed with its
 * publisher.
 */
public interface ChangeStream extends AutoCloseable {
  /** The point after which this stream's transactions come, in the publisher's present history. */
  Checkpoint start();

  /**
   * Hands the sink a little of what has arrived, which may end inside a transaction.
   *
   * @param wait how long to wait if nothing has
   * @return false if nothing had arrived
   */
  boolean read(ChangeSink sink, Duration wait);

  /** The wait to ask for when idle. It is short unless the publisher itself can end it. */
  default Duration idleWait() {
    return Duration.ofMillis(250);
  }

  /** Notes where the publisher's log ends now, unless an earlier probe has yet to be passed. */
  void probe();

  /**
   * Word, given once, that the reader has passed the last probe. A source that is stalled or behind
   * gives none, so it never looks idle.
   */
  Optional<Passed> passed();

  /** Lets the publisher discard its log up to a position that is safely stored. */
  void release(Position stored);

  /** Tells the publisher of a release now, where that otherwise waits for a later read. */
  default void settle() {}

  /**
   * Looks for what the log does not show, such as a dropped table, and throws if going on would
   * leave subscribers wrong.
   *
   * @return things that a user should know, but which do not stop the stream
   */
  List<String> audit();

  /**
   * Whether the tables have been searched, since this stream began, for writes that its method does
   * not record. Asking sets that going, beside the reading. It throws as {@link #audit} does, which
   * must have run.
   */
  default boolean hasVerified() {
    return true;
  }

  /** Each article's layout, as the last audit found it. */
  List<Table> layouts();

  /** Null for a node, whose tables are altered by hand. */
  default @Nullable DefinitionSource definitions() {
    return null;
  }

  /** What a node has to tell its readers, after all that it has passed on so far. */
  default Optional<Announcement> announcement() {
    return Optional.empty();
  }

  /** Whether a change has the layout that its table had then. If not, it has the latest. */
  default boolean logsLayouts() {
    return false;
  }

  /** How long the publisher keeps a change that has not been read, if only for a time. */
  default Optional<Duration> retention() {
    return Optional.empty();
  }

  /** For a stream that keeps a baseline in Kafka, the first offset of it that is still needed. */
  default long baselineOffset() {
    return 0;
  }

  /**
   * Takes the UIDs of the subscriptions that read it, before the first read and whenever they
   * change.
   */
  default void readBy(Set<UUID> subscriptions) {}

  /** Frees what it holds besides connections. */
  @Override
  default void close() {}

  /** Everything committed before a time has been read, and the reader is at a position. */
  record Passed(Position position, Instant asOf) {}
}
