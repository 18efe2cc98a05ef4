package dev.broadsheet.apply.sink.message;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import org.jspecify.annotations.Nullable;

/**
 * Puts messages into an outlet's open transaction, in one format and under the subscription's names
 * for the tables.
 */
interface MessageSender {
  /** Takes whether nothing of the table has been sent before. */
  void copyBegins(TableDefinition table, Position position, boolean first);

  void copied(Table part, Row row, Position position);

  /**
   * Returns false if the format cannot say that of a partition, whose table then has to be copied.
   *
   * @param transaction null in a copy
   */
  boolean truncated(Table part, CommandName name, @Nullable Transaction transaction);

  /**
   * Takes any change but a truncation. Returns false if it lacks values that the format needs, and
   * its table has to be copied instead.
   */
  boolean changed(Change change, CommandName name, Transaction transaction);

  void skipped(Change change, CommandName name, Transaction transaction);

  /** Takes a table's definition as soon as it is heard of. */
  default void define(TableDefinition table) {}

  default void transactionEnded() {}

  /** After a rollback. */
  default void abandon() {}
}
