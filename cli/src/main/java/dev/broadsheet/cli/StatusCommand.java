package dev.broadsheet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.cli.status.PassView;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.cli.status.Screen;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.cli.status.Verdict;
import dev.broadsheet.protocol.catalog.Kind;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints the state of a running installation. */
@Command(
    name = "status",
    description = "Show the publications and subscriptions of a running installation.",
    exitCodeListHeading = "%nExit status with --check:%n",
    exitCodeList = {
      "0:All is well.",
      "1:Something is not Ready, has rows that differ, or is later than --max-latency.",
      "2:It cannot tell."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet status --watch",
      "  broadsheet status --check --max-latency 5m",
      "  broadsheet status --json | jq '.subscriptions[].status.latencySeconds'"
    })
final class StatusCommand implements Callable<Integer> {
  private static final String USUAL_LATENCY = "1m";

  @Spec @Nullable CommandSpec command;

  @Mixin ApiOption option = new ApiOption();

  @Option(
      names = {"-w", "--watch"},
      description = "Follow it every second, until Ctrl-C.")
  boolean watch;

  @Option(names = "--json", description = "Print one JSON object, or with --watch one a line.")
  boolean json;

  @Option(names = "--check", description = "Say by the exit status whether all is well.")
  boolean check;

  @Option(
      names = "--max-latency",
      paramLabel = "TIME",
      description =
          "For --check, such as 90s, 5m or 1h. What runs on a schedule is never late. Default: "
              + USUAL_LATENCY
              + ".")
  @Nullable String maxLatency;

  /** All that is shown, at one moment. */
  private record State(
      List<ResourceView> publications,
      List<ResourceView> subscriptions,
      List<PassView> progress,
      List<String> problems,
      boolean current) {}

  @Override
  public Integer call() throws InterruptedException {
    if (check) {
      requireNonNull(command).exitCodeOnExecutionException(2);
    }
    if (check ? watch : maxLatency != null) {
      throw new UserError("--max-latency goes with --check, and --watch does not.");
    }
    Duration limit = maxLatency();
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    Screen screen = new Screen(out);
    try (Resources resources = option.toRead()) {
      // A port that never answers is a mistake, and one that stops answering may be a restart.
      State first = state(resources);
      for (String shown = text(first); ; shown = textOrFault(resources)) {
        if (json) {
          out.println(shown);
        } else if (watch) {
          screen.page(shown);
        } else {
          out.print(shown);
        }
        if (out.checkError() || !watch) {
          return check ? verdict(first, limit) : 0;
        }
        Thread.sleep(1000);
      }
    }
  }

  private Duration maxLatency() {
    String given = requireNonNullElse(maxLatency, USUAL_LATENCY);
    if (!given.matches("\\d{1,9}[smh]?")) {
      throw new UserError("--max-latency takes a time such as 90s, 5m or 1h.");
    }
    return Duration.parse("PT" + given + (given.matches("\\d+") ? "s" : ""));
  }

  private int verdict(State state, Duration limit) {
    Verdict verdict =
        Verdict.of(
            state.publications(), state.subscriptions(), state.problems(), state.current(), limit);
    (json ? System.err : System.out).println((json ? "" : "\n") + verdict.line());
    return verdict.exitStatus();
  }

  /** A cluster has its resources even while the service that writes their statuses is down. */
  private static State state(Resources resources) {
    List<ResourceView> publications = resources.all(Kind.Publication);
    List<ResourceView> subscriptions = resources.all(Kind.Subscription);
    try {
      ApiClient api = resources.api();
      return new State(
          publications, subscriptions, api.progress(), api.problems(), api.isInformed());
    } catch (UserError e) {
      String why =
          "The distribution service cannot be reached, so these statuses may be old: "
              + e.getMessage();
      return new State(publications, subscriptions, List.of(), List.of(why), false);
    }
  }

  private String textOrFault(Resources resources) {
    try {
      return text(state(resources));
    } catch (UserError e) {
      String why = String.valueOf(e.getMessage());
      return json
          ? json(new State(List.of(), List.of(), List.of(), List.of(why), false))
          : why + "\n";
    }
  }

  private String text(State state) {
    return json
        ? json(state)
        : StatusTable.render(state.publications(), state.subscriptions(), state.problems())
            + state.subscriptions().stream()
                .flatMap(
                    it ->
                        state.progress().stream()
                            .filter(pass -> pass.isOf(it))
                            .map(
                                pass ->
                                    "\n" + StatusTable.plain(it.name()) + ": " + pass.bar() + "\n"))
                .collect(joining());
  }

  private static String json(State state) {
    ObjectNode all = JsonNodeFactory.instance.objectNode();
    all.putArray("publications")
        .addAll(state.publications().stream().map(ResourceView::json).toList());
    all.putArray("subscriptions")
        .addAll(state.subscriptions().stream().map(ResourceView::json).toList());
    all.putArray("progress").addAll(state.progress().stream().map(PassView::json).toList());
    state.problems().forEach(all.putArray("problems")::add);
    return all.toString();
  }
}
