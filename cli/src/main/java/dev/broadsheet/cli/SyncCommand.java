package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import java.util.List;
import picocli.CommandLine.Command;

/** Has a resource run ahead of its schedule. */
@Command(
    name = "sync",
    description =
        "Run now, ahead of any schedule, and wait until all that is due has been passed on.",
    footer = {"  broadsheet sync publication sales && broadsheet sync reports"})
final class SyncCommand extends RequestCommand {
  @Override
  List<Requesting.Outcome> ask(Resources resources, Subject subject) {
    return List.of(requesting(resources, subject.alone()).sync());
  }
}
