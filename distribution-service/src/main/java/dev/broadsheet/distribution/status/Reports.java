package dev.broadsheet.distribution.status;

import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.protocol.progress.TableReport;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** The latest word from each agent. */
@FunctionalInterface
public interface Reports {
  Optional<Report> latest(Agent agent, UUID uid);

  /** Until then, the latest report that is known may be an old one. */
  default boolean hasCaughtUp() {
    return true;
  }

  /** Such a one needs no commands. */
  default boolean isRetired(UUID subscription) {
    return latest(Agent.APPLY, subscription)
        .filter(it -> it.activity() == Report.Activity.RETIRED)
        .isPresent();
  }

  default Optional<SnapshotRequest> request(UUID subscription) {
    return Optional.empty();
  }

  default Optional<Forecast> forecast(UUID subscription) {
    return Optional.empty();
  }

  default Optional<TableReport> tables(UUID subscription) {
    return Optional.empty();
  }

  /**
   * A time before which a publication's commands after one had not been committed, if one is known.
   */
  default Optional<Instant> committedAfter(UUID publication, long command) {
    return Optional.empty();
  }
}
