package dev.broadsheet.apply.multiwriter;

import dev.broadsheet.model.table.Table;
import dev.broadsheet.multiwriter.ConflictRule;
import dev.broadsheet.multiwriter.VersionedRow;
import java.util.List;

/**
 * What one kind of node makes of the rows that arrive. Layouts are without the version's column.
 */
interface Resolver {
  /** Throws unless rows of a layout may be written. */
  void admit(Table layout);

  /**
   * Takes the rows that it is about to judge, so that what it has to ask is asked once, and before
   * any lock is taken.
   */
  default void expect(Table layout, List<VersionedRow> arrivals) {}

  /** Decides on one key. The arrival may have no version. */
  ConflictRule.Verdict judge(Table layout, VersionedRow held, VersionedRow arrival, long round);
}
