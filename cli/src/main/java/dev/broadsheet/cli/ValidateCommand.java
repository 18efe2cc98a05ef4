package dev.broadsheet.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.control.Validating;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Requests;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Has subscribers compared with their publishers, and waits for the outcome. */
@Command(
    name = "validate",
    description = "Compare subscribers with their publishers, row by row, while they replicate.",
    exitCodeOnExecutionException = Validating.UNKNOWN,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:All match.",
      "1:Rows differ.",
      "2:One could not be validated, and none differs."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  broadsheet validate", "  broadsheet validate reports --table dbo.Orders"})
final class ValidateCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "SUBSCRIPTION",
      arity = "0..*",
      description = "Its name, or NAMESPACE/NAME. Default: all that only read into tables.")
  List<String> names = new ArrayList<>();

  @Mixin TableOption table = new TableOption();

  @Option(
      names = "--request",
      paramLabel = "VALUE",
      description =
          "Ask for nothing, but wait for the annotation " + Requests.VALIDATE + " with this value.")
  @Nullable String request;

  @Mixin ApiOption option = new ApiOption();

  @Override
  public Integer call() throws InterruptedException {
    if (table.name != null && request != null) {
      throw new UserError("--table does not go with --request.");
    }
    try (Resources resources = request == null ? option.toAct() : option.toRead()) {
      List<ResourceView> all =
          names.isEmpty()
              ? comparable(resources)
              : names.stream().map(it -> resources.named(Kind.Subscription, it)).toList();
      if (all.isEmpty()) {
        throw new UserError("there is no Subscription to validate. broadsheet status may say why.");
      }
      Set<Integer> outcomes = new HashSet<>();
      for (ResourceView subscription : all) {
        Validating validating = new Validating(resources, subscription);
        try {
          outcomes.add(
              request == null
                  ? validating.ask(Requesting.fresh(table.of(resources, subscription)))
                  : validating.await(request));
        } catch (UserError e) {
          outcomes.add(validating.say(Validating.UNKNOWN, "not validated: " + e.getMessage()));
        }
      }
      return outcomes.contains(Validating.DIFFERS) ? Validating.DIFFERS : Collections.max(outcomes);
    }
  }

  private static List<ResourceView> comparable(Resources resources) {
    List<ResourceView> twoWay =
        resources.own(Kind.Publication).stream().filter(ResourceView::hasWriters).toList();
    List<ResourceView> all = new ArrayList<>();
    for (ResourceView it : resources.own(Kind.Subscription)) {
      JsonNode spec = it.json().path("spec");
      if (spec.has("messages") || spec.has("writeBack") || twoWay.stream().anyMatch(it::follows)) {
        System.out.println(
            StatusTable.plain(it.name() + ": left out, since it writes too or has no tables."));
      } else if (!it.phase().equals("Retired")) {
        all.add(it);
      }
    }
    return all;
  }
}
