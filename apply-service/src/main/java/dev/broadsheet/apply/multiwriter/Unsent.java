package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.engine.Publisher;
import dev.broadsheet.model.engine.Snapshot;
import dev.broadsheet.model.peer.Announcement;
import dev.broadsheet.model.peer.NodePlan;
import dev.broadsheet.model.peer.Version;
import dev.broadsheet.model.peer.VersionedRow;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;

/**
 * Keeps the writes of a site that its hub never had in the site's conflict table, before the site
 * is loaded again.
 */
record Unsent(Hub hub, ConflictLog conflicts) {
  void keep(Publisher own) {
    try (Snapshot snapshot = own.versions(any -> true)) {
      CommandName name = new CommandName(snapshot.checkpoint().position(), null);
      for (TableDefinition article : snapshot.definitions()) {
        Table wrapped = NodeTables.layout(article);
        if (Announcement.in(wrapped).isEmpty()) {
          Table layout = VersionedRow.unwrap(wrapped);
          snapshot
              .ranges(wrapped)
              .forEach(
                  range -> range.read(row -> keep(wrapped, layout, name, VersionedRow.of(row))));
        }
      }
    }
  }

  private void keep(Table wrapped, Table layout, CommandName name, VersionedRow row) {
    Version version = requireNonNull(row.version());
    if (version.node() != NodePlan.HUB) {
      VersionedRow there = hub.find(layout, row.row());
      if (there.version() == null || !there.version().saw(version.dot())) {
        conflicts.addWrites(wrapped, name, ConflictLog.Resolution.Reinitialized, there, row);
      }
    }
  }
}
