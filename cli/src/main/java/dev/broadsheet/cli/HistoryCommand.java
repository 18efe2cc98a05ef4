package dev.broadsheet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.protocol.catalog.Kind;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints a resource's history of operations. */
@Command(
    name = "history",
    description =
        "Show what has been done to a resource, and by whom, the newest last. A deleted one's is kept for a week.",
    footerHeading = "%nExamples:%n",
    footer = {"  broadsheet history reports", "  broadsheet history publication sales"})
final class HistoryCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = Subject.LABEL,
      hideParamSyntax = true,
      arity = "1..2",
      description = Subject.DESCRIPTION)
  List<String> words = new ArrayList<>();

  @Option(names = "--json", description = "Print them as one JSON array.")
  boolean json;

  @Mixin ApiOption option = new ApiOption();

  @Override
  public Integer call() {
    try (Resources resources = option.toRead()) {
      JsonNode operations = operations(resources);
      List<List<String>> lines = new ArrayList<>();
      for (JsonNode it : operations) {
        lines.add(
            0,
            List.of(
                Instant.parse(it.path("at").asText()).truncatedTo(ChronoUnit.SECONDS).toString(),
                it.path("type").asText(),
                it.path("by").asText("-"),
                it.path("message").asText()));
      }
      lines.add(0, List.of("TIME", "OPERATION", "BY", "WHAT"));
      new PrintWriter(System.out, true, UTF_8)
          .println(json ? operations.toString() : StatusTable.columns(lines).stripTrailing());
    }
    return 0;
  }

  private JsonNode operations(Resources resources) {
    try {
      Subject subject = Subject.of(resources, words).alone();
      return resources
          .api()
          .operations(subject.kind(), subject.resource().namespace(), subject.resource().ownName());
    } catch (UserError unknown) {
      Kind kind = Subject.kindIn(words).orElse(Kind.Subscription);
      String name = words.get(words.size() - 1);
      JsonNode ofDeleted =
          name.matches("[-.a-z0-9]+(/[-.a-z0-9]+)?")
              ? resources.atName(
                  kind, name, (namespace, own) -> resources.api().operations(kind, namespace, own))
              : MissingNode.getInstance();
      if (ofDeleted.isEmpty()) {
        throw unknown;
      }
      return ofDeleted;
    }
  }
}
