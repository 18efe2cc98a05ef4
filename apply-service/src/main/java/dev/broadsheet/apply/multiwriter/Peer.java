package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.plan.ConflictPolicy;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.multiwriter.ConflictRule;
import dev.broadsheet.multiwriter.Node;
import dev.broadsheet.multiwriter.PeerRule;
import dev.broadsheet.multiwriter.Rounds;
import dev.broadsheet.multiwriter.RowVersion;
import dev.broadsheet.multiwriter.VersionedRow;
import dev.broadsheet.resources.SubscriptionSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * A node of a mesh, as its subscription to one other node sees it. Its own publication has made it
 * a node.
 */
final class Peer implements NodeRole {

  private final Parts parts;
  private final TableSink sink;
  private final ConflictPolicy policy;

  Peer(Parts parts) {
    this.parts = parts;
    this.sink = parts.sink();
    this.policy = parts.publication().policy();
  }

  @Override
  public Merger prepare(List<TableDefinition> articles, Announcement source)
      throws InterruptedException {
    if (parts.progress().need() == NodeProgress.Need.VERSIONS) {
      articles.stream().map(NodeTables::layout).forEach(this::requireSameCapturePeriod);
    } else {
      parts.run().notices(new NodeTables(sink).create(articles));
    }
    List<Table> layouts = articles.stream().map(NodeTables::layout).toList();
    UUID uid = await(layouts);
    Node node = parts.database().node(uid).orElseThrow();
    node.begin();
    agree(node, source);
    for (Table layout : layouts) {
      if (!fits(node, layout)) {
        throw Reason.TablesDiffer.fault(
                layout.name()
                    + " has other columns or another key on node "
                    + source.node()
                    + " than on node "
                    + node.plan().id()
                    + ".",
                "Make them the same on every node; replication then goes on.")
            .exception();
      }
    }
    long round = node.round();
    if (round > 0 && (source.round() == 0 || Rounds.isLeftBehind(source.round(), round))) {
      throw Reason.NodeBehind.fault(
              "Node " + source.node() + " has yet to take in what the mesh has written.",
              "A new node does so through its own Subscriptions. One that has been out of the mesh must have its tables dropped and its Publication created again.")
          .exception();
    }
    if (round > 0 && Rounds.isLeftBehind(round, source.round())) {
      throw leftBehind(node.plan().id());
    }
    if (!node.heard().containsKey(parts.subscription().meta().uid())) {
      // No round can end here until the source has been heard for real.
      node.hear(new Announcement(source.node(), 0, List.of(), 0));
    }
    parts.progress().on(uid, layouts.stream().map(NodeProgress.Shared::of).toList()).store(sink);
    sink.session().commit();
    return merger(node, false);
  }

  @Override
  public void merged(Node node, Announcement source) {
    if (node.round() == 0 && source.round() > 0) {
      node.enter(source.round());
    }
  }

  @Override
  public Merger resume() {
    Node node =
        Optional.ofNullable(parts.progress().node())
            .flatMap(parts.database()::node)
            .orElseThrow(() -> new SnapshotNeeded(NodeProgress.Need.VERSIONS));
    node.begin();
    node.requireOrder(policy);
    sink.session().commit();
    return merger(node, true);
  }

  @Override
  public void notice(Table layout) {
    requireSameCapturePeriod(layout);
    if (parts.progress().table(layout.name()).isEmpty()) {
      throw new SnapshotNeeded(
          parts.subscription().spec().initialize() == SubscriptionSpec.Initialize.None
              ? NodeProgress.Need.VERSIONS
              : NodeProgress.Need.ROWS);
    }
  }

  private void requireSameCapturePeriod(Table layout) {
    if (parts.progress().hasEarlier(layout)) {
      throw new SnapshotNeeded(NodeProgress.Need.ROWS);
    }
  }

  @Override
  public boolean send() {
    return false;
  }

  private Merger merger(Node node, boolean live) {
    ConflictRule rule = new PeerRule(policy);
    return new Merger(
        sink,
        node,
        new Resolver() {
          @Override
          public void admit(Table layout) {
            notice(layout);
            // Whole rows cannot be compared across layouts, but a later snapshot has them all in
            // one.
            if (!fits(node, layout)) {
              throw new SnapshotNeeded(NodeProgress.Need.VERSIONS);
            }
          }

          @Override
          public ConflictRule.Verdict judge(
              Table layout, VersionedRow held, VersionedRow arrival, long round) {
            RowVersion version = arrival.version();
            if (live
                && version != null
                && version.round() <= Rounds.trimmable(round, NodePlan.Role.PEER)) {
              throw leftBehind(version.node());
            }
            if (version == null
                && held.version() == null
                && held.exists()
                && !held.row().equals(arrival.row())) {
              String what =
                  " differs between the two nodes, and was not written since they became nodes.";
              throw Reason.NodesDiffer.fault(
                      "The row " + RowText.key(layout, held.row()) + " of " + layout.name() + what,
                      "A row of " + layout.name() + what,
                      "Update it on the node where it is right, even to the values that it has.")
                  .exception();
            }
            return rule.of(held, arrival);
          }
        });
  }

  private static boolean fits(Node node, Table layout) {
    return node.layout(layout.name())
        .filter(
            own ->
                Set.copyOf(own.columnNames()).equals(Set.copyOf(layout.columnNames()))
                    && own.keyNames().equals(layout.keyNames()))
        .isPresent();
  }

  private void agree(Node node, Announcement source) {
    Map<UUID, Announcement> others = new HashMap<>(node.heard());
    others.remove(parts.subscription().meta().uid());
    if (source.node() == node.plan().id()
        || others.values().stream().anyMatch(it -> it.node() == source.node())) {
      throw Reason.RepeatedNodeId.fault(
              "Two nodes have the nodeId " + source.node() + ".",
              "Delete the Publication of the one that came last, and create it with a number of its own.")
          .exception();
    }
    if (node.plan().range() != requireNonNullElse(parts.publication().identityRange(), 0L)) {
      throw Reason.RangesDiffer.fault(
              "Node "
                  + source.node()
                  + " and node "
                  + node.plan().id()
                  + " have different identityRanges, so their values could meet.",
              "Delete the Publication of the one that came last, and create it with the others' range.")
          .exception();
    }
    node.requireOrder(policy);
  }

  /**
   * The peer in the subscriber's database that has all of some tables. Its publication may be only
   * just starting.
   */
  private UUID await(List<Table> layouts) {
    return NodeRole.await(
            parts.context().clock(),
            () -> find(layouts),
            () -> parts.run().initializing("Waiting for the subscriber's own Publication."))
        .orElseThrow(
            () ->
                Reason.NotAPeer.fault(
                        "The subscriber has no running Publication of type PeerToPeer with all of this one's tables.",
                        "Create or fix it. For a copy that only reads, subscribe to a transactional publication of a node.")
                    .exception());
  }

  private Optional<UUID> find(List<Table> layouts) {
    Optional<UUID> found =
        parts.database().nodes().stream()
            .filter(
                uid ->
                    parts
                        .database()
                        .node(uid)
                        .filter(
                            node ->
                                node.plan().role() == NodePlan.Role.PEER
                                    && layouts.stream()
                                        .allMatch(it -> node.layout(it.name()).isPresent()))
                        .isPresent())
            .findFirst();
    sink.session().rollback();
    return found;
  }

  private static ReplicationException leftBehind(int node) {
    return Reason.NodeLeftBehind.fault(
            "Node "
                + node
                + " has been out of the mesh, and the others have since forgotten which rows they deleted.",
            "Have it join anew: delete its resources, drop its tables, and create the resources again.")
        .exception();
  }
}
