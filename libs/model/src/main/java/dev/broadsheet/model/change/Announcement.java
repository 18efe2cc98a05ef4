package dev.broadsheet.model.change;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.fault.FormatFaults;
import java.util.Arrays;
import java.util.List;

/**
 * What a database that several sides write to tells those that read it. It is no command.
 *
 * @param round all its writes of earlier rounds have come before this
 * @param sources the nodes that it hears from
 * @param priority a site's
 */
public record Announcement(int node, long round, List<Integer> sources, int priority) {
  private static final int FORMAT = 1;

  public String text() {
    return FORMAT
        + ";"
        + node
        + ";"
        + round
        + ";"
        + priority
        + ";"
        + sources.stream().map(String::valueOf).collect(joining(","));
  }

  public static Announcement parse(String text) {
    String[] parts = text.split(";", -1);
    if (Integer.parseInt(parts[0]) != FORMAT) {
      throw FormatFaults.newer("A node's announcement", Integer.parseInt(parts[0]));
    }
    return new Announcement(
        Integer.parseInt(parts[1]),
        Long.parseLong(parts[2]),
        Arrays.stream(parts[4].split(",", -1))
            .filter(it -> !it.isEmpty())
            .map(Integer::valueOf)
            .toList(),
        Integer.parseInt(parts[3]));
  }
}
