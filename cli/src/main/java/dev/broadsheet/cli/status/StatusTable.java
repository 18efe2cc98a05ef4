package dev.broadsheet.cli.status;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.resources.Trend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays resources out in columns, with what each one has to say underneath. */
public final class StatusTable {
  private StatusTable() {}

  public static String render(
      List<ResourceView> publications, List<ResourceView> subscriptions, List<String> problems) {
    List<List<String>> offered =
        new ArrayList<>(
            List.of(List.of("PUBLICATION", "PHASE", "READY", "COMMANDS", "RETENTION", "POSITION")));
    for (ResourceView it : publications) {
      offered.add(
          List.of(
              it.name(),
              it.phase(),
              ready(it),
              Figures.count(it.status("commands")),
              Figures.hours(it.status("retentionSecondsLeft")),
              it.status("position").asText("-")));
    }
    List<List<String>> taken =
        new ArrayList<>(
            List.of(
                List.of(
                    "SUBSCRIPTION",
                    "PUBLICATION",
                    "PHASE",
                    "READY",
                    "LATENCY",
                    "UNDISTRIBUTED",
                    "POSITION")));
    for (ResourceView it : subscriptions) {
      taken.add(
          List.of(
              it.name(),
              it.json().at("/spec/publication").asText("-"),
              it.phase(),
              ready(it),
              Figures.seconds(it.status("latencySeconds")),
              Figures.count(it.status("undistributedCommands")),
              it.status("position").asText("-")));
    }
    List<String> notes = new ArrayList<>(problems.stream().map(it -> plain(it) + "\n").toList());
    publications.forEach(it -> notes.addAll(notes("Publication", it)));
    subscriptions.forEach(it -> notes.addAll(notes("Subscription", it)));
    return columns(offered)
        + "\n"
        + columns(taken)
        + notes.stream().map(note -> "\n" + note).collect(joining());
  }

  private static String ready(ResourceView resource) {
    return resource.isReady() ? "yes" : "no";
  }

  /** Each is some lines. A command has one of its own, so that it can be copied. */
  private static List<String> notes(String kind, ResourceView resource) {
    String name = kind + " " + resource.name() + ": ";
    StringBuilder state = new StringBuilder();
    if (!resource.isReady() || !resource.message().isEmpty()) {
      state.append(name).append(resource.diagnosis()).append(' ');
    }
    String trend = resource.isReady() ? resource.status("trend").asText() : "";
    if (trend.equals(Trend.FallingBehind.name())) {
      state.append(name).append("It is falling behind. ");
    } else if (trend.equals(Trend.CatchingUp.name())) {
      state
          .append(name)
          .append("It is catching up")
          .append(Figures.left(resource.status("catchUpSeconds")))
          .append(". ");
    }
    if (resource.differs()) {
      state.append(state.isEmpty() ? name : "").append("A validation has found rows that differ.");
    }
    return Stream.concat(
            Stream.of(state.toString())
                .filter(it -> !it.isEmpty())
                .map(it -> withCommands(it, resource)),
            resource.notices().stream().map(it -> plain(name + it) + "\n"))
        .toList();
  }

  /**
   * A text in lines, with each of a resource's remedies on one of its own: where it is named, or
   * last.
   */
  public static String withCommands(String text, ResourceView resource) {
    String laid = plain(text);
    for (String command : resource.remedies()) {
      String named = "`" + plain(command) + "`";
      laid =
          (laid.contains(named) ? laid : laid + named)
              .replaceAll(
                  " ?" + Pattern.quote(named) + "[.,;]? ?",
                  Matcher.quoteReplacement("\n    " + plain(command) + "\n"));
    }
    return laid.replace("\n\n", "\n").stripTrailing() + "\n";
  }

  public static String columns(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    StringBuilder out = new StringBuilder();
    for (List<String> row : rows) {
      String line =
          IntStream.range(0, widths.length)
              .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
              .collect(joining("   "));
      out.append(plain(line).stripTrailing()).append('\n');
    }
    return out.toString();
  }

  /** A name or value from a database must not steer the terminal. */
  public static String plain(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }
}
