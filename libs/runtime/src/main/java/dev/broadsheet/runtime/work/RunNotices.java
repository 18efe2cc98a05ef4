package dev.broadsheet.runtime.work;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A job's notices: the first few for its status, and each one once for the log. */
final class RunNotices {
  private static final int MOST_SHOWN = 20;

  private final Map<Source, List<String>> bySource = new EnumMap<>(Source.class);
  private final Consumer<String> log;
  private Set<String> logged = Set.of();
  private List<String> shown = List.of();

  /** In the order in which they are shown. */
  enum Source {
    PLANNER,
    TABLES,
    WRITES,
    JOB
  }

  RunNotices(Consumer<String> log) {
    this.log = log;
  }

  List<String> shown() {
    return shown;
  }

  /** Takes all that one source has now. Returns whether others are shown than before. */
  boolean replace(Source source, List<String> notices) {
    if (notices.equals(bySource.put(source, List.copyOf(notices)))) {
      return false;
    }
    List<String> all = bySource.values().stream().flatMap(List::stream).toList();
    all.stream().filter(it -> !logged.contains(it)).forEach(log);
    logged = Set.copyOf(all);
    List<String> first = new ArrayList<>(all.subList(0, Math.min(all.size(), MOST_SHOWN)));
    if (all.size() > first.size()) {
      first.add(
          "There are " + (all.size() - first.size()) + " more notices, in the service's log.");
    }
    boolean changed = !first.equals(shown);
    shown = List.copyOf(first);
    return changed;
  }
}
