package dev.broadsheet.multiwriter;

import org.jspecify.annotations.Nullable;

/** Decides what a node makes of a write that arrives. */
public interface ConflictRule {
  /** What was found, if the two writes did not know of each other. */
  enum Conflict {
    NONE,
    ARRIVAL_WON,
    ARRIVAL_LOST,
    UNSETTLED
  }

  /**
   * A decision.
   *
   * @param next what the node is to hold; null if that stays as it is
   */
  record Verdict(@Nullable VersionedRow next, Conflict conflict) {
    static final Verdict NOTHING = new Verdict(null, Conflict.NONE);

    static Verdict take(VersionedRow next) {
      return new Verdict(next, Conflict.NONE);
    }
  }

  /** Takes what the node holds for the key, and an arrival that has a version. */
  Verdict judge(VersionedRow held, VersionedRow arrival);

  /** A row without a version is older than any that has one, and only fills a gap. */
  default Verdict of(VersionedRow held, VersionedRow arrival) {
    if (arrival.version() != null) {
      return judge(held, arrival);
    }
    return held.exists() || held.version() != null || !arrival.exists()
        ? Verdict.NOTHING
        : Verdict.take(arrival);
  }
}
