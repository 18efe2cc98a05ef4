package dev.broadsheet.multiwriter;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.plan.ConflictPolicy;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * A subscriber's side of a database that has several writers. It works in the subscriber's open
 * transaction.
 */
public interface Node {
  NodePlan plan();

  /**
   * Starts a transaction's work. It waits for other subscriptions that write here, and from then on
   * gives way to the application: a lock that it does not get soon is a passing fault.
   */
  void begin();

  long round();

  /**
   * Enters a source's round, and counts the writes so far as that round's. It locks the application
   * out.
   */
  void enter(long round);

  /** Throws if the node has settled conflicts in another way than a policy does. */
  void requireOrder(ConflictPolicy policy);

  /** At a hub, a number that no site has had. */
  int enlist();

  /** Notes what this subscription's source has announced. */
  void hear(Announcement announcement);

  /** What each subscription that writes here has heard, by its UID. */
  Map<UUID, Announcement> heard();

  /** The columns that a table has here. Empty unless it is one of the node's articles. */
  Optional<Table> layout(TableName table);

  /** Whether a table still has that layout, which may be some seconds old. */
  boolean isCurrent(TableName table);

  /**
   * What the node holds for the keys of some rows, in their order.
   *
   * @param lock keeps it so until the commit, and is needed to {@link #record} them
   */
  List<VersionedRow> hold(Table layout, List<Row> rows, boolean lock);

  /** Stores the versions of rows, which a hub then sends on. */
  void record(Table layout, List<VersionedRow> rows);

  /**
   * Throws if a foreign key does not hold for the rows that this transaction has recorded.
   *
   * @param all looks at every row of every article instead
   */
  void checkReferences(boolean all);

  /**
   * Locks the application out of every article, runs some work, and deletes all rows and records.
   * Returns how many rows each article had.
   */
  Map<TableName, Long> clear(Runnable first);

  /** Moves the counters past whatever loaded rows have taken of the node's ranges. */
  void renumber();
}
