package dev.broadsheet.apply.lifecycle;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.TableName;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Says that some tables already have every command up to a position, and take only later ones.
 *
 * @param tables null for all
 * @param parts the tables and partitions that have a position of their own
 * @param given whether the position is the user's, from {@code spec.startAfter}
 */
public record StartPositions(
    @Nullable List<TableName> tables, Position position, List<Part> parts, boolean given) {
  /** One table or partition. */
  public record Part(TableName table, Position position) {}

  public static StartPositions of(
      @Nullable List<TableName> tables, Position position, Collection<CopyProgress.Part> copied) {
    return new StartPositions(
        tables,
        position,
        copied.stream().map(it -> new Part(it.table(), it.position())).toList(),
        false);
  }

  public boolean covers(TableName table) {
    return tables == null || tables.contains(table);
  }

  /** Once the commands have passed this, the tables are in a state that the publisher was in. */
  public Position highest() {
    return parts.stream()
        .map(Part::position)
        .reduce(position, BinaryOperator.maxBy(Comparator.naturalOrder()));
  }
}
