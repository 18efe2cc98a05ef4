package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.multiwriter.RowVersion;
import dev.broadsheet.multiwriter.VersionedRow;

/**
 * Keeps the writes of a site that its hub never had in the site's conflict table, before the site
 * is loaded again.
 */
record UnsentWrites(Hub hub, ConflictLog conflicts) {
  void keep(Publisher own) {
    try (Snapshot snapshot = own.versions(any -> true)) {
      CommandName name = new CommandName(snapshot.checkpoint().position(), null);
      for (TableDefinition article : snapshot.definitions()) {
        Table wrapped = NodeTables.layout(article);
        Table layout = VersionedRow.unwrap(wrapped);
        snapshot
            .ranges(wrapped)
            .forEach(range -> range.read(row -> keep(wrapped, layout, name, VersionedRow.of(row))));
      }
    }
  }

  private void keep(Table wrapped, Table layout, CommandName name, VersionedRow row) {
    RowVersion version = requireNonNull(row.version());
    if (version.node() != NodePlan.HUB) {
      VersionedRow there = hub.find(layout, row.row());
      if (there.version() == null || !there.version().saw(version.dot())) {
        WriteConflicts.record(
            conflicts, wrapped, name, ConflictLog.Resolution.Reinitialized, there, row);
      }
    }
  }
}
