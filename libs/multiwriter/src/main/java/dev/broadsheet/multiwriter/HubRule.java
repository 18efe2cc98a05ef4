package dev.broadsheet.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.plan.ConflictPolicy;
import dev.broadsheet.model.plan.NodePlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A hub settles each site's write, and answers all sites with a version that has seen both sides.
 *
 * @param priority of a site, by its number
 * @param round the hub's own
 */
public record HubRule(ConflictPolicy policy, IntUnaryOperator priority, long round)
    implements ConflictRule {
  @Override
  public Verdict judge(VersionedRow held, VersionedRow arrival) {
    RowVersion sent = requireNonNull(arrival.version());
    RowVersion recorded = held.version();
    if (recorded != null && recorded.saw(sent.dot())) {
      return Verdict.NOTHING;
    }
    RowVersion there = sent.as(sent.kind().statement());
    boolean taken = held.exists() && isAnotherRow(sent, recorded);
    if (recorded == null && !taken) {
      return Verdict.take(arrival.with(there.inRound(round)));
    }
    RowVersion here =
        recorded != null
            ? recorded
            : RowVersion.written(
                null,
                new WriteId(NodePlan.HUB, there.highest() + 1),
                round,
                RowVersion.Kind.Insert);
    // A site passes over what comes while a write of its own waits, and may take a round more to
    // send that.
    if (there.round() > here.round() + Rounds.SEEN_AFTER) {
      there = there.knowing(here);
    }
    if (!taken
        && held.exists()
        && arrival.exists()
        && !here.edits().isEmpty()
        && !there.edits().isEmpty()) {
      return byColumn(held.row(), here, arrival.row(), there);
    }
    boolean wroteBefore = here.stamps().containsKey(there.node());
    // A site does not hear of the end of a row that it never had.
    boolean free = !held.exists() && isInsert(sent) && !wroteBefore;
    boolean concurrent = taken || (!free && !there.saw(here.dot()));
    // Whatever its priority, it cannot delete a row that it never had.
    boolean stranger = taken && !arrival.exists() && (!wroteBefore || there.saw(here.dot()));
    if (concurrent && (stranger || !wins(there.node(), here.node()))) {
      return new Verdict(held.with(here.knowing(there).inRound(round)), Conflict.ARRIVAL_LOST);
    }
    RowVersion next = there.knowing(here).inRound(round);
    return new Verdict(
        arrival.with(
            concurrent
                ? next.withEdits(Collections.nCopies(there.edits().size(), there.dot()))
                : next),
        concurrent ? Conflict.ARRIVAL_WON : Conflict.NONE);
  }

  /**
   * Whether a site has inserted a key that the hub has from elsewhere. A filter may have kept it
   * from knowing.
   */
  private static boolean isAnotherRow(RowVersion sent, @Nullable RowVersion recorded) {
    return isInsert(sent)
        && (recorded == null
            || recorded.node() != sent.node()
            || recorded.kind() != RowVersion.Kind.Insert
            || !sent.saw(recorded.dot()));
  }

  private static boolean isInsert(RowVersion sent) {
    return sent.kind() == RowVersion.Kind.Insert || sent.kind() == RowVersion.Kind.Retraction;
  }

  private Verdict byColumn(Row held, RowVersion here, Row arrival, RowVersion there) {
    byte[][] values = new byte[arrival.size()][];
    List<WriteId> edits = new ArrayList<>();
    Conflict conflict = Conflict.NONE;
    for (int i = 0; i < values.length; i++) {
      WriteId ours = here.edits().get(i);
      WriteId theirs = there.edits().get(i);
      boolean take = !here.saw(theirs);
      if (take && !there.saw(ours) && !Arrays.equals(held.get(i), arrival.get(i))) {
        take = wins(there.node(), ours.node());
        conflict =
            take && conflict != Conflict.ARRIVAL_LOST
                ? Conflict.ARRIVAL_WON
                : Conflict.ARRIVAL_LOST;
      }
      values[i] = take || there.saw(ours) ? arrival.get(i) : held.get(i);
      edits.add(take ? theirs : ours);
    }
    // A delete by either writer has then missed a part of the row, so it must follow neither.
    RowVersion both = there.knowing(here).inRound(round);
    RowVersion next =
        there.saw(here.dot())
            ? both
            : RowVersion.written(
                both, new WriteId(NodePlan.HUB, both.highest() + 1), round, RowVersion.Kind.Update);
    return new Verdict(new VersionedRow(new Row(values), true, next.withEdits(edits)), conflict);
  }

  /** Of two sites with one priority, the first to reach the hub wins. */
  private boolean wins(int site, int holder) {
    return switch (policy) {
      case SubscriberWins -> true;
      case Priority ->
          holder != NodePlan.HUB && priority.applyAsInt(site) > priority.applyAsInt(holder);
      default -> false;
    };
  }
}
