package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.model.table.TableName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** Has the rows that differ corrected. */
@Command(
    name = "repair",
    description =
        "Correct the rows that differ from the publisher's. What is overwritten or deleted is recorded.",
    footer = {
      "  broadsheet repair reports --table dbo.Orders",
      "  broadsheet repair publication sales"
    })
final class RepairCommand extends TablesRequestCommand {
  @Override
  void requireFit(Resources resources, Subject subscription) {
    if (subscription.hasWriters(resources)
        || !subscription.resource().spec("messages").isMissingNode()) {
      throw new UserError(
          subscription.resource().name()
              + " writes too or sends messages, so it cannot be repaired. Reinitialize it instead.");
    }
  }

  @Override
  Requesting.Outcome ask(Requesting subscription, @Nullable TableName only)
      throws InterruptedException {
    return subscription.repair(only);
  }
}
