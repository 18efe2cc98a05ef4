package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import java.util.List;
import picocli.CommandLine.Command;

/** Sets spec.paused. */
@Command(
    name = "pause",
    description =
        "Disconnect a subscription, whose commands wait in Kafka; or a publication, whose publisher then keeps its log.",
    footer = {"  broadsheet pause reports", "  broadsheet pause publication sales"})
final class PauseCommand extends RequestCommand {
  @Override
  List<Requesting.Outcome> ask(Resources resources, Subject subject) {
    return List.of(requesting(resources, subject.alone()).pause(true));
  }
}
