package dev.broadsheet.cli.status;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.resources.Trend;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
    List<String> lines = new ArrayList<>();
    if (!resource.isReady() || !resource.message().isEmpty()) {
      lines.add(name + resource.diagnosis());
    }
    if (resource.differs()) {
      lines.add(name + "A validation has found rows that differ.");
    }
    String trend = resource.isReady() ? resource.status("trend").asText() : "";
    if (trend.equals(Trend.FallingBehind.name())) {
      lines.add(name + "It is falling behind.");
    } else if (trend.equals(Trend.CatchingUp.name())) {
      lines.add(name + "It is catching up" + Figures.left(resource.status("catchUpSeconds")) + ".");
    }
    String state =
        lines.stream().map(it -> plain(it) + "\n").collect(joining()) + remedies(resource);
    return Stream.concat(
            Stream.of(state).filter(it -> !it.isEmpty()),
            resource.notices().stream().map(it -> plain(name + it) + "\n"))
        .toList();
  }

  /** A line for each command that leads on. */
  public static String remedies(ResourceView resource) {
    return resource.remedies().stream().map(it -> "    " + plain(it) + "\n").collect(joining());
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
