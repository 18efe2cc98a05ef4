package dev.broadsheet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.cli.status.PassView;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.cli.status.Screen;
import dev.broadsheet.cli.status.StatusTable;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints the state of a running installation. */
@Command(
    name = "status",
    description = "Show the publications and subscriptions of a running installation.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet status --watch",
      "  broadsheet status --json | jq '.subscriptions[].status.latencySeconds'"
    })
final class StatusCommand implements Callable<Integer> {
  @Mixin ApiOption option = new ApiOption();

  @Option(
      names = {"-w", "--watch"},
      description = "Follow it every second, until Ctrl-C.")
  boolean watch;

  @Option(names = "--json", description = "Print one JSON object, or with --watch one a line.")
  boolean json;

  @Override
  public Integer call() throws InterruptedException {
    ApiClient api = option.client();
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    Screen screen = new Screen(out);
    // A port that never answers is a mistake, and one that stops answering may be a restart.
    for (String state = state(api); ; state = stateOrFault(api)) {
      if (json) {
        out.println(state);
      } else if (watch) {
        screen.page(state);
      } else {
        out.print(state);
      }
      if (out.checkError() || !watch) {
        return 0;
      }
      Thread.sleep(1000);
    }
  }

  private String stateOrFault(ApiClient api) {
    try {
      return state(api);
    } catch (UserError e) {
      String why = String.valueOf(e.getMessage());
      return json ? json(List.of(), List.of(), List.of(), List.of(why)) : why + "\n";
    }
  }

  private String state(ApiClient api) {
    List<ResourceView> subscriptions = api.subscriptions();
    List<PassView> progress = api.progress();
    if (json) {
      return json(api.publications(), subscriptions, progress, api.problems());
    }
    return StatusTable.render(api.publications(), subscriptions, api.problems())
        + subscriptions.stream()
            .flatMap(
                it ->
                    progress.stream()
                        .filter(pass -> pass.isOf(it))
                        .map(
                            pass -> "\n" + StatusTable.plain(it.name()) + ": " + pass.bar() + "\n"))
            .collect(joining());
  }

  private static String json(
      List<ResourceView> publications,
      List<ResourceView> subscriptions,
      List<PassView> progress,
      List<String> problems) {
    ObjectNode all = JsonNodeFactory.instance.objectNode();
    all.putArray("publications").addAll(publications.stream().map(ResourceView::json).toList());
    all.putArray("subscriptions").addAll(subscriptions.stream().map(ResourceView::json).toList());
    all.putArray("progress").addAll(progress.stream().map(PassView::json).toList());
    problems.forEach(all.putArray("problems")::add);
    return all.toString();
  }
}
