package dev.broadsheet.runtime.work;

import dev.broadsheet.protocol.progress.Notification;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a job has posted. A record may be dropped while Kafka is away, so each is repeated: a
 * request with the reports, and a list less often.
 */
final class RunNotifications {
  private static final int PERIODS_PER_LIST = 12;

  private final Map<String, Notification> latest = new HashMap<>();
  private final Set<String> unsent = new HashSet<>();
  private long lastPeriod;

  synchronized void post(Notification next) {
    if (!next.equals(latest.put(next.key(), next))) {
      unsent.add(next.key());
    }
  }

  synchronized List<Notification> due(Instant now) {
    long period = now.toEpochMilli() / Report.INTERVAL.toMillis();
    boolean repeats = period != lastPeriod;
    lastPeriod = period;
    List<Notification> due =
        latest.values().stream()
            .filter(
                it ->
                    unsent.contains(it.key())
                        || (repeats
                            && (it instanceof SnapshotRequest || period % PERIODS_PER_LIST == 0)))
            .toList();
    unsent.clear();
    return due;
  }
}
