package dev.broadsheet.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.plan.NodePlan;
import java.util.List;

/**
 * A site takes all that its hub sends, except over a write of its own that the hub has yet to
 * answer.
 */
public record SiteRule(int site) implements ConflictRule {
  @Override
  public Verdict judge(VersionedRow held, VersionedRow arrival) {
    RowVersion here = held.version();
    RowVersion there = requireNonNull(arrival.version());
    // Its tombstone would let the site write over a row that a filter keeps from it.
    if (here == null && !held.exists() && !arrival.exists() && !there.stamps().containsKey(site)) {
      return Verdict.NOTHING;
    }
    // An answer is kept as the hub's, whoever wrote the row, which tells it from a write that
    // waits.
    return here != null && here.node() == site && !there.follows(here)
        ? Verdict.NOTHING
        : Verdict.take(
            arrival.with(
                new RowVersion(
                    NodePlan.HUB, there.round(), there.kind(), there.stamps(), List.of())));
  }
}
