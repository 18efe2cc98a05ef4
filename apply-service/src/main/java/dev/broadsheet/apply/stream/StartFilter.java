package dev.broadsheet.apply.stream;

import static java.util.stream.Collectors.toMap;

import dev.broadsheet.apply.lifecycle.StartPositions;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Passes over the commands that a table already has. Each table that has been copied, or handed
 * back by a sync worker, has a position of its own, and takes only the commands after it.
 */
final class StartFilter {
  private final List<Layer> layers = new ArrayList<>();
  private final Position highest;

  private record Layer(
      Predicate<TableName> covers, Map<TableName, Position> positions, Position highest) {}

  StartFilter(List<StartPositions> starts) {
    for (StartPositions start : starts) {
      List<TableName> tables = start.tables();
      layers.add(
          new Layer(
              tables == null ? any -> true : Set.copyOf(tables)::contains,
              start.parts().stream()
                  .collect(toMap(StartPositions.Part::table, StartPositions.Part::position)),
              start.highest()));
    }
    highest = latest(layers.stream().map(Layer::highest));
  }

  /**
   * Passes on what the subscriber still needs of a change, and returns false if that is nothing.
   *
   * <p>Change Tracking reports only a row's latest state, so one batch can hold changes from both
   * before and after the snapshot. Those rows are therefore deleted and inserted again, which gives
   * the same result whichever of the changes the snapshot already had.
   */
  boolean pass(Change change, Transaction transaction, Consumer<Change> needed) {
    Position since = transaction.mergedSince();
    if (since == null ? transaction.position().isAfter(highest) : !highest.isAfter(since)) {
      needed.accept(change);
      return true;
    }
    Table table = change.table();
    if (!transaction.position().isAfter(start(table))) {
      return false;
    }
    Row subject = change.subject();
    if (subject == null || !replaces(table, transaction)) {
      needed.accept(change);
      return true;
    }
    needed.accept(new Change.Discard(table, subject.only(table.identity())));
    if (change instanceof Change.Update update) {
      needed.accept(new Change.Insert(table, update.after()));
    } else if (change instanceof Change.Insert) {
      needed.accept(change);
    }
    return true;
  }

  /**
   * Whether a transaction's net changes reach across a table's position, and so replace their rows.
   */
  boolean replaces(Table table, Transaction transaction) {
    Position since = transaction.mergedSince();
    Position start = start(table);
    return since != null && start.isAfter(since) && transaction.position().isAfter(start);
  }

  /**
   * The position that the subscriber has a table at. A partition that is not in a snapshot was
   * dropped before it or created after it.
   */
  Position start(Table table) {
    return latest(
        layers.stream()
            .filter(it -> it.covers().test(table.name()))
            .map(it -> it.positions().getOrDefault(table.storage(), it.highest())));
  }

  private static Position latest(Stream<Position> positions) {
    return positions.max(Comparator.naturalOrder()).orElse(Position.START);
  }
}
