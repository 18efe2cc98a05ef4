package dev.broadsheet.apply.schema;

import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableVersion;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the changes that name their rows by a key which the table may not have had yet. Where the
 * log has whole old rows, capture takes the key from the catalog as it is later; and a migration
 * that adds a key often first deletes the rows that would break it.
 */
public final class LaterKeys {

  private final DefinedTables defined;
  private final Supplier<Set<Table>> sure;

  public LaterKeys(StateRecords records, DefinedTables defined) {
    this.sure = records.cached(() -> Collections.newSetFromMap(new IdentityHashMap<>()));
    this.defined = defined;
  }

  public boolean mayMissItsRow(Change change) {
    Table layout = change.table();
    if (layout.key().isEmpty()
        || !(change instanceof Change.Update || change instanceof Change.Delete)) {
      return false;
    }
    if (sure.get().contains(layout)) {
      return false;
    }
    if (layout.version().columns().stream().anyMatch(TableVersion.ColumnVersion::hasOldValue)) {
      TableDefinition reached = defined.of(layout.name()).reached();
      if (reached != null && !reached.stamp().isEmpty() && !hasKey(reached, layout)) {
        return true;
      }
    }
    sure.get().add(layout);
    return false;
  }

  /** A partition may have a key of its own. One that is new is taken to be like the others. */
  private static boolean hasKey(TableDefinition table, Table layout) {
    List<Outline.Leaf> leaves =
        layout.partitions().isEmpty() ? List.of() : table.outline().leaves();
    List<Outline.Leaf> own =
        leaves.stream()
            .filter(it -> it.partition().table().equals(layout.leaf().orElseThrow().table()))
            .toList();
    return Stream.concat(
            table.parts().stream().filter(any -> own.isEmpty()).map(Table::keyNames),
            (own.isEmpty() ? leaves : own).stream().map(Outline.Leaf::key))
        .anyMatch(it -> !it.isEmpty() && layout.keyNames().containsAll(it));
  }
}
