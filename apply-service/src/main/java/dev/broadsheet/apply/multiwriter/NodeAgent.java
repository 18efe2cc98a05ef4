package dev.broadsheet.apply.multiwriter;

import static java.util.stream.Collectors.toMap;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.sink.Articles;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.state.Ledger;
import dev.broadsheet.apply.stream.Applier;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.apply.sync.LifecycleRunner;
import dev.broadsheet.apply.sync.SessionContext;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.engine.Subscriber;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.filter.Filters;
import dev.broadsheet.model.peer.Announcement;
import dev.broadsheet.model.peer.Version;
import dev.broadsheet.model.peer.VersionedRow;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import dev.broadsheet.runtime.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Run;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle's steps for a subscription whose subscriber writes too. Its copy is a merge, of
 * all tables at once and by the stream itself, since a node's round is that of all its tables.
 */
public final class NodeAgent implements LifecycleRunner.Work {
  private static final Situation.Abilities ABILITIES =
      new Situation.Abilities(
          false,
          "Nodes that both write have no moment at which they must be the same. "
              + Remedies.REINITIALIZE);

  private final SessionContext context;
  private final Member.Parts parts;
  private final ApplySession session;
  private final Situation.Wishes wishes;
  private final ByteBudget.Lease lease;
  private final boolean peer;
  private final Member member;

  /** Takes the Secrets of the subscriber and of the publisher, which only a site connects to. */
  public NodeAgent(SessionContext context, Optional<Secret> secret, Optional<Secret> hub, Run run) {
    this.context = context;
    SubscriptionEntry subscription = context.subscription();
    this.peer = context.source().publication().spec().type() == PublicationSpec.Type.PeerToPeer;
    NodeRequests requests = new NodeRequests(subscription.spec(), peer);
    requests.refuseUnfit();
    Secret own = secret.orElseThrow();
    for (Version.Kind one : Version.Kind.values()) {
      for (Version.Kind other : Version.Kind.values()) {
        run.meters().conflict(ConflictLog.type(one.statement(), other.statement()));
      }
    }
    UUID uid = subscription.meta().uid();
    UUID publication = context.source().publication().meta().uid();
    Subscriber subscriber = run.connect(own.engine().subscriber(own.endpoint(), uid, run));
    Optional<Bookmark> stored = subscriber.claim(publication);
    Ledger ledger = new Ledger(subscriber);
    this.session =
        new ApplySession(
            subscriber,
            ledger,
            new LifecycleStore(ledger, 0),
            stored.orElseGet(() -> Bookmark.unplaced(publication, subscription.commandsOffset())),
            context.crashPoint());
    this.wishes = context.wishes(stored.isEmpty());
    this.lease = run.own(context.budget().lease());
    this.parts =
        new Member.Parts(
            context,
            new TableSink(
                subscriber,
                session,
                subscription,
                Articles.PLAIN,
                (recorded, notices) -> {
                  context.reporter().recorded(recorded);
                  run.shareNotices(notices);
                }),
            run);
    requests.take(parts, stored.isEmpty());
    context
        .reporter()
        .follow(
            session,
            () ->
                parts.progress().tables().stream()
                    .collect(toMap(NodeProgress.Shared::name, it -> !it.hasLapsed())));
    requestSnapshot();
    runner().begin();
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
                        context.reporter()::conflictsElsewhere))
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
        runner().run().ifPresent(parts.run()::waitUntil);
        return;
      } catch (SnapshotNeeded e) {
        session.rollback();
        parts.progress().needing(e.need()).store(parts.sink());
        requestSnapshot();
        session.commit();
      }
    }
  }

  private LifecycleRunner runner() {
    return new LifecycleRunner(
        context.source(), session, this, context.reporter().commands(0, () -> {}), context.clock());
  }

  /** A merge starts from the beginning, so each attempt has a new one. */
  private void requestSnapshot() {
    if (parts.progress().need() != NodeProgress.Need.NOTHING) {
      session.lifecycle().update(it -> it.doing(new Sync(Sync.Kind.COPY, newOrder(null), null)));
    }
  }

  private SnapshotOrder newOrder(@Nullable List<TableName> tables) {
    SnapshotOrder order = context.newOrder(tables);
    return switch (parts.progress().need()) {
      case VERSIONS -> order.ofVersions();
      case SELECTION -> order.withWithdrawals();
      default -> order;
    };
  }

  @Override
  public Situation situation() {
    return new Situation(
        context.clock().instant(),
        wishes,
        ABILITIES,
        session.durable(),
        context.source().generation(),
        this::newOrder,
        any -> List.of(),
        false,
        List.of());
  }

  @Override
  public void copy(Sync sync) throws InterruptedException {
    new SnapshotMerge(parts, member, lease).run(sync);
  }

  @Override
  public Applier applier() {
    Merger merger = member.resume();
    return new Applier(
        session,
        new MergeCommands(
            merger,
            parts.progress().merged(),
            layout ->
                Announcement.in(layout)
                    .ifPresentOrElse(
                        merger.node()::hear, () -> member.notice(VersionedRow.unwrap(layout))),
            lease,
            new WriteRetries()));
  }

  @Override
  public boolean between() {
    return member.send();
  }

  @Override
  public boolean isAlert() {
    return !peer;
  }
}
