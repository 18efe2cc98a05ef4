package dev.broadsheet.jdbc.node;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.engine.ChangeStream;
import dev.broadsheet.model.engine.Finding;
import dev.broadsheet.model.engine.HeldLog;
import dev.broadsheet.model.engine.PublicationPlan;
import dev.broadsheet.model.engine.Publisher;
import dev.broadsheet.model.engine.Snapshot;
import dev.broadsheet.model.engine.Subscriber;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.filter.Filters;
import dev.broadsheet.model.peer.NodePlan;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Publishes the writes that are made at a node. */
public final class NodePublisher implements Publisher {
  private static final String HISTORY = "Versions";

  private final Supplier<NodeSetup> connect;
  private final Runnable hangUp;
  private final Function<UUID, Subscriber> sites;
  private final PublicationPlan plan;
  private final NodePlan node;
  private @Nullable NodeSetup setup;

  /** Takes the same database as a subscription's subscriber too, for a hub to forget its sites. */
  public NodePublisher(
      PublicationPlan plan,
      Supplier<NodeSetup> connect,
      Runnable hangUp,
      Function<UUID, Subscriber> sites) {
    this.sites = sites;
    this.plan = plan;
    this.connect = connect;
    this.hangUp = hangUp;
    this.node = requireNonNull(plan.node());
  }

  @Override
  public List<Finding> check() {
    List<Finding> findings = plan.needsDefaults();
    Finding.collect(
        findings,
        () -> {
          List<Tracked> tables = setup().articles();
          findings.addAll(setup().check(tables));
          tables.forEach(
              it ->
                  Finding.collect(
                      findings,
                      () ->
                          new Filters(setup().filters())
                              .select(plan.selection(it.layout().name()), it.layout())));
        });
    return findings;
  }

  /** A node runs its own DDL. */
  @Override
  public String script() {
    return "";
  }

  @Override
  public ChangeStream stream(@Nullable Checkpoint from) {
    NodeState state = state();
    if (from != null) {
      prove(from);
    } else if (!state.exists()) {
      Finding.enforce(check());
      setup().articles().forEach(it -> setup().sql().number(it, node, true));
      setup().create(state.creation(node));
    }
    if (!state.plan().equals(node.lasting())) {
      throw Reason.InvalidSpec.fault(
              "This node began with another type, nodeId, conflictTracking or identityRange; "
                  + "its number is "
                  + state.plan().id()
                  + ".",
              "Set that back, or delete the resource and create it again.")
          .exception();
    }
    Optional.ofNullable(node.policy()).ifPresent(state::requireOrder);
    Roster roster = new Roster(setup(), plan);
    List<Tracked> articles = roster.reconcile();
    roster.audit(articles);
    return new NodeStream(
        setup(),
        plan,
        roster,
        articles,
        from == null ? checkpoint(state).at(Position.of(state.get(NodeState.TRIMMED))) : from);
  }

  static Checkpoint checkpoint(NodeState state) {
    return new Checkpoint(
        Long.toString(state.get(NodeState.NONCE)),
        HISTORY,
        Position.of(state.get(NodeState.SEALED)));
  }

  @Override
  public Optional<HeldLog> heldLog() {
    return Optional.empty();
  }

  @Override
  public void identify(Checkpoint checkpoint) {
    if (!state().exists() || !checkpoint(state()).publisher().equals(checkpoint.publisher())) {
      throw Reason.PublisherReplaced.fault(
              "The database lacks this publication's "
                  + setup().sql().table(NodeState.TABLE)
                  + ": that was dropped, this is another database, or the publication began with another type.",
              "Set the Secret or spec.type back. Otherwise delete the resource and create it again.")
          .exception();
    }
  }

  @Override
  public void prove(Checkpoint checkpoint) {
    identify(checkpoint);
    Position sealed = checkpoint(state()).position();
    if (checkpoint.position().isAfter(sealed)) {
      throw CommonFaults.rewound(checkpoint.position(), sealed).exception();
    }
  }

  @Override
  public Snapshot snapshot(int readers, Predicate<TableName> wanted) {
    return new NodeSnapshot(setup(), plan, NodeSnapshot.Extent.ROWS);
  }

  @Override
  public Snapshot versions(Predicate<TableName> wanted) {
    return new NodeSnapshot(setup(), plan, NodeSnapshot.Extent.VERSIONS);
  }

  @Override
  public Snapshot withWithdrawals(Predicate<TableName> wanted) {
    return new NodeSnapshot(setup(), plan, NodeSnapshot.Extent.WITHDRAWALS);
  }

  @Override
  public boolean hasQueuedWrites() {
    NodeSql sql = setup().sql();
    return state().exists()
        && sql.session().test("EXISTS (SELECT 1 FROM " + sql.table("queue") + ")");
  }

  @Override
  public void remove() {
    if (!state().exists()) {
      return;
    }
    if (state().plan().role() == NodePlan.Role.HUB) {
      for (UUID site : state().heard().keySet()) {
        try (Subscriber record = sites.apply(site)) {
          record.remove();
        }
      }
    }
    setup().drop();
  }

  @Override
  public void close() {
    hangUp.run();
  }

  private NodeState state() {
    return new NodeState(setup().sql());
  }

  private NodeSetup setup() {
    if (setup == null) {
      setup = connect.get();
    }
    return setup;
  }
}
