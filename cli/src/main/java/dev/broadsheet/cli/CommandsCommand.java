package dev.broadsheet.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.protocol.catalog.Kind;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints what a subscription has yet to apply. */
@Command(
    name = "commands",
    footerHeading = "%nExamples:%n",
    footer = {"  broadsheet commands reports --limit 10"},
    description = "Show a subscription's pending commands as SQL.")
final class CommandsCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SUBSCRIPTION", description = "Its name, or NAMESPACE/NAME.")
  String subscription = "";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many to show, up to 1000. Default: ${DEFAULT-VALUE}.")
  int limit = 100;

  @Mixin ApiOption option = new ApiOption();

  @Override
  public Integer call() {
    if (limit < 1 || limit > 1000) {
      throw new UserError("--limit must be from 1 to 1000.");
    }
    JsonNode commands;
    try (Resources resources = option.toRead()) {
      commands =
          resources
              .api()
              .commands(resources.named(Kind.Subscription, subscription).accepted(), limit);
    }
    String transaction = "";
    for (JsonNode command : commands) {
      if (!command.path("transaction").asText().equals(transaction)) {
        transaction = command.path("transaction").asText();
        System.out.println(
            "-- Transaction "
                + transaction
                + ", committed "
                + command.path("committedAt").asText());
      }
      System.out.println(
          StatusTable.plain(command.path("sql").asText() + " -- " + command.path("name").asText()));
    }
    if (commands.isEmpty() || commands.size() == limit) {
      System.out.println(
          commands.isEmpty()
              ? "-- No commands are pending."
              : "-- There may be more; see --limit.");
    }
    return 0;
  }
}
