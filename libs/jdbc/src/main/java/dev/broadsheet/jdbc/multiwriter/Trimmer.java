package dev.broadsheet.jdbc.multiwriter;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.multiwriter.Mesh;
import dev.broadsheet.multiwriter.Rounds;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes a node through its {@link Rounds}, and deletes the records that nobody needs. */
final class Trimmer {
  private static final long BUDGET_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final NodeSetup setup;
  private final NodePlan node;
  private final List<NodeArticle> articles;
  private Set<UUID> readers = Set.of();
  private List<Announcement> heard = List.of();
  private List<String> gaps = List.of();
  private long announced;
  private @Nullable Closing closing;

  /** A round that has begun, while writers may still be in the one before. */
  private record Closing(long round, BooleanSupplier writersGone) {}

  Trimmer(NodeSetup setup, NodePlan node, List<NodeArticle> articles) {
    this.setup = setup;
    this.node = node;
    this.articles = articles;
  }

  void readBy(Set<UUID> subscriptions) {
    readers = subscriptions;
  }

  /** It has the round 0 until it knows better. */
  Announcement announcement() {
    return new Announcement(
        node.id(),
        announced,
        node.role() == NodePlan.Role.PEER
            ? heard.stream().map(Announcement::node).sorted().toList()
            : List.of(),
        0);
  }

  List<String> gaps() {
    return gaps;
  }

  /**
   * Takes what each subscription here has heard.
   *
   * @return a round whose earlier writers have all ended. It is for {@link #sent} once a later read
   *     is through
   */
  OptionalLong step(Map<UUID, Announcement> sources) {
    heard =
        sources.entrySet().stream()
            .filter(it -> node.role() != NodePlan.Role.HUB || readers.contains(it.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    gaps =
        node.role() == NodePlan.Role.PEER ? Mesh.gaps(node.id(), heard, readers.size()) : List.of();
    boolean whole =
        switch (node.role()) {
          case PEER -> gaps.isEmpty();
          case HUB -> heard.size() == readers.size();
          case SITE -> !heard.isEmpty();
        };
    NodeSql sql = setup.sql();
    long round = sql.round();
    if (round == announced && whole) {
      long next =
          Rounds.next(
              round,
              heard.stream().map(Announcement::round).toList(),
              trim(Rounds.trimmable(round, node.role())));
      if (next > round) {
        sql.round(next);
        round = next;
      }
    }
    if (round == announced) {
      return OptionalLong.empty();
    }
    if (closing == null || closing.round() != round) {
      closing = new Closing(round, setup.fence());
    }
    return closing.writersGone().getAsBoolean() ? OptionalLong.of(round) : OptionalLong.empty();
  }

  void sent(long round) {
    announced = round;
  }

  /**
   * Returns whether a record of a later round is left. A stamp that is ahead of the clock stays,
   * since the next must be higher.
   */
  private boolean trim(long through) {
    NodeSql sql = setup.sql();
    long began = System.nanoTime();
    boolean left = false;
    for (NodeArticle table : articles) {
      boolean more = through >= 0;
      while (more && System.nanoTime() - began < BUDGET_NANOS) {
        more =
            sql.deleteSome(table.side(), "round_no <= " + through + " AND stamp < " + sql.clock());
      }
      left = left || sql.hasAny(table.side(), "round_no > " + through);
    }
    return left;
  }
}
