package dev.broadsheet.engine.publisher;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Span;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Published tables as they stood at one exact position. */
public interface Snapshot extends AutoCloseable {
  /**
   * Transactions up to its position are in the snapshot, and later ones are not. It can be proved
   * like the log's.
   */
  Checkpoint checkpoint();

  /**
   * Whether only the log can prove its history, so that it may not be used before capture has
   * passed its position. A restored publisher would otherwise put other transactions in the place
   * of some that it holds.
   */
  default boolean awaitsLog() {
    return false;
  }

  /** A node's number and round, all of whose earlier writes the snapshot has. */
  default Optional<Announcement> announcement() {
    return Optional.empty();
  }

  /** Only for a method that has no other way to the catalog. */
  default Sequences sequences() {
    return new Sequences(List.of(), Map.of());
  }

  /** The definitions of the sequences that no table has, and the last values of them all. */
  record Sequences(List<TableDefinition> alone, Map<String, BigInteger> values) {}

  /** Of every article, whether the snapshot holds it or not. */
  List<TableDefinition> definitions();

  /**
   * Splits one part of a definition into ranges, which together hold each row once.
   *
   * @return none if the table was too busy to be in this snapshot, and needs another
   */
  List<Range> ranges(Table part);

  /**
   * What a part's spans are spans of, such as a file's pages. Another snapshot can go on from them
   * if it gives the same answer. Empty if the part has none.
   */
  default String order(Table part) {
    return "";
  }

  /** Splits one span of a part that has an {@link #order}. */
  default List<Range> ranges(Table part, Span span) {
    throw new IllegalStateException(part.storage() + " has no spans");
  }

  /** The publisher's guess at how many rows a part has. */
  default OptionalLong estimate(Table part) {
    return OptionalLong.empty();
  }

  /** The rows in a span. */
  record SpanRange(Span span, Range rows) implements Range {
    @Override
    public void read(Consumer<Row> each) {
      rows.read(each);
    }
  }

  /**
   * The size of a range, for a table of some size. After a fault each reader's range is read again,
   * which is then a twentieth of the table in all.
   */
  static long step(long total, int readers, long least, long most) {
    return Math.max(least, Math.min(most, total / (20L * readers)));
  }

  /** Lets the publisher forget this view. Closing the publisher does too. */
  @Override
  void close();

  /** Some of a table's rows. Different ranges may be read at once, on different threads. */
  @FunctionalInterface
  interface Range {
    void read(Consumer<Row> rows);
  }
}
