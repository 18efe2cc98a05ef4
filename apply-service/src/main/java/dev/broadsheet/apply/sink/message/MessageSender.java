package dev.broadsheet.apply.sink.message;

import dev.broadsheet.engine.subscriber.Outlet;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Puts messages into an outlet's open transaction, under the subscription's names for the tables.
 */
record MessageSender(Outlet outlet, MessageForm form, UnaryOperator<TableName> target) {
  /** Says that a copy of a whole table follows. */
  void emptied(TableName table, Position position) {
    TableName name = target.apply(table);
    outlet.send(
        MessageForm.key(name, null),
        form.message(
            new MessageForm.Heading("TRUNCATE", name, null, new CommandName(position, null), null),
            null,
            false));
  }

  void send(
      String operation,
      Change change,
      CommandName name,
      @Nullable Instant committedAt,
      boolean withValues) {
    Table layout = change.table();
    TableName table = target.apply(layout.name());
    outlet.send(
        MessageForm.key(table, change),
        form.message(
            new MessageForm.Heading(
                operation,
                table,
                layout.partitions().isEmpty() ? null : layout.storage(),
                name,
                committedAt),
            change,
            withValues));
  }
}
