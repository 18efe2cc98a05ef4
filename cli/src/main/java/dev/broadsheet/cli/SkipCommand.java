package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.control.SkipList;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Requests;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Adds to what a resource skips, or takes from that. */
@Command(
    name = "skip",
    customSynopsis = "broadsheet skip [OPTIONS] [publication] NAME WHAT...",
    description =
        "Pass a subscription's commands or transactions, or leave rows out of a publication. Name them after the resource, as its status does.",
    footer = {
      "  broadsheet skip reports '00000000/01B2C3D9#1042'",
      "  broadsheet skip publication sales 'public.docs#7'",
      "  broadsheet skip publication sales --undo --table public.docs"
    })
final class SkipCommand extends RequestCommand {
  @Option(
      names = "--undo",
      description = "Skip them no longer. With --table, all of a publication's rows of that table.")
  boolean undo;

  @Mixin TableOption table = new TableOption();

  @Override
  List<Requesting.Outcome> ask(Resources resources, Subject subject) {
    if (table.name != null && !(undo && subject.kind() == Kind.Publication)) {
      throw new UserError("--table goes with a publication and --undo.");
    }
    if (subject.rest().isEmpty() && table.name == null) {
      throw new UserError(
          "name what to skip after " + subject.resource().name() + ", as its status does.");
    }
    if (subject.hasWriters(resources)) {
      throw new UserError(
          "nothing can be skipped where several sides write, since they would differ for good.");
    }
    SkipList list =
        new SkipList(
            subject.kind(),
            subject.resource(),
            resources.annotation(subject.kind(), subject.resource(), Requests.SKIP));
    return List.of(
        requesting(resources, subject)
            .skip(
                (undo ? list.without(subject.rest(), table.parsed()) : list.with(subject.rest()))
                    .orElse(null)));
  }
}
