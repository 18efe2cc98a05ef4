package dev.broadsheet.sqlserver.tracking;

import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The queries that reading Change Tracking takes. Between open and close they see one state. */
interface TrackedTables {
  /**
   * How much of a table's past is on record.
   *
   * @param oldest the lowest version that changes can be asked from; null if it is not tracked
   * @param restarted whether tracking began anew after the publication did, as TRUNCATE makes it
   */
  record History(TableName table, @Nullable Long oldest, boolean restarted) {}

  /** A table's changes: deletes, updates, then inserts. The supplier gives null at the end. */
  record Changes(Table table, Supplier<@Nullable NetChange> rows) {}

  /** Returns the version of the state. */
  long open();

  List<History> histories();

  /**
   * Gives tables whose tracking has begun anew a new capture period. Takes the version that has
   * been read.
   */
  void renew(List<TableName> tables, long read);

  /** The tables that changed after a version. Each one's query runs when its supplier is asked. */
  List<Supplier<Changes>> changed(long since);

  void close();

  /** To be called before anything up to this version is passed on. */
  void witness(long version);
}
