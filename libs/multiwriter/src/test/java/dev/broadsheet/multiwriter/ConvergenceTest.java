package dev.broadsheet.multiwriter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.plan.ConflictPolicy;
import dev.broadsheet.model.plan.NodePlan;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ConvergenceTest {
  private static final int HISTORIES = Integer.getInteger("histories", 10_000);
  private static final Row FIRST = SimulatedNode.row(0, any -> 0);

  private final Map<ConflictRule.Conflict, Integer> met =
      new EnumMap<>(ConflictRule.Conflict.class);

  @Test
  void peersEndAlikeWithAWriteThatNoOtherWasMadeOnTopOf() {
    each(
        history -> {
          ConflictRule rule =
              new PeerRule(
                  history.pick(
                      List.of(ConflictPolicy.LastWriterWins, ConflictPolicy.HighestNodeWins)));
          for (int id = history.size(); id > 0; id--) {
            history.add(new SimulatedNode(id, NodePlan.Role.PEER, false)).cell(0).row = FIRST;
          }
          history.nodes.forEach(
              node -> history.nodes.stream().filter(it -> it != node).forEach(node::follow));
          BitSet[] replaced = {new BitSet(), new BitSet()};
          history.run(
              (node, key, number) ->
                  replaced[key].or(
                      node.write(key, history.anyWrite(node, key, number), number).earlier()),
              (node, sent) -> {
                assertThat(sent.row().version().round())
                    .as("its round")
                    .isGreaterThan(Rounds.trimmable(node.round, node.role));
                SimulatedNode.Lineage here = node.cell(sent.key()).lineage;
                if (deliver(rule, node, sent, sent.row()) != ConflictRule.Conflict.NONE) {
                  assertThat(
                          here.earlier().get(sent.lineage().write())
                              || sent.lineage().earlier().get(here.write()))
                      .as("a conflict between a write and its successor")
                      .isFalse();
                } else {
                  assertThat(here.knew(sent.lineage()) || sent.lineage().knew(here))
                      .as("one writer knew of the other")
                      .isTrue();
                }
              });
          for (int key = 0; key < History.KEYS; key++) {
            SimulatedNode.Cell first = history.nodes.get(0).cell(key);
            assertThat(replaced[key].get(first.lineage.write()))
                .as("an outdated write stands")
                .isFalse();
            for (SimulatedNode node : history.nodes) {
              assertThat(node.cell(key).row).isEqualTo(first.row);
            }
          }
        });
    assertThat(met.get(ConflictRule.Conflict.ARRIVAL_WON)).isGreaterThan(HISTORIES);
    assertThat(met.get(ConflictRule.Conflict.ARRIVAL_LOST)).isGreaterThan(HISTORIES);
  }

  @Test
  void sitesEndWithTheirShareOfTheHubsRows() {
    each(
        history -> {
          boolean filtered = history.random.nextBoolean();
          BiPredicate<SimulatedNode, Row> share =
              (site, row) ->
                  !filtered
                      || site.id == NodePlan.HUB
                      || (SimulatedNode.value(row, 1) + site.id) % 3 > 0;
          star(
              history,
              history.random.nextBoolean(),
              share,
              (node, key, number) -> node.write(key, history.anyWrite(node, key, number), number));
          for (int key = 0; key < History.KEYS; key++) {
            Row whole = history.nodes.get(0).cell(key).row;
            for (SimulatedNode site : history.nodes) {
              assertThat(site.cell(key).row)
                  .isEqualTo(whole != null && share.test(site, whole) ? whole : null);
            }
          }
        });
    assertThat(met.get(ConflictRule.Conflict.ARRIVAL_WON)).isGreaterThan(HISTORIES);
    assertThat(met.get(ConflictRule.Conflict.ARRIVAL_LOST)).isGreaterThan(HISTORIES);
  }

  @Test
  void nodesThatEachEditTheirOwnColumnLoseNothingAndNeverConflict() {
    each(
        history -> {
          int[] last = new int[SimulatedNode.COLUMNS];
          star(
              history,
              true,
              (site, row) -> true,
              (node, key, number) -> {
                Row old = node.cell(0).row;
                last[node.id + 1] = number;
                node.write(
                    0,
                    SimulatedNode.row(
                        0, i -> i == node.id + 1 ? number : SimulatedNode.value(old, i)),
                    number);
              });
          history.nodes.forEach(
              node -> assertThat(node.cell(0).row).isEqualTo(SimulatedNode.row(0, i -> last[i])));
        });
    assertThat(met).containsOnlyKeys(ConflictRule.Conflict.NONE);
  }

  private void star(
      History history,
      boolean byColumn,
      BiPredicate<SimulatedNode, Row> share,
      History.Writer writer) {
    ConflictPolicy policy =
        history.pick(
            List.of(
                ConflictPolicy.Priority,
                ConflictPolicy.PublisherWins,
                ConflictPolicy.SubscriberWins));
    SimulatedNode hub = history.add(new SimulatedNode(NodePlan.HUB, NodePlan.Role.HUB, byColumn));
    for (int id = history.size() - 1; id > 0; id--) {
      SimulatedNode site = history.add(new SimulatedNode(id, NodePlan.Role.SITE, byColumn));
      site.follow(hub);
      hub.follow(site);
    }
    history.nodes.forEach(node -> node.cell(0).row = share.test(node, FIRST) ? FIRST : null);
    history.run(
        writer,
        (node, sent) -> {
          VersionedRow row = sent.row();
          if (node == hub) {
            assertThat(Rounds.isLeftBehind(row.version().round(), hub.round))
                .as("left behind")
                .isFalse();
            SimulatedNode.Lineage here = hub.cell(sent.key()).lineage;
            boolean exists = hub.held(sent.key()).exists();
            if (deliver(new HubRule(policy, site -> site / 2, hub.round), hub, sent, row)
                    == ConflictRule.Conflict.NONE
                && exists
                && !byColumn) {
              assertThat(sent.lineage().earlier().get(here.write()))
                  .as("the site had the row that it replaces")
                  .isTrue();
            }
          } else {
            deliver(
                new SiteRule(node.id),
                node,
                sent,
                !row.exists() || share.test(node, row.row())
                    ? row
                    : row.withdrawn(SimulatedNode.KEY));
          }
        });
  }

  private ConflictRule.Conflict deliver(
      ConflictRule rule, SimulatedNode node, SimulatedNode.Sent sent, VersionedRow row) {
    ConflictRule.Verdict verdict = rule.of(node.held(sent.key()), row);
    if (verdict.next() != null) {
      node.take(sent, verdict);
    }
    node.received.or(sent.lineage().received());
    met.merge(verdict.conflict(), 1, Integer::sum);
    return verdict.conflict();
  }

  private static void each(Consumer<History> check) {
    for (int seed = 0; seed < HISTORIES; seed++) {
      try {
        check.accept(new History(seed));
      } catch (AssertionError e) {
        throw new AssertionError("With the seed " + seed + ": " + e.getMessage(), e);
      }
    }
  }
}
