package dev.broadsheet.sqlserver.catalog;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.session.Session;

/** The traces of ALTER TABLE SWITCH, which gives a partition to another table and logs no row. */
public final class SwitchedPartitions {
  private SwitchedPartitions() {}

  /**
   * Whether another table now has one of the partitions that a table had, which are listed with
   * commas.
   */
  public static boolean any(Session session, String partitions, int table) {
    return session.test(
        "EXISTS (SELECT 1 FROM sys.partitions WHERE partition_id IN ("
            + partitions
            + ") AND object_id <> ?)",
        table);
  }

  /**
   * The notice for a table that has other partitions, when its old ones are nowhere to be found.
   */
  public static String doubt(TableName table) {
    return table
        + " has new storage. An index rebuild does that, and is harmless; if it was ALTER TABLE SWITCH, those rows were not replicated.";
  }
}
