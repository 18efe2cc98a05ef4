package dev.broadsheet.jdbc.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An article of a node. Its versions are in a side table, by key; docs/internals/formats.md has the
 * columns.
 *
 * @param id the catalog's number for the table
 * @param slots the catalog's number for each of the layout's columns, from 1
 */
public record NodeArticle(long id, Table layout, List<Integer> slots) {
  /** The side table's name among the node's objects. */
  public String side() {
    return side(id);
  }

  public static String side(long id) {
    return "versions_" + id;
  }

  /** The table's key columns. */
  public List<Column> key() {
    return layout.key().stream().map(layout.columns()::get).toList();
  }

  /** The side table's, in the same order. */
  public List<Column> sideKey() {
    List<Column> key = key();
    return IntStream.range(0, key.size())
        .mapToObj(i -> new Column("k" + (i + 1), key.get(i).type()))
        .toList();
  }

  /** Those as a list in SQL. */
  public String sideKeyNames() {
    return sideKey().stream().map(Column::name).collect(joining(", "));
  }

  /** Where the key's columns are in another node's layout of the table. */
  public int[] keyIn(Table other) {
    return key().stream().mapToInt(it -> other.columnNames().indexOf(it.name())).toArray();
  }

  /** The catalog's number for a column. */
  public int slot(Column column) {
    return slots.get(layout.columnNames().indexOf(column.name()));
  }

  /** The columns that a plan publishes. */
  public List<Column> published(PublicationPlan plan) {
    return Arrays.stream(plan.selection(layout.name()).kept(layout))
        .mapToObj(layout.columns()::get)
        .toList();
  }
}
