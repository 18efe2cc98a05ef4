package dev.broadsheet.distribution.status;

import dev.broadsheet.protocol.progress.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * When a publication's latest commands were committed, as far as the distributor's reports tell.
 */
public final class CommitTimes {
  private static final int KEPT = 200;

  /** The longest that the distributor takes to report what it has stored. */
  private static final Duration REPORTING = Duration.ofMillis(500);

  /** For a command's number, a time before which no later command was committed. */
  private final TreeMap<Long, Instant> times = new TreeMap<>();

  private @Nullable Progress last;

  public synchronized void add(Progress stored) {
    Progress before = last;
    last = stored;
    if (before != null && stored.commands() > before.commands()) {
      // A lone command may follow a heartbeat that is ten seconds old. One that ends a backlog has
      // only its predecessor to go by.
      boolean prompt = stored.latencySeconds() < 1 && stored.commands() - before.commands() < KEPT;
      times.put(
          before.commands(),
          prompt
              ? Collections.max(List.of(before.asOf(), stored.asOf().minus(REPORTING)))
              : before.asOf());
    }
    if (times.size() > KEPT) {
      times.pollFirstEntry();
    }
  }

  public synchronized Optional<Instant> after(long command) {
    return Optional.ofNullable(times.floorEntry(command)).map(Map.Entry::getValue);
  }
}
