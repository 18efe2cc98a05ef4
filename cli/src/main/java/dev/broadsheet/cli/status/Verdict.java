package dev.broadsheet.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.resources.Phase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What {@code status --check} makes of an installation.
 *
 * @param faults what is known to be wrong
 * @param doubts what cannot be told
 */
public record Verdict(List<String> faults, List<String> doubts) {
  /** Takes whether the statuses are current. If they are not, nothing that they say counts. */
  public static Verdict of(
      List<ResourceView> publications,
      List<ResourceView> subscriptions,
      List<String> problems,
      boolean current,
      Duration maxLatency) {
    if (!current) {
      return new Verdict(List.of(), List.of("The statuses are not current."));
    }
    List<String> faults = new ArrayList<>(problems);
    List<String> doubts = new ArrayList<>();
    publications.stream()
        .filter(it -> !it.isReady())
        .forEach(it -> faults.add("Publication " + it.name() + " is not Ready."));
    for (ResourceView it : subscriptions) {
      String name = "Subscription " + it.name();
      JsonNode latency = it.status("latencySeconds");
      // One with a schedule is behind by design.
      boolean follows = it.phase().equals(Phase.Replicating.name());
      if (!it.isReady()) {
        faults.add(name + " is not Ready.");
      } else if (follows && !latency.isNumber()) {
        doubts.add("The latency of " + name + " is not known yet.");
      } else if (follows && latency.asDouble() * 1000 > maxLatency.toMillis()) {
        faults.add(name + " is " + Figures.seconds(latency) + " behind.");
      }
      if (it.differs()) {
        faults.add(name + " has rows that differ.");
      }
    }
    if (publications.isEmpty() && subscriptions.isEmpty()) {
      doubts.add("There are no resources.");
    }
    return new Verdict(faults, doubts);
  }

  public int exitStatus() {
    return !faults.isEmpty() ? 1 : doubts.isEmpty() ? 0 : 2;
  }

  public String line() {
    return StatusTable.plain(
        !faults.isEmpty()
            ? "Not well: " + String.join(" ", faults)
            : doubts.isEmpty() ? "All is well." : "Cannot tell: " + String.join(" ", doubts));
  }
}
