package dev.broadsheet.jdbc.queue;

import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.table.Table;
import java.util.List;

/**
 * The changes that triggers have queued in a publisher.
 *
 * <p>A trigger cannot know when its transaction will commit. So entries get their place afterwards:
 * sealing gives the next number to all that one snapshot sees without a number. Such a batch has
 * only whole transactions, and one that commits late is simply in a later batch.
 */
public interface TriggerQueue {
  /**
   * The last batch that was sealed, and the last that may have been deleted.
   *
   * @param waiting whether committed entries have no batch yet
   */
  record State(long sealed, long trimmed, boolean waiting) {}

  /** A batch's changes, in the order in which they were made. */
  @FunctionalInterface
  interface Batch {
    /** Passes on a little, and returns false once there is no more. */
    boolean next(ChangeSink sink);
  }

  State state();

  /** Returns the new batch's number. */
  long seal();

  /** Throws {@link StreamOutdated} if one of its tables has changed. */
  Batch open(long batch);

  /** Deletes the batches up to one. */
  void trim(long through);

  /** As {@link ChangeStream#audit}. */
  List<String> audit();

  /** As {@link ChangeStream#hasVerified}. */
  default boolean hasVerified() {
    return true;
  }

  List<Table> layouts();

  DefinitionSource definitions();
}
