package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import java.util.Optional;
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
  String annotation() {
    return Requests.REPAIR;
  }

  @Override
  Optional<String> unfit(Resources resources, Subject subscription) {
    return Optional.of(
            "It writes too or sends messages, so it cannot be repaired. Reinitialize it instead.")
        .filter(
            any ->
                subscription.hasWriters(resources)
                    || !subscription.resource().spec("messages").isMissingNode());
  }

  @Override
  Requesting.Outcome ask(Requesting subscription, @Nullable TableName only) {
    return subscription.repair(only);
  }
}
