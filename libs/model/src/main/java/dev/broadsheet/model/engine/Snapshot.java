package dev.broadsheet.model.engine;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.util.List;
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

  /** Of every article, whether the snapshot holds it or not. */
  List<TableDefinition> definitions();

  /**
   * Splits one part of a definition into ranges, which together hold each row once.
   *
   * @return none if the table was too busy to be in this snapshot, and needs another
   */
  List<Range> ranges(Table part);

  /** Lets the publisher forget this view. Closing the publisher does too. */
  @Override
  void close();

  /** Some of a table's rows. Different ranges may be read at once, on different threads. */
  @FunctionalInterface
  interface Range {
    void read(Consumer<Row> rows);
  }
}
