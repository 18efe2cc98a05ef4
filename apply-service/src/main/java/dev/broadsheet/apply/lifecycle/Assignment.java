package dev.broadsheet.apply.lifecycle;

import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.table.TableName;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a sync worker has taken from the stream, and all that it has stored of its work.
 *
 * @param worker its number, from 1
 * @param tables none once they have been handed back
 * @param bookmark its own place among the commands, which starts as the stream's
 * @param check its part of a repair
 */
@RegisterForReflection(registerFullHierarchy = true)
public record Assignment(
    int worker,
    List<TableName> tables,
    Bookmark bookmark,
    TableStates states,
    @Nullable Check check) {
  /** Whether all that is left for its tables is to take commands. */
  public boolean onlyCatchesUp() {
    return states.needsNoSnapshot()
        && states.unindexed().isEmpty()
        && (check == null || !check.running());
  }

  /**
   * Whether the stream can take its tables back: they must have every command that the stream has
   * passed over. A layout comes in a frame of its own, at the position of the one before.
   */
  public boolean canJoin(Bookmark stream) {
    int order = bookmark.position().compareTo(stream.position());
    boolean sameFrames =
        bookmark.frame() == 0
            ? bookmark.offset() >= stream.offset()
            : bookmark.frame() >= stream.frame();
    return onlyCatchesUp() && (order > 0 || (order == 0 && sameFrames));
  }

  Assignment with(TableStates nextStates, @Nullable Check nextCheck) {
    return new Assignment(worker, tables, bookmark, nextStates, nextCheck);
  }
}
