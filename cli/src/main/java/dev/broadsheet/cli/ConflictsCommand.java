package dev.broadsheet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.status.Figures;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Conflict;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints the latest of a subscription's rows in broadsheet.conflict. */
@Command(
    name = "conflicts",
    description =
        "Show what a subscription has last skipped, overwritten or deleted, the newest first.",
    footerHeading = "%nExamples:%n",
    footer = {"  broadsheet conflicts reports"})
final class ConflictsCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SUBSCRIPTION", description = "Its name, or NAMESPACE/NAME.")
  String name = "";

  @Option(names = "--json", description = "Print them as one JSON array.")
  boolean json;

  @Mixin ApiOption option = new ApiOption();

  @Override
  public Integer call() {
    try (Resources resources = option.toRead()) {
      ResourceView subscription = resources.named(Kind.Subscription, name).accepted();
      JsonNode latest = resources.api().conflicts(subscription);
      PrintWriter out = new PrintWriter(System.out, true, UTF_8);
      if (json) {
        out.println(latest);
      } else {
        Stream.concat(latest.valueStream().flatMap(ConflictsCommand::lines), totals(subscription))
            .map(StatusTable::plain)
            .forEach(out::println);
      }
    }
    return 0;
  }

  private static Stream<String> lines(JsonNode it) {
    String heading =
        "%s  %s: %s of %s%s, %s, at %s"
            .formatted(
                it.path("recordedAt").asText(),
                it.path("resolution").asText(),
                it.path("operation").asText(),
                it.path("table").asText(),
                it.has("key") ? " " + it.path("key").asText() : "",
                it.path("type").asText(),
                it.path("command").asText());
    return Stream.concat(
        Stream.of(heading),
        Stream.of("publisher", "subscriber")
            .filter(side -> it.has(side + "Row"))
            .map(
                side ->
                    String.format(
                        Locale.ROOT, "    %-12s%s", side + ":", it.path(side + "Row").asText())));
  }

  private static Stream<String> totals(ResourceView subscription) {
    if (Stream.of("conflicts", "deletedRows", "overwrittenRows")
        .allMatch(it -> subscription.status(it).asLong() == 0)) {
      return Stream.of("Nothing has been skipped, overwritten or deleted.");
    }
    return Stream.of(
        "",
        "In all, conflicts: %s; rows deleted unasked: %s; overwritten: %s. Up to %d entries are shown. The subscriber has them all, whole:"
            .formatted(
                Figures.count(subscription.status("conflicts")),
                Figures.count(subscription.status("deletedRows")),
                Figures.count(subscription.status("overwrittenRows")),
                Conflict.KEPT),
        "    SELECT * FROM broadsheet.conflict WHERE subscription = '"
            + subscription.uid().orElseThrow()
            + "' ORDER BY recorded_at DESC;");
  }
}
