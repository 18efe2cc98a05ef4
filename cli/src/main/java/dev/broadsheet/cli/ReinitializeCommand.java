package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import java.util.Optional;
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
  String annotation() {
    return Requests.REINITIALIZE;
  }

  @Override
  Optional<String> unfit(Resources resources, Subject subscription) {
    ResourceView resource = subscription.resource();
    if (resource.spec("initialize").asText().equals("None")
        && resource.status("tables").isMissingNode()) {
      return Optional.of(
          "It has not started yet, and would ignore this. Set initialize: Snapshot instead.");
    }
    return Optional.of("It writes too, so it is reinitialized as a whole. Leave --table out.")
        .filter(any -> table.name != null && subscription.hasWriters(resources));
  }

  @Override
  Requesting.Outcome ask(Requesting subscription, @Nullable TableName only) {
    return subscription.reinitialize(only);
  }
}
