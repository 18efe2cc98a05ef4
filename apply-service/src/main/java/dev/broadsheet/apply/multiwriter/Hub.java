package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.sink.Articles;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.state.Counter;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.plan.ConflictPolicy;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.multiwriter.ConflictRule;
import dev.broadsheet.multiwriter.HubRule;
import dev.broadsheet.multiwriter.Node;
import dev.broadsheet.multiwriter.NodeDatabase;
import dev.broadsheet.multiwriter.Rounds;
import dev.broadsheet.multiwriter.VersionedRow;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A site's hub, through a connection of the site's subscription. It keeps there how far the site's
 * writes have come.
 */
final class Hub {
  private static final String SENT = "sent";

  private final SubscriptionEntry subscription;
  private final ConflictPolicy policy;
  private final TableSink sink;
  private final Node node;
  private final Supplier<Optional<Node>> afresh;
  private @Nullable Map<Integer, Integer> priorities;

  /** Takes what to tell the number of conflicts after each commit. */
  Hub(Subscriber database, NodeRole.Parts parts, LongConsumer conflicts) {
    this.subscription = parts.subscription();
    this.policy = parts.publication().policy();
    UUID uid = subscription.meta().uid();
    Bookmark bookmark = database.claim(uid).orElseGet(() -> Bookmark.unplaced(uid, 0));
    StateRecords records = new StateRecords(database);
    this.sink =
        new TableSink(
            database,
            new ApplySession(
                database,
                records,
                new LifecycleStore(records, 0),
                bookmark,
                parts.context().crashPoint(),
                parts.context().clock()),
            subscription,
            Articles.PLAIN,
            (recorded, notices) -> {
              recorded.conflicts().forEach(parts.run().meters()::resolved);
              conflicts.accept(Counter.CONFLICTS.total(records));
            });
    parts.context().reporter().count(sink.session());
    this.afresh = () -> NodeDatabase.of(database).node(parts.source().publication().meta().uid());
    this.node =
        await(parts)
            .orElseThrow(
                () ->
                    Reason.PublicationNotReady.fault(
                            "The database that the publisher's Secret leads to from here lacks the publication's own tables.",
                            "If this lasts, see that Secret.")
                        .exception());
    if (sink.session().records().get(SENT, SiteRecord.class).isEmpty()) {
      node.begin();
      sink.session().records().put(SENT, new SiteRecord(node.enlist(), null));
    }
    sink.session().commit();
  }

  /** Its publication may be only just starting. */
  private Optional<Node> await(NodeRole.Parts parts) {
    return NodeRole.await(
        sink.session().clock(),
        afresh,
        () -> {
          sink.session().rollback();
          parts.run().initializing("Waiting for the publisher's triggers.");
        });
  }

  SiteRecord sent() {
    return sink.session().records().get(SENT, SiteRecord.class).orElseThrow();
  }

  NodePlan plan() {
    return node.plan();
  }

  long conflicts() {
    return Counter.CONFLICTS.total(sink.session().records());
  }

  /** Commits what has been merged. Null starts again with whatever the site has queued. */
  void commit(@Nullable Checkpoint through) {
    sink.session().records().put(SENT, new SiteRecord(sent().site(), through));
    sink.session().commit();
  }

  void rollback() {
    sink.session().rollback();
  }

  /** Notes the site's round, and its priority for the other sites' conflicts. */
  void hear(long round) {
    node.hear(new Announcement(sent().site(), round, List.of(), priority()));
    sink.session().commit();
  }

  /** What the hub has for a row's key at this moment. */
  VersionedRow find(Table layout, Row row) {
    VersionedRow found =
        node.layout(layout.name()).isEmpty()
            ? new VersionedRow(row.only(layout.identity()), false, null)
            : node.hold(layout, List.of(row), false).get(0);
    sink.session().rollback();
    return found;
  }

  Merger merger() {
    return new Merger(
        sink,
        node,
        new Resolver() {
          @Override
          public void admit(Table layout) {
            if (node.layout(layout.name())
                .filter(
                    own ->
                        own.columnNames().containsAll(layout.columnNames())
                            && own.keyNames().equals(layout.keyNames()))
                .isEmpty()) {
              throw new SnapshotNeeded(NodeProgress.Need.ROWS);
            }
            priorities = null;
          }

          @Override
          public ConflictRule.Verdict judge(
              Table layout, VersionedRow held, VersionedRow arrival, long round) {
            if (Rounds.isLeftBehind(requireNonNull(arrival.version()).round(), round)) {
              throw Reason.Expired.fault(
                      "The site has been away for so long that the publisher has forgotten which writes its own may conflict with.",
                      Remedies.REINITIALIZE)
                  .exception();
            }
            return new HubRule(policy, Hub.this::priorityOf, round).of(held, arrival);
          }
        });
  }

  private int priority() {
    return requireNonNullElse(subscription.spec().priority(), 0);
  }

  /** They are read at the first conflict among a table's rows. */
  private int priorityOf(int site) {
    if (priorities == null) {
      priorities =
          node.heard().values().stream().collect(toMap(Announcement::node, Announcement::priority));
    }
    return priorities.getOrDefault(site, 0);
  }

  /** The columns that a table has there at this moment. */
  Optional<Table> layout(
      TableName table) { // The node that merges may have described its tables long ago.
    Optional<Table> layout =
        node.layout(table)
            .flatMap(
                known ->
                    node.isCurrent(table)
                        ? Optional.of(known)
                        : afresh.get().flatMap(it -> it.layout(table)));
    sink.session().rollback();
    return layout;
  }
}
