package dev.broadsheet.sqlserver.capture;

import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import java.util.Optional;

/**
 * How a capture method finds the writes that it cannot record. It keeps a checksum of each table at
 * risk, and moves it along with the changes that it does record. A table that no longer fits its
 * checksum gets a new capture period, so subscribers compare it with the publisher's.
 *
 * <p>Each session given here uses snapshots, and is committed by the caller.
 */
public interface UnseenWrites {
  /** Names what is summed of a table. Empty if the method records every write to it. */
  Optional<String> subject(Shape table);

  /** Takes a table's checksum, as a starting point. */
  Checksums.Sum take(Session session, ArticleRecord enrolment, Shape table);

  /** Whether a table fits its stored checksum, by reading all of it. */
  boolean fits(Session session, ArticleRecord enrolment, Shape table, Checksums.Sum stored);

  /**
   * Whether one unseen write can undo another. A snapshot between the two must then compare the
   * table too, since no later check would find anything.
   */
  boolean canCancelOut(Shape table);
}
