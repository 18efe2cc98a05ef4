package dev.broadsheet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.status.Figures;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.TableState;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints how each of a subscription's tables is doing. */
@Command(
    name = "tables",
    description = "List a subscription's tables, the worst and the busiest first.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet tables reports",
      "  broadsheet tables reports --json | jq '.[] | select(.activity.conflicts > 0) | .table'"
    })
final class TablesCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SUBSCRIPTION", description = "Its name, or NAMESPACE/NAME.")
  String name = "";

  @Option(names = "--json", description = "Print them as one JSON array.")
  boolean json;

  @Mixin ApiOption option = new ApiOption();

  @Override
  public Integer call() {
    try (Resources resources = option.toRead()) {
      ResourceView subscription = resources.named(Kind.Subscription, name).accepted();
      JsonNode tables = resources.api().tables(subscription);
      PrintWriter out = new PrintWriter(System.out, true, UTF_8);
      out.println(json ? tables.toString() : text(tables).stripTrailing());
      long more = subscription.tableCount() - tables.size();
      if (more > 0) {
        System.err.println("And " + Figures.count(more) + " more, which are not listed.");
      }
    }
    return 0;
  }

  private static String text(JsonNode tables) {
    List<String> headings =
        List.of(
            "TABLE",
            "STATE",
            "BEHIND",
            "ROWS",
            "INSERTS",
            "UPDATES",
            "DELETES",
            "PER SECOND",
            "LAST CHANGE",
            "CONFLICTS",
            "LAST VALIDATION");
    return StatusTable.columns(
        Stream.concat(Stream.of(headings), tables.valueStream().map(TablesCommand::line)).toList());
  }

  private static List<String> line(JsonNode table) {
    JsonNode activity = table.path("activity");
    String state = table.path("state").asText();
    return List.of(
        table.path("table").asText(),
        state,
        Figures.seconds(table.path("lagSeconds")),
        state.equals(TableState.Copying.name())
            ? Figures.count(table.path("rowsCopied"))
                + " of "
                + Figures.count(table.path("rowsExpected"))
            : Figures.count(activity.path("rows")),
        Figures.count(activity.path("inserts")),
        Figures.count(activity.path("updates")),
        Figures.count(activity.path("deletes")),
        String.format(Locale.ROOT, "%,.1f", activity.path("changesPerSecond").asDouble()),
        activity.path("lastChange").asText("-"),
        Figures.count(activity.path("conflicts")),
        validation(activity.path("validation")));
  }

  private static String validation(JsonNode last) {
    if (last.isMissingNode()) {
      return "-";
    }
    String result =
        last.path("differingRows").asLong() > 0
            ? Figures.count(last.path("differingRows")) + " differ"
            : last.path("repairedRows").asLong() > 0
                ? Figures.count(last.path("repairedRows")) + " repaired"
                : "match";
    return result + ", " + last.path("finishedAt").asText();
  }
}
