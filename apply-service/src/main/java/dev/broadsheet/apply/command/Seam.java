package dev.broadsheet.apply.command;

import dev.broadsheet.apply.snapshot.Initialization;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Where a snapshot meets the log. Each table has its own position, and takes only the commands
 * after it. Once the log has passed the highest, the subscriber is in a state the publisher was in.
 */
final class Seam {
  private final List<Layer> layers = new ArrayList<>();
  private final Position highest;

  /** One snapshot. Tables may be loaded or mended before the log has passed an earlier one. */
  private record Layer(
      Predicate<TableName> covers, Map<TableName, Position> positions, Position highest) {}

  Seam(Bookmark bookmark) {
    for (Initialization it = Initialization.of(bookmark).orElse(null);
        it != null;
        it = it.earlier()) {
      Map<TableName, Position> positions = new HashMap<>();
      it.copies().forEach(copy -> positions.put(copy.table(), copy.position()));
      layers.add(
          new Layer(
              it::covers,
              positions,
              latest(
                  Stream.concat(positions.values().stream(), Stream.ofNullable(it.position())))));
    }
    highest = latest(layers.stream().map(Layer::highest));
  }

  /**
   * Passes on what the subscriber still needs of a change.
   *
   * <p>Net changes that reach across a table's position may or may not be in its snapshot. They
   * name every key that was touched and have whole rows, so replacing each row gives the right
   * state from any point in between.
   */
  void pass(Change change, Transaction transaction, Consumer<Change> needed) {
    Position since = transaction.mergedSince();
    if (since == null ? transaction.position().isAfter(highest) : !highest.isAfter(since)) {
      needed.accept(change);
      return;
    }
    Table table = change.table();
    Position copied = copied(table);
    if (!transaction.position().isAfter(copied)) {
      return;
    }
    Row subject = change.subject();
    if (subject == null || !replaces(table, transaction)) {
      needed.accept(change);
      return;
    }
    needed.accept(new Change.Discard(table, subject.only(table.identity())));
    if (change instanceof Change.Update update) {
      needed.accept(new Change.Insert(table, update.after()));
    } else if (change instanceof Change.Insert) {
      needed.accept(change);
    }
  }

  /**
   * Whether a transaction's net changes reach across a table's position, and so replace their rows.
   */
  boolean replaces(Table table, Transaction transaction) {
    Position since = transaction.mergedSince();
    Position copied = copied(table);
    return since != null && copied.isAfter(since) && transaction.position().isAfter(copied);
  }

  /**
   * The position that the subscriber has a table at. A partition that is not in a snapshot was
   * dropped before it or created after it.
   */
  Position copied(Table table) {
    return latest(
        layers.stream()
            .filter(it -> it.covers().test(table.name()))
            .map(it -> it.positions().getOrDefault(table.storage(), it.highest())));
  }

  boolean isPassedAt(Position position) {
    return !highest.isAfter(position);
  }

  private static Position latest(Stream<Position> positions) {
    return positions.max(Comparator.naturalOrder()).orElse(Position.START);
  }
}
