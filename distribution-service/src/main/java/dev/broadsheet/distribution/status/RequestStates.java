package dev.broadsheet.distribution.status;

import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.RequestStatus;
import dev.broadsheet.resources.Requests;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds how far each of a resource's requests has come. */
final class RequestStates {
  /** Those that a subscription acts on once, and that are lost if another value comes first. */
  private static final Set<String> STORED =
      Set.of(Requests.REINITIALIZE, Requests.VALIDATE, Requests.REPAIR, Requests.SYNC);

  private RequestStates() {}

  static List<RequestStatus> of(CatalogEntry entry, Optional<Report> report, boolean withValues) {
    boolean seen = report.map(Report::requests).equals(Optional.of(entry.requests().digest()));
    Map<String, String> taken =
        report.map(Report::progress).map(it -> it.upkeep().taken()).orElse(Map.of());
    List<RequestStatus> all = new ArrayList<>();
    entry
        .requests()
        .values()
        .forEach(
            (name, value) -> {
              boolean waits =
                  entry instanceof SubscriptionEntry
                      && STORED.contains(name)
                      && !value.equals(taken.get(name));
              all.add(
                  new RequestStatus(
                      Requests.verb(name),
                      withValues || !name.equals(Requests.SKIP) ? value : null,
                      !seen
                          ? RequestStatus.State.Accepted
                          : waits ? RequestStatus.State.Seen : RequestStatus.State.Taken));
            });
    return all;
  }
}
