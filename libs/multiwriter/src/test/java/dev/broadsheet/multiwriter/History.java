package dev.broadsheet.multiwriter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.change.Row;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * A seeded run of three to five nodes, with clocks that are off and jump, and links that come and
 * go.
 */
final class History {
  static final int KEYS = 2;

  final Random random;
  final List<SimulatedNode> nodes = new ArrayList<>();
  private final Set<List<SimulatedNode>> cut = new HashSet<>();
  private int writes;

  /** Delivers one row to a node. */
  interface Delivery {
    void deliver(SimulatedNode to, SimulatedNode.Sent sent);
  }

  /** Makes a write, which has a number of its own. */
  interface Writer {
    void write(SimulatedNode at, int key, int number);
  }

  History(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  int size() {
    return 3 + random.nextInt(3);
  }

  SimulatedNode add(SimulatedNode node) {
    node.clock = 1000 + (random.nextBoolean() ? 0 : random.nextInt(400));
    nodes.add(node);
    return node;
  }

  /** Some steps at random, and then all that are due. */
  void run(Writer writer, Delivery delivery) {
    int writing = 2 + random.nextInt(20);
    for (int step = 0; step < 300; step++) {
      SimulatedNode node = pick(nodes);
      SimulatedNode source = pick(List.copyOf(node.inboxes.keySet()));
      nodes.forEach(it -> it.clock += random.nextInt(2));
      int chance = random.nextInt(100);
      if (chance < writing) {
        writer.write(node, random.nextInt(KEYS), ++writes);
      } else if (chance < 45) {
        node.upkeep();
        if (random.nextInt(4) > 0) {
          node.capture();
        }
      } else if (chance < 95 && !cut.contains(List.of(node, source))) {
        receive(node, source, 1 + random.nextInt(6), delivery);
      } else if (chance == 95) {
        cut.add(List.of(node, source));
      } else if (chance == 96) {
        cut.clear();
      } else if (chance == 97) {
        // One that was set back past a record that it has deleted is beyond the rule's promise.
        node.clock += random.nextInt(200);
      } else if (chance == 98) {
        // Rounds also pass while nobody writes, and one node lags.
        for (int pass = random.nextInt(5); pass > 0; pass--) {
          pass(delivery, List.of(node, source));
        }
      }
    }
    int passes = 0;
    for (int quiet = 0; quiet < 2; quiet = pass(delivery, List.of()) ? 0 : quiet + 1) {
      assertThat(++passes).as("passes until all are silent").isLessThan(60);
      nodes.forEach(it -> it.clock += 5000);
    }
    for (SimulatedNode node : nodes) {
      assertThat(node.cells.values()).as("records are trimmed").allMatch(it -> it.version == null);
    }
  }

  private boolean pass(Delivery delivery, List<SimulatedNode> spared) {
    boolean any = false;
    for (SimulatedNode node : nodes) {
      for (SimulatedNode source : node.inboxes.keySet()) {
        if (!spared.equals(List.of(node, source))) {
          any |= receive(node, source, Integer.MAX_VALUE, delivery);
        }
      }
      node.upkeep();
      any |= node.capture();
    }
    return any;
  }

  private static boolean receive(
      SimulatedNode node, SimulatedNode source, int most, Delivery delivery) {
    Deque<Object> inbox = node.inboxes.get(source);
    boolean any = !inbox.isEmpty();
    for (int i = 0; i < most && !inbox.isEmpty(); i++) {
      Object next = inbox.poll();
      if (next instanceof SimulatedNode.Sent sent) {
        delivery.deliver(node, sent);
      } else {
        node.hear(source, (Long) next);
      }
    }
    return any;
  }

  /** An insert if there is no row, and otherwise a delete or an update of one column. */
  Row anyWrite(SimulatedNode node, int key, int number) {
    Row old = node.cell(key).row;
    int column = 1 + random.nextInt(2);
    return old != null && random.nextInt(4) == 0
        ? null
        : SimulatedNode.row(
            key, i -> old == null || i == column ? number : SimulatedNode.value(old, i));
  }

  <T> T pick(List<T> all) {
    return all.get(random.nextInt(all.size()));
  }
}
