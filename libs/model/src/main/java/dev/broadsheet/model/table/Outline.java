package dev.broadsheet.model.table;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a table's definition says besides its columns' types, in no dialect, for a subscriber of
 * another engine.
 *
 * @param required the columns that refuse NULL
 * @param counters the columns that the database numbers
 * @param indexes those over plain columns and all rows, the primary key first
 * @param dialectOnly a phrase for each thing that only the publisher's own engine can create
 */
public record Outline(
    List<String> required, List<Counter> counters, List<Index> indexes, List<String> dialectOnly) {

  /** What is left of it with some of the columns. */
  Outline only(List<String> columns) {
    return new Outline(
        required.stream().filter(columns::contains).toList(),
        counters.stream().filter(it -> columns.contains(it.column())).toList(),
        indexes.stream().filter(it -> columns.containsAll(it.columns())).toList(),
        dialectOnly);
  }

  /** The same, where some more columns are required and lead every key. */
  Outline keyedBy(List<String> columns) {
    return new Outline(
        Stream.concat(required.stream(), columns.stream()).toList(),
        counters,
        indexes.stream()
            .map(
                it ->
                    it.kind() == Kind.PLAIN
                        ? it
                        : new Index(
                            it.name(),
                            it.kind(),
                            Stream.concat(columns.stream(), it.columns().stream()).toList()))
            .toList(),
        dialectOnly);
  }

  /** How a column is numbered. */
  public record Counter(String column, long start, long step) {}

  /** A key or an index. */
  public record Index(String name, Kind kind, List<String> columns) {}

  /** What an index promises. */
  public enum Kind {
    PRIMARY,
    UNIQUE,
    PLAIN
  }
}
