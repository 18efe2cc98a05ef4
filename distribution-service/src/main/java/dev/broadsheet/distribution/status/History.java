package dev.broadsheet.distribution.status;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.Report;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Every agent's latest runs. Older ones are dropped from the progress topic by the controller. */
public final class History {
  static final int KEPT = 20;

  private final Map<String, AgentRun> runs = new ConcurrentHashMap<>();

  /** A run as the API shows it. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Entry(
      String agent,
      String instance,
      Instant began,
      @Nullable Instant ended,
      Outcome outcome,
      @Nullable String reason,
      @Nullable String message,
      int attempts) {}

  /** What came of a run. */
  public enum Outcome {
    Running,
    /** Its work was done, or an edit, a rebalance or a shutdown ended it. */
    Ended,
    Failed,
    /** Its process went without a word. */
    Interrupted
  }

  void take(String key, @Nullable AgentRun run) {
    runs.compute(key, (unused, old) -> run);
  }

  /** The runs of a resource's agents, the newest first. */
  public List<Entry> of(
      UUID uid, Reports reports, Instant now, boolean withValues, RemedyCommands commands) {
    List<Entry> entries = new ArrayList<>();
    for (List<AgentRun> all : byAgent(run -> PublicationEntry.copiers(uid).contains(run.uid()))) {
      for (AgentRun run : all.subList(0, Math.min(KEPT, all.size()))) {
        Fault fault = run.fault();
        boolean alive =
            run.equals(all.get(0))
                && reports.latest(run.agent(), run.uid()).filter(it -> it.isFresh(now)).isPresent();
        Outcome outcome =
            fault != null
                ? Outcome.Failed
                : run.ended() != null
                    ? Outcome.Ended
                    : alive ? Outcome.Running : Outcome.Interrupted;
        entries.add(
            new Entry(
                run.agent().label(),
                run.instance(),
                run.began(),
                run.ended(),
                outcome,
                fault == null ? null : fault.reason(),
                fault == null ? null : commands.fill(fault.message(withValues)),
                run.attempts()));
      }
    }
    entries.sort(Comparator.comparing(Entry::began).reversed());
    return entries;
  }

  /** The runs that are too old to show, or whose resource has gone. */
  public List<AgentRun> surplus(Predicate<UUID> exists) {
    return byAgent(run -> true).stream()
        .flatMap(all -> all.stream().skip(exists.test(all.get(0).uid()) ? KEPT : 0))
        .toList();
  }

  private Collection<List<AgentRun>> byAgent(Predicate<AgentRun> wanted) {
    return runs.values().stream()
        .filter(wanted)
        .sorted(Comparator.comparing(AgentRun::began).reversed())
        .collect(groupingBy(run -> Report.key(run.agent(), run.uid())))
        .values();
  }
}
