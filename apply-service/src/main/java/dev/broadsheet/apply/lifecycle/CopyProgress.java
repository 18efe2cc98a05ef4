package dev.broadsheet.apply.lifecycle;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.TableName;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a copy has come. It commits with the rows.
 *
 * @param snapshot tells it from one that was taken again for the same order
 * @param offset the next record of the snapshot's topic
 * @param replaced the tables that have old rows. They are written last, each in one transaction
 */
public record CopyProgress(
    String snapshot, long offset, List<Part> parts, List<TableName> replaced) {
  /**
   * A table or partition whose rows are, or are becoming, the publisher's at a position.
   *
   * @param offset where its rows start in the snapshot's topic
   * @param resumedAt the position of its latest ranges, if capture has had to go on from a later
   *     one
   * @param deferred whether its rows were then taken out, to be written once all have come
   */
  public record Part(
      TableName table,
      Position position,
      long offset,
      long rows,
      @Nullable Position resumedAt,
      boolean deferred,
      boolean finished) {
    public Part plus(long more) {
      return new Part(table, position, offset, rows + more, resumedAt, deferred, false);
    }

    public Part resumed(Position at, boolean defers) {
      return new Part(table, position, offset, rows, at, deferred || defers, false);
    }

    public Part finishedAt(Position at) {
      return new Part(table, at, offset, rows, null, false, true);
    }
  }

  public CopyProgress at(long nextOffset, Collection<Part> nextParts) {
    return new CopyProgress(snapshot, nextOffset, List.copyOf(nextParts), replaced);
  }
}
