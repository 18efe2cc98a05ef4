package dev.broadsheet.multiwriter;

import dev.broadsheet.model.plan.NodePlan;
import java.util.Collection;

/**
 * Tells when no node can need a version's record. A node announces its round once it has sent all
 * its writes of earlier rounds, and enters the next once all that it hears from have announced this
 * one.
 */
public final class Rounds {
  /** A writer has received every write that is this many rounds older than its own. */
  static final int SEEN_AFTER = 2;

  private Rounds() {}

  /**
   * The round for a node that has announced its present one. Without records it only keeps up, so
   * that idle nodes fall silent.
   *
   * @param heard what all of its sources have announced
   */
  public static long next(long round, Collection<Long> heard, boolean hasRecords) {
    // It skips none, so no write waits unsent for longer than one.
    long allowed = heard.stream().reduce(round, Math::min) + 1;
    long wanted = hasRecords ? allowed : heard.stream().max(Long::compare).orElse(round);
    return Math.max(round, Math.min(allowed, wanted));
  }

  /**
   * The last round whose records a node may delete, once it has announced its present one. A site
   * keeps them longer than its hub, whose versions may still build on them.
   */
  public static long trimmable(long round, NodePlan.Role role) {
    return round - SEEN_AFTER - (role == NodePlan.Role.SITE ? 3 : 1);
  }

  /** Whether a source in one round may lack writes whose records a node in another has deleted. */
  public static boolean isLeftBehind(long source, long round) {
    return source < round - 1;
  }
}
