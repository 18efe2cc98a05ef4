package dev.broadsheet.distribution.status;

import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.protocol.catalog.Expiry;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Timetable;
import dev.broadsheet.runtime.catalog.CatalogView;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a resource's health from its agents' reports, and from that of what it depends on. */
record Diagnosis(CatalogView catalog, Reports reports, Instant now, boolean withValues) {
  Health of(PublicationEntry entry) {
    Health capture = agent(Agent.CAPTURE, entry.meta());
    if (entry.meta().deleting() || capture.isTrouble()) {
      return capture;
    }
    Health distribution = agent(Agent.DISTRIBUTION, entry.meta());
    return distribution.isTrouble() || (capture.isReady() && !distribution.isReady())
        ? distribution
        : entry.spec().runsAtTimes()
            ? capture.scheduled(nextRun(entry.spec().timetable()))
            : capture;
  }

  private String nextRun(Optional<Timetable> timetable) {
    return timetable
        .map(it -> "The next run is at " + it.after(now) + ".")
        .orElse("It runs on " + Remedies.command("sync publication PUBLICATION") + ".");
  }

  Health of(SubscriptionEntry entry) {
    PublicationEntry publication = catalog.publicationOf(entry).orElse(null);
    Health own = agent(Agent.APPLY, entry.meta()).at(entry.spec().site());
    if (entry.expiry().passed() && !entry.meta().deleting()) {
      return Health.of(Expiry.fault(publication), withValues, now);
    }
    if (catalog.isSendingLastWrites(entry)
        && entry.spec().site() != null
        && reports
            .latest(Agent.APPLY, entry.meta().uid())
            .filter(it -> it.isFresh(now))
            .isEmpty()) {
      return new Health(
          Phase.Retrying,
          "UnsentWrites",
          "The deletion waits for the site "
              + entry.spec().site()
              + ", which may have writes that it has not sent. Start it. "
              + Remedies.ABANDON_WRITES,
          own.since());
    }
    String name = entry.spec().publication();
    if (!entry.meta().deleting()
        && entry.spec().writeBack() != null
        && catalog.publications().values().stream()
            .anyMatch(
                it ->
                    it.meta().answersTo(entry.meta().namespace(), name)
                        && it.spec().type() != PublicationSpec.Type.Transactional)) {
      return new Health(
          Phase.Stopped,
          "InvalidSpec",
          "spec.writeBack needs a Publication of type Transactional. Remove it.",
          now);
    }
    // Paused is taken to mean that commands are held, so this comes first.
    if (!entry.meta().deleting()
        && publication == null
        && catalog.publications().values().stream()
            .anyMatch(it -> it.meta().answersTo(entry.meta().namespace(), name))) {
      return new Health(
          Phase.Pending,
          "PublicationNotReady",
          "Waiting for the Publication " + name + " to catch up with its database.",
          now);
    }
    if (entry.meta().deleting() || own.phase() == Phase.Paused || own.phase() == Phase.Retired) {
      return own;
    }
    if (publication == null
        && entry.publication() != null
        && catalog.unreadable().containsKey(entry.publication())) {
      return new Health(
          Phase.Retrying,
          "PublicationNotReady",
          "The Publication " + name + " cannot be read from the catalog; its status says why.",
          now);
    }
    if (publication == null) {
      String message =
          "There is no valid Publication "
              + name
              + " in this namespace. Create or fix it, or correct spec.publication.";
      return new Health(Phase.Stopped, "PublicationNotFound", message, now);
    }
    return own.isTrouble() ? own : following(entry, publication, own);
  }

  private Health following(SubscriptionEntry entry, PublicationEntry publication, Health own) {
    String name = entry.spec().publication();
    Health source = of(publication);
    if (!source.isTrouble() && own.phase() == Phase.Initializing) {
      Optional<Health> snapshot = snapshotTrouble(entry, publication);
      if (snapshot.isPresent()) {
        return snapshot.get().prefixed("The snapshot is held up. ");
      }
    }
    if (source.isTrouble()
        || (own.isReady() && !source.isReady())
        || source.phase() == Phase.Paused) {
      String message =
          publication.servesWriteBack()
              ? "The publisher is not ready for writes ("
                  + source.reason()
                  + "). "
                  + source.message()
              : "The Publication "
                  + name
                  + " is not ready ("
                  + source.reason()
                  + (source.phase() == Phase.Paused
                      ? "). " + source.message()
                      : "); its status says why.");
      return new Health(
          source.isTrouble() ? Phase.Retrying : Phase.Pending,
          "PublicationNotReady",
          message,
          source.phase() == Phase.Paused ? source.remedy() : "",
          source.since());
    }
    if (entry.spec().schedule() != null) {
      return own.scheduled(nextRun(entry.spec().timetable()));
    }
    return source.phase() == Phase.Scheduled
        ? own.scheduled("It follows the Publication " + name + ". " + source.message())
        : own;
  }

  /** What holds up a snapshot that a subscription has asked for. */
  Optional<Health> snapshotTrouble(SubscriptionEntry entry, PublicationEntry publication) {
    return Stream.concat(
            publication.copiesFor(entry.meta().uid()).keySet().stream()
                .sorted()
                .map(publication::copyingAs),
            reports
                .request(entry.meta().uid())
                .filter(SnapshotRequest::shared)
                .map(any -> publication.meta())
                .stream())
        .map(it -> agent(Agent.SNAPSHOT, it))
        // A report from before this snapshot was ordered may be stale without anything being wrong.
        .filter(it -> it.isTrouble() && !it.reason().equals("NotReporting"))
        .findFirst();
  }

  private Health agent(Agent agent, Meta meta) {
    return Health.of(agent, meta, reports.latest(agent, meta.uid()), now, withValues);
  }
}
