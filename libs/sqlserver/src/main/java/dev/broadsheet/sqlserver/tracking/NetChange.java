package dev.broadsheet.sqlserver.tracking;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.capture.Gaps;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What Change Tracking says of one key, with the row that the key has now.
 *
 * @param operation I, U or D
 * @param created the version of the key's last insert; 0 if none is on record
 * @param key a row with only its key columns
 * @param row null if there is none
 * @param near whether the key is new, and another row's differs from it only in a seventh digit
 */
record NetChange(char operation, long created, Row key, @Nullable Row row, boolean near) {
  /** What subscribers have to be told before its command, if anything. */
  Optional<Table> warning(Table table) {
    // A key that came and went would delete the other's row.
    return !near || operation == 'U'
        ? Optional.empty()
        : Optional.of(row == null ? table.broken() : table.withNearKeys());
  }

  /** The command for a subscriber that has the table as it was at a version. */
  Change since(long version, Table table) {
    if ((operation == 'D') != (row == null)) {
      throw Gaps.unreadable(
          "a change to "
              + table.name()
              + " that does not fit the row it shows, as under row-level security, or before SQL Server 2016 SP1 CU9 and 2017 CU8");
    }
    if (row == null) {
      // It may have come and gone, or have gone, come back and gone again.
      return created > version ? new Change.Discard(table, key) : new Change.Delete(table, key);
    }
    return operation == 'I' ? new Change.Insert(table, row) : new Change.Update(table, null, row);
  }
}
