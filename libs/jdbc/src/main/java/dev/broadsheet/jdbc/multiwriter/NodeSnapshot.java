package dev.broadsheet.jdbc.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.multiwriter.VersionedRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's rows with their versions, and its round. It has every batch up to its position, and may
 * have later writes too, which do no harm when they come again. One session reads it all.
 */
final class NodeSnapshot implements Snapshot {
  private final NodeSql reader;
  private final Checkpoint checkpoint;
  private final Extent extent;
  private final Announcement announcement;
  private final Map<TableName, TableReader> tables = new HashMap<>();
  private final List<TableDefinition> definitions = new ArrayList<>();

  /** What a snapshot holds. Each takes in those before it. */
  enum Extent {
    /** The rows that have a version. */
    VERSIONS,
    /** All rows that are published. */
    ROWS,
    /** The keys of those that a filter leaves out. */
    WITHDRAWALS
  }

  NodeSnapshot(NodeSetup setup, PublicationPlan plan, Extent extent) {
    // Before the rows, which then have all that the round stands for.
    this.announcement =
        new Announcement(requireNonNull(plan.node()).id(), setup.sql().round(), List.of(), 0);
    this.extent = extent;
    Filters filters = new Filters(setup.filters());
    this.reader = setup.reader();
    NodeState state = new NodeState(reader);
    this.checkpoint = NodePublisher.checkpoint(state);
    for (long id : state.articles()) {
      reader
          .describe(id)
          .filter(it -> plan.matches(it.layout().name()))
          .ifPresent(
              it -> {
                TableReader table = new TableReader(reader, plan, filters, it);
                tables.put(table.layout().name(), table);
                definitions.add(
                    filters
                        .select(plan.selection(table.layout().name()), setup.definition(it))
                        .withParts(List.of(table.layout())));
              });
    }
  }

  @Override
  public Checkpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public Optional<Announcement> announcement() {
    return Optional.of(announcement);
  }

  @Override
  public List<TableDefinition> definitions() {
    return definitions;
  }

  @Override
  public List<Range> ranges(Table part) {
    return List.of(rows -> read(requireNonNull(tables.get(part.name())), rows));
  }

  private synchronized void read(TableReader table, Consumer<Row> rows) {
    table.versioned("1 = 1").forEach(query -> drain(query.get(), rows));
    if (extent != Extent.VERSIONS) {
      drain(table.unversioned(), rows);
    }
  }

  private void drain(Supplier<@Nullable VersionedRow> cursor, Consumer<Row> rows) {
    for (VersionedRow row = cursor.get(); row != null; row = cursor.get()) {
      if (row.exists() || row.version() != null || extent == Extent.WITHDRAWALS) {
        rows.accept(row.wrapped());
      }
    }
  }

  @Override
  public void close() {
    reader.session().close();
  }
}
