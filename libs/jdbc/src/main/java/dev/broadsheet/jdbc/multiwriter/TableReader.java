package dev.broadsheet.jdbc.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.filter.FilterQueue;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.filter.Selected;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.multiwriter.RowVersion;
import dev.broadsheet.multiwriter.VersionedRow;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one article's rows with their versions, as far as the publication selects them.
 *
 * <p>The layout has the filter's meaning as its definition, by which a site notices that other rows
 * are selected.
 */
final class TableReader {
  private final NodeSql sql;
  private final NodeArticle table;
  private final Records records;
  private final Supplier<Selected> bind;
  private final Selected selected;
  private final Table layout;
  private final String sameKey;
  private final int[] kept;

  TableReader(NodeSql sql, PublicationPlan plan, Filters filters, NodeArticle table) {
    this.sql = sql;
    this.table = table;
    this.records = new Records(sql, requireNonNull(plan.node()), table, table.layout());
    this.bind = () -> filters.select(plan.selection(table.layout().name()), table.layout());
    this.selected = bind.get();
    this.layout =
        VersionedRow.wrap(
            selected
                .layout()
                .withVersion(
                    selected
                        .layout()
                        .version()
                        .withCapturePeriod(Long.toString(new NodeState(sql).since(table)))
                        .withDefinition(selected.meaning())));
    this.sameKey = sql.sameKey(table, "t");
    this.kept =
        selected.layout().columnNames().stream()
            .mapToInt(table.layout().columnNames()::indexOf)
            .toArray();
  }

  NodeArticle table() {
    return table;
  }

  /** The layout in which its rows travel. */
  Table layout() {
    return layout;
  }

  /** Whether the server still compares the filter's columns as it did. */
  boolean isCurrent() {
    return bind.get().meaning().equals(selected.meaning());
  }

  /**
   * Two queries for the records v that meet a condition. Deletes come first, since they may free
   * unique values.
   */
  List<Supplier<Supplier<@Nullable VersionedRow>>> versioned(String condition) {
    String from =
        sql.table(table.side())
            + " AS v LEFT JOIN "
            + sql.rows(table.layout().name())
            + " AS t ON "
            + sameKey
            + " WHERE v.stamp > 0 AND "
            + condition
            + " AND t."
            + sql.quote(table.key().get(0).name());
    return List.of(() -> open(from + " IS NULL"), () -> open(from + " IS NOT NULL"));
  }

  /** The other rows. */
  Supplier<@Nullable VersionedRow> unversioned() {
    return open(
        sql.rows(table.layout().name())
            + " AS t LEFT JOIN "
            + sql.table(table.side())
            + " AS v ON "
            + sameKey
            + " WHERE COALESCE(v.stamp, 0) = 0");
  }

  private Supplier<@Nullable VersionedRow> open(String from) {
    Supplier<@Nullable Row> cursor = sql.cursor(records.parts(), from, layout.name());
    FilterQueue queue = new FilterQueue();
    Deque<VersionedRow> ready = new ArrayDeque<>();
    boolean[] ended = {false};
    return () -> {
      while (ready.isEmpty() && !ended[0]) {
        Row both = cursor.get();
        if (both == null) {
          ended[0] = true;
          queue.flush();
        } else {
          select(records.read(both), queue, ready::add);
        }
      }
      return ready.poll();
    };
  }

  private void select(VersionedRow whole, FilterQueue queue, Consumer<VersionedRow> rows) {
    if (whole.exists()) {
      selected.judge(
          whole.row(),
          queue,
          kept -> rows.accept(project(kept ? whole : whole.withdrawn(table.layout().identity()))));
    } else {
      queue.add(whole.row(), () -> rows.accept(project(whole)));
    }
  }

  private VersionedRow project(VersionedRow row) {
    byte[][] values = new byte[kept.length][];
    Arrays.setAll(values, i -> row.row().get(kept[i]));
    RowVersion version = row.version();
    return new VersionedRow(
        new Row(values),
        row.exists(),
        version == null || version.edits().isEmpty()
            ? version
            : version.withEdits(Arrays.stream(kept).mapToObj(version.edits()::get).toList()));
  }
}
