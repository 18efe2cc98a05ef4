package dev.broadsheet.apply.multiwriter;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.multiwriter.RowVersion;
import dev.broadsheet.multiwriter.VersionedRow;

/** Records conflicts between two nodes' writes, whole and with their versions. */
final class WriteConflicts {
  private WriteConflicts() {}

  /** Takes a layout from {@link VersionedRow#wrap}. */
  static void record(
      ConflictLog log,
      Table layout,
      CommandName name,
      ConflictLog.Resolution resolution,
      VersionedRow arrival,
      VersionedRow found) {
    // A row without a version is only ever in the way of an insert.
    String type = type(arrival.kind(), (found.version() == null ? arrival : found).kind());
    log.addWrites(
        layout,
        name,
        arrival.change(layout).operation(),
        type,
        resolution,
        arrival.wrapped(),
        found.wrapped());
  }

  /** Names a conflict, such as {@code UpdateDelete}. */
  static String type(RowVersion.Kind one, RowVersion.Kind other) {
    return one.compareTo(other) < 0 ? one.name() + other : other.name() + one;
  }
}
