package dev.broadsheet.engine.publisher;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.util.List;
import java.util.function.Function;

/** A snapshot that has each table as one range. */
public record WholeTables(
    Checkpoint checkpoint,
    List<TableDefinition> definitions,
    Snapshot.Sequences sequences,
    Function<Table, Snapshot.Range> rows,
    Runnable end)
    implements Snapshot {
  @Override
  public List<Range> ranges(Table part) {
    return List.of(rows.apply(part));
  }

  @Override
  public void close() {
    end.run();
  }
}
