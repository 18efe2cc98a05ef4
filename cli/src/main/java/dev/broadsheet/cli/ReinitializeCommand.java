package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.model.table.TableName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** Has tables copied again. */
@Command(
    name = "reinitialize",
    description =
        "Copy a subscription's tables again. Each keeps its old rows until the new ones are complete.",
    footer = {
      "  broadsheet reinitialize reports --table dbo.Orders",
      "  broadsheet reinitialize publication sales --no-wait"
    })
final class ReinitializeCommand extends TablesRequestCommand {
  @Override
  void requireFit(Resources resources, Subject subscription) {
    if (table.name != null && subscription.hasWriters(resources)) {
      throw new UserError(
          subscription.resource().name()
              + " writes too, so it is reinitialized as a whole. Leave --table out.");
    }
  }

  @Override
  Requesting.Outcome ask(Requesting subscription, @Nullable TableName only)
      throws InterruptedException {
    return subscription.reinitialize(only);
  }
}
