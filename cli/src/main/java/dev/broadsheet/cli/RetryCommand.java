package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import java.util.List;
import picocli.CommandLine.Command;

/** Has a stopped resource try again at once. */
@Command(
    name = "retry",
    description = "Try again now, once the cause of a stop has been fixed.",
    footer = {"  broadsheet retry reports", "  broadsheet retry publication sales"})
final class RetryCommand extends RequestCommand {
  @Override
  List<Requesting.Outcome> ask(Resources resources, Subject subject) {
    return List.of(requesting(resources, subject.alone()).retry());
  }
}
