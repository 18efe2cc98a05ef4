package dev.broadsheet.apply.peer;

import dev.broadsheet.apply.command.Applier;
import dev.broadsheet.apply.command.CommandFeed;
import dev.broadsheet.apply.command.Deliveries;
import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.engine.Subscriber;
import dev.broadsheet.model.filter.Filters;
import dev.broadsheet.model.peer.Announcement;
import dev.broadsheet.model.peer.Version;
import dev.broadsheet.model.peer.VersionedRow;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.resources.Timetable;
import dev.broadsheet.runtime.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * One attempt at a subscription whose subscriber writes too. It merges a snapshot when it has to,
 * and otherwise commands.
 */
public final class NodeAgent {
  private static final Duration IDLE = Duration.ofSeconds(5);
  private static final Duration BUSY = Duration.ofMillis(100);

  private final Member.Parts parts;
  private final SubscriptionSpec spec;
  private final Destination destination;
  private final Deliveries deliveries;
  private final Run run;
  private final ByteBudget.Lease lease;
  private final boolean peer;
  private final Member member;

  /** Takes the Secrets of the subscriber and of the publisher, which only a site connects to. */
  public NodeAgent(
      SnapshotFeed.Source source,
      SubscriptionEntry subscription,
      Optional<Secret> secret,
      Optional<Secret> hub,
      ByteBudget budget,
      Run run) {
    this.spec = subscription.spec();
    this.run = run;
    this.peer = source.publication().spec().type() == PublicationSpec.Type.PeerToPeer;
    NodeRequests requests = new NodeRequests(spec, peer);
    requests.refuseUnfit();
    Secret own = secret.orElseThrow();
    for (Version.Kind one : Version.Kind.values()) {
      for (Version.Kind other : Version.Kind.values()) {
        run.meters().conflict(ConflictLog.type(one.statement(), other.statement()));
      }
    }
    UUID uid = subscription.meta().uid();
    UUID publication = source.publication().meta().uid();
    Subscriber subscriber = run.connect(own.engine().subscriber(own.endpoint(), uid, run));
    Optional<Bookmark> stored = subscriber.claim(publication);
    this.deliveries = new Deliveries(run);
    this.destination =
        new Destination(
            subscriber,
            subscription,
            Destination.Articles.PLAIN,
            stored.orElseGet(() -> Bookmark.unplaced(publication, subscription.commandsOffset())),
            deliveries);
    this.lease = run.own(budget.lease());
    this.parts = new Member.Parts(source, subscription, subscriber, destination, budget, run);
    requests.take(parts, stored.isEmpty());
    this.member =
        hub.<Member>map(
                publisher ->
                    new Site(
                        parts,
                        run.connect(publisher.engine().subscriber(publisher.endpoint(), uid, run)),
                        publisher.endpoint().database(),
                        new Filters(
                            run.connect(publisher.engine().filters(publisher.endpoint(), run))),
                        plan -> own.engine().publisher(own.endpoint(), plan, run),
                        deliveries::conflictsElsewhere))
            .orElseGet(() -> new Peer(parts));
  }

  /** Sends all that the node has written so far. */
  void sendAll() {
    member.sendAll();
  }

  /** Runs until it fails or is interrupted; or, on a schedule, until nothing is due. */
  public void run() throws InterruptedException {
    while (true) {
      try {
        if (parts.standing().need() != Standing.Need.NOTHING) {
          new SnapshotMerge(parts, member, lease).run();
        }
        Optional<Timetable> timetable = spec.timetable();
        Instant due =
            timetable
                .flatMap(it -> destination.agenda().synced().map(it::after))
                .orElse(Instant.EPOCH);
        if (due.isAfter(Instant.now())) {
          run.waitUntil(due);
          return;
        }
        exchange(timetable.isPresent());
      } catch (SnapshotNeeded e) {
        destination.rollback();
        parts.standing().needing(e.need()).store(destination);
        destination.commit();
      }
    }
  }

  /** Takes whether to end once all that was there at the start has been exchanged. */
  private void exchange(boolean once) throws InterruptedException {
    Instant began = Instant.now();
    Merger merger = member.resume();
    Applier applier =
        new Applier(
            destination,
            new Intake(
                merger,
                parts.standing().merged(),
                layout ->
                    Announcement.in(layout)
                        .ifPresentOrElse(
                            merger.node()::hear, () -> member.notice(VersionedRow.unwrap(layout))),
                lease,
                new Patience()));
    try (TopicReader reader = parts.source().topics().follower(parts.source().commands())) {
      long end = reader.end();
      CommandFeed feed = new CommandFeed(reader, applier, deliveries, run, run::running);
      feed.follow(
          () -> {
            boolean more = member.send();
            return once && !more && feed.hasReached(end);
          },
          peer && !once ? IDLE : BUSY);
    }
    destination.agenda().synced(began);
    destination.commit();
  }
}
