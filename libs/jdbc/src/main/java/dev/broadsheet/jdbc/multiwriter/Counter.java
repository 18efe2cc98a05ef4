package dev.broadsheet.jdbc.multiwriter;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TableName;
import java.util.Optional;
import java.util.OptionalLong;

/** What numbers a column: a sequence, or an identity. It is kept within the node's own values. */
public abstract class Counter {
  private final NodeSql sql;
  protected final TableName table;
  protected final Column column;

  /**
   * Where a counter is.
   *
   * @param last the value that it gave last, or one below its first
   * @param end past which it gives none
   */
  public record State(long last, boolean rises, long end) {}

  protected Counter(NodeSql sql, TableName table, Column column) {
    this.sql = sql;
    this.table = table;
    this.column = column;
  }

  /** Takes the range, whose end a counter without a bound of its own reports. */
  protected abstract State state(NodePlan.Range range);

  /** Has it end with a range, and if a value is given, go on after that. */
  protected abstract void confine(NodePlan.Range range, OptionalLong after);

  /**
   * Returns a notice if the range is nearly used up.
   *
   * @param thorough also moves it past any rows that have come from elsewhere
   */
  final Optional<String> keep(NodePlan plan, boolean thorough) {
    NodePlan.Range range = plan.rangeOf(table, column);
    State now = state(range);
    if (!now.rises()) {
      throw Reason.UnsupportedTable.fault(
              "Column "
                  + column.name()
                  + " of "
                  + table
                  + " is numbered downwards or is no integer, so the nodes cannot share its values out.",
              "Give it an integer type and a rising counter, or another default.")
          .exception();
    }
    if (!thorough && now.end() == range.last() && now.last() >= range.first() - 1) {
      return range.warning(table, column, now.last());
    }
    long taken =
        sql.session()
            .number(
                "SELECT MAX(%1$s) FROM %2$s WHERE %1$s BETWEEN ? AND ?"
                    .formatted(sql.quote(column.name()), sql.rows(table)),
                range.first(),
                range.last());
    boolean beyond = now.last() > range.last();

    long used = Math.max(range.first() - 1, taken);
    boolean moves = beyond || now.last() < used;
    // A hub that is beyond has given out values that would be its sites'.
    if ((beyond && plan.role() == NodePlan.Role.HUB) || (moves && used == range.last())) {
      throw plan.full(table, column);
    }
    if (moves || now.end() != range.last()) {
      confine(range, moves ? OptionalLong.of(used) : OptionalLong.empty());
    }
    return Optional.empty();
  }
}
