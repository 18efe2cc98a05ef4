package dev.broadsheet.engine.publisher;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.table.TableName;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One publication's view of its database. */
public non-sealed interface Publisher extends Source {

  /**
   * Starts reading changes.
   *
   * @param from where the last reader ended, which the publisher must be proved to still hold; null
   *     to check the articles and set the publication up
   */
  ChangeStream stream(@Nullable Checkpoint from);

  /** Empty if the publication holds none yet, or the login may not know. */
  default Optional<HeldLog> heldLog() {
    return Optional.empty();
  }

  /**
   * Fixes what has the publication get in the application's way. It is called even while capture is
   * stopped.
   */
  default void spareWriters() {}

  /**
   * Throws {@code PublisherReplaced} unless this is the database that a checkpoint was read from.
   */
  void identify(Checkpoint checkpoint);

  /** Throws unless this is the database, with the history, that a checkpoint was read from. */
  void prove(Checkpoint checkpoint);

  /**
   * Fixes a consistent view of the published tables, at or after the point where the publication's
   * first stream started.
   *
   * @param readers how many ranges will be read at once
   * @param wanted the articles that are still to be copied; the snapshot holds at least one of them
   */
  Snapshot snapshot(int readers, Predicate<TableName> wanted);

  /** For a node, a snapshot of only the rows that have a version. */
  default Snapshot versions(Predicate<TableName> wanted) {
    return snapshot(1, wanted);
  }

  /**
   * For a node, a snapshot that also has the key of every row that a filter leaves out, for a site
   * that may hold it.
   */
  default Snapshot withWithdrawals(Predicate<TableName> wanted) {
    return snapshot(1, wanted);
  }

  /** For a node, whether it has recorded writes that are not known to have reached their reader. */
  default boolean hasQueuedWrites() {
    return false;
  }
}
