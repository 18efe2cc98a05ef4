package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that asks something of a resource, and waits for the result. */
@Command(
    exitCodeOnExecutionException = Requesting.UNKNOWN,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:It is done; or, with --no-wait, accepted.",
      "1:It has failed, and the output has the cause and the remedy.",
      "2:It could not be asked, or has had no result yet."
    },
    footerHeading = "%nExamples:%n")
abstract class RequestCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = Subject.LABEL,
      hideParamSyntax = true,
      arity = "1..*",
      description = Subject.DESCRIPTION)
  List<String> words = new ArrayList<>();

  @Option(
      names = "--no-wait",
      description =
          "End once the request is accepted. It goes on by itself, as it does after Ctrl-C.")
  boolean noWait;

  @Mixin ApiOption option = new ApiOption();

  /** Makes the requests. */
  abstract List<Requesting.Outcome> ask(Resources resources, Subject subject)
      throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    try (Resources resources = option.toAct()) {
      Set<Integer> statuses = new HashSet<>();
      for (Requesting.Outcome outcome : ask(resources, Subject.of(resources, words))) {
        statuses.add(outcome.await());
      }
      return statuses.contains(Requesting.FAILED) ? Requesting.FAILED : Collections.max(statuses);
    }
  }

  final Requesting requesting(Resources resources, Subject subject) {
    return new Requesting(resources, subject.kind(), subject.resource(), !noWait);
  }
}
