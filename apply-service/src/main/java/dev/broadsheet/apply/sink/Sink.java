package dev.broadsheet.apply.sink;

import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.schema.KnownTables;
import dev.broadsheet.apply.stream.CommandWriter;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.List;

/** Where one session's changes go: to tables and their procedures, or out as messages. */
public interface Sink {
  Situation.Abilities abilities();

  KnownTables known();

  CommandWriter commands(ByteBudget.Lease lease);

  SnapshotLoader loader(List<TableDefinition> articles);
}
