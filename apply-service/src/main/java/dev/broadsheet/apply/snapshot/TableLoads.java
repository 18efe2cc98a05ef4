package dev.broadsheet.apply.snapshot;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.engine.TableWriter;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.frame.Envelope;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.runtime.metrics.Level;
import dev.broadsheet.runtime.snapshot.SnapshotMessage;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes a snapshot's rows, and counts them against what capture says it sent. */
final class TableLoads {
  private final Destination destination;
  private final Set<TableName> articles;
  private final Map<TableName, Initialization.Copy> copies = new LinkedHashMap<>();
  private final Map<Table, Table> layouts = new HashMap<>();

  TableLoads(
      Destination destination, List<TableDefinition> articles, List<Initialization.Copy> before) {
    this.destination = destination;
    this.articles = articles.stream().map(TableDefinition::name).collect(toSet());
    before.forEach(copy -> copies.put(copy.table(), copy));
  }

  Collection<Initialization.Copy> copies() {
    return copies.values();
  }

  String describe(int tables) {
    return String.format(
        Locale.ROOT,
        "Loading the snapshot: %d of %d tables, %,d rows.",
        finished(),
        tables,
        rows());
  }

  Map<Level, Double> levels(int tables) {
    return Map.of(
        Level.SNAPSHOT_TABLES,
        (double) tables,
        Level.SNAPSHOT_LOADED_TABLES,
        (double) finished(),
        Level.SNAPSHOT_LOADED_ROWS,
        (double) rows());
  }

  private long finished() {
    return copies().stream().filter(Initialization.Copy::finished).count();
  }

  private long rows() {
    return copies().stream().mapToLong(Initialization.Copy::rows).sum();
  }

  /** An article that was added while the snapshot was interrupted is left for a later one. */
  void take(SnapshotMessage message) {
    if (!(message instanceof SnapshotMessage.OfTable part)
        || !articles.contains(part.table().name())
        || isLeftToMend(part.table())) {
      return;
    }
    if (message instanceof SnapshotMessage.Started started) {
      if (!destination.schemas().isAt(started.table())) {
        // It changed in that time, and some of its partitions may be from before.
        destination.schemas().align(started.table());
        if (!started.table().partitions().isEmpty()) {
          destination.agenda().mend(List.of(started.table().name()));
        }
      }
      TableName name = started.table().storage();
      Initialization.Copy earlier =
          copies.put(name, new Initialization.Copy(name, started.position(), 0, false));
      if (earlier != null && earlier.rows() > 0) {
        startAgain(started);
      }
    } else if (message instanceof SnapshotMessage.Rows rows) {
      Initialization.Copy copy = started(rows.table());
      insert(rows, copy.position());
      copies.put(
          copy.table(),
          new Initialization.Copy(
              copy.table(), copy.position(), copy.rows() + rows.rows().size(), false));
    } else if (message instanceof SnapshotMessage.Finished finished) {
      Initialization.Copy copy = started(finished.table());
      finished.require(copy.rows());
      copies.put(
          copy.table(), new Initialization.Copy(copy.table(), copy.position(), copy.rows(), true));
    }
  }

  private boolean isLeftToMend(Table part) {
    return destination.messenger().isEmpty()
        && destination.agenda().frozen().stale().contains(part.name());
  }

  private void startAgain(SnapshotMessage.Started started) {
    Table part = started.table();
    if (destination.messenger().isPresent()) {
      destination.messenger().get().emptied(part, started.position());
    } else if (destination.shares().truncate(part, new CommandName(started.position(), null))
        != Shares.Left.NOTHING) {
      destination.schemas().resynchronize(part.name());
    }
  }

  private void insert(SnapshotMessage.Rows rows, Position position) {
    try {
      destination
          .messenger()
          .ifPresentOrElse(
              it -> it.copied(rows.table(), rows.rows(), position),
              () -> writer(rows.table()).load(rows.rows()));
    } catch (ReplicationException e) {
      Fault fault = e.fault();
      if (fault.severity() != Fault.Severity.ROW) {
        throw e;
      }
      Optional<Fault> taken = destination.shares().keyTaken(rows.table().name());
      if (taken.isPresent() && fault.reason().equals("DuplicateKey")) {
        throw taken.get().exception(e);
      }
      String what = "A row in the snapshot of " + rows.table().name() + " was refused. ";
      throw fault
          .within(
              fault.reason(),
              what,
              (destination.messenger().isPresent()
                      ? fault.remedy()
                      : "Change the subscriber's table.")
                  + " Or change the row on the publisher, or name it in the Publication's broadsheet.dev/skip, and annotate the Subscription with a new value of broadsheet.dev/reinitialize.")
          .exception(e);
    }
  }

  private Initialization.Copy started(Table table) {
    Initialization.Copy copy = copies.get(table.storage());
    if (copy == null || copy.finished()) {
      throw Envelope.damaged("the snapshot of " + table.storage() + " lacks its start");
    }
    return copy;
  }

  private TableWriter writer(Table table) {
    return destination.writer(layouts.computeIfAbsent(table, same -> same));
  }
}
