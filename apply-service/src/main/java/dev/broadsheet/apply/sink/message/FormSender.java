package dev.broadsheet.apply.sink.message;

import dev.broadsheet.engine.subscriber.Outlet;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Sends messages in Broadsheet's own form. */
record FormSender(Outlet outlet, MessageForm form, UnaryOperator<TableName> target)
    implements MessageSender {
  @Override
  public void copyBegins(TableDefinition table, Position position, boolean first) {
    TableName name = target.apply(table.name());
    outlet.send(
        MessageForm.key(name, null),
        form.message(
            new MessageForm.Heading("TRUNCATE", name, null, new CommandName(position, null), null),
            null,
            false));
  }

  @Override
  public void copied(Table part, Row row, Position position) {
    send("SNAPSHOT", new Change.Insert(part, row), new CommandName(position, null), null, true);
  }

  @Override
  public boolean truncated(Table part, CommandName name, @Nullable Transaction transaction) {
    send(
        "TRUNCATE",
        new Change.Truncate(part),
        name,
        transaction == null ? null : transaction.committedAt(),
        false);
    return true;
  }

  @Override
  public boolean changed(Change change, CommandName name, Transaction transaction) {
    send(change.operation(), change, name, transaction.committedAt(), true);
    return true;
  }

  @Override
  public void skipped(Change change, CommandName name, Transaction transaction) {
    send("SKIPPED", change, name, transaction.committedAt(), false);
  }

  private void send(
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
