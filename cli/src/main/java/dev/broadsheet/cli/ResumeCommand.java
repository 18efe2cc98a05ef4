package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import java.util.List;
import picocli.CommandLine.Command;

/** Clears spec.paused. */
@Command(
    name = "resume",
    description = "Go on after a pause, and wait until the backlog has been applied.",
    footer = {"  broadsheet resume reports", "  broadsheet resume publication sales --no-wait"})
final class ResumeCommand extends RequestCommand {
  @Override
  List<Requesting.Outcome> ask(Resources resources, Subject subject) {
    return List.of(requesting(resources, subject.alone()).pause(false));
  }
}
