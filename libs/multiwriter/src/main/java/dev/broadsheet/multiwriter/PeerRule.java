package dev.broadsheet.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.plan.ConflictPolicy;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Every peer keeps the greatest write of each key, in one order in which a write is above all that
 * it has seen.
 */
public record PeerRule(ConflictPolicy policy) implements ConflictRule {
  private static final Comparator<RowVersion> BY_TIME =
      Comparator.comparingLong((RowVersion it) -> it.dot().stamp())
          .thenComparingInt(RowVersion::node);

  @Override
  public Verdict judge(VersionedRow held, VersionedRow arrival) {
    RowVersion here = held.version();
    RowVersion there = requireNonNull(arrival.version());
    if (here == null || there.outlives(here)) {
      return Verdict.take(arrival);
    }
    if (here.outlives(there) || here.dot().equals(there.dot())) {
      return Verdict.NOTHING;
    }
    boolean concurrent = !there.follows(here) && !here.follows(there);
    if (policy == ConflictPolicy.Stop) {
      return concurrent
          ? new Verdict(null, Conflict.UNSETTLED)
          : there.follows(here) ? Verdict.take(arrival) : Verdict.NOTHING;
    }
    boolean wins =
        (policy == ConflictPolicy.HighestNodeWins
                ? byNode(there, here)
                : BY_TIME.compare(there, here))
            > 0;
    Conflict conflict = wins ? Conflict.ARRIVAL_WON : Conflict.ARRIVAL_LOST;
    return new Verdict(wins ? arrival : null, concurrent ? conflict : Conflict.NONE);
  }

  /** The writers alone would be no order: a low node's edit of a high node's row has to stand. */
  private static int byNode(RowVersion one, RowVersion other) {
    return Stream.concat(one.stamps().keySet().stream(), other.stamps().keySet().stream())
        .sorted(Comparator.reverseOrder())
        .mapToInt(
            node ->
                Long.compare(
                    one.stamps().getOrDefault(node, 0L), other.stamps().getOrDefault(node, 0L)))
        .filter(it -> it != 0)
        .findFirst()
        .orElseGet(() -> BY_TIME.compare(one, other));
  }
}
