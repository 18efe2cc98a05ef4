package dev.broadsheet.sqlserver.cdc;

import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.Method;
import dev.broadsheet.sqlserver.session.Session;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Learns where the log ends by writing to it. CDC's highest LSN is only how far the capture job has
 * come; a marker's own is exact, and its arrival proves that the job works.
 */
final class Markers {
  private static final Duration POLL = Duration.ofMillis(100);

  private final Session session;
  private final Jobs jobs;
  private final @Nullable OwnScan scan;

  Markers(Session session, Jobs jobs, @Nullable OwnScan scan) {
    this.session = session;
    this.jobs = jobs;
    this.scan = scan;
  }

  /** How far the capture job has come, which no marker written from now on is at or below. */
  Lsn highest() {
    return session
        .first(
            "SELECT TOP (1) start_lsn FROM cdc.lsn_time_mapping ORDER BY start_lsn DESC",
            row -> Lsn.of(row.getBytes(1)))
        .orElse(Lsn.ZERO);
  }

  Optional<Lsn> find(UUID token, Lsn after) {
    return session.first(
        "SELECT [__$start_lsn] FROM "
            + Instance.changeTable(Method.MARKER)
            + " WHERE [__$start_lsn] > CAST(? AS binary(10)) AND token = ? AND [__$operation] = 2",
        row -> Lsn.of(row.getBytes(1)),
        after.bytes(),
        token);
  }

  /** Waits for as long as the capture job makes headway. */
  Lsn await(UUID token, Lsn after) {
    Lsn reached = after;
    long since = System.nanoTime();
    while (true) {
      if (scan != null) {
        scan.scan();
      }
      Optional<Lsn> found = find(token, after);
      if (found.isPresent()) {
        return found.get();
      }
      Lsn highest = highest();
      if (highest.isAfter(reached)) {
        reached = highest;
        since = System.nanoTime();
      }
      requireHeadway(since);
      Pause.of(POLL);
    }
  }

  /** Throws, saying why, if a marker has been awaited too long since the job last delivered. */
  void requireHeadway(long sinceNanos) {
    if (System.nanoTime() - sinceNanos > jobs.timeout().toNanos()) {
      throw jobs.stalled();
    }
  }
}
