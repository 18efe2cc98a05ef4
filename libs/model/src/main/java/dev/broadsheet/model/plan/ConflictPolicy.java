package dev.broadsheet.model.plan;

import dev.broadsheet.model.fault.Reason;
import java.util.function.LongUnaryOperator;

/** Which of two writes that did not know of each other stands. */
public enum ConflictPolicy {
  LastWriterWins,
  HighestNodeWins,
  /** Neither, until a person has chosen another policy. */
  Stop,
  /** That of the site with the higher priority. The publisher's is the highest. */
  Priority,
  PublisherWins,
  SubscriberWins,
  /** The publisher's, and the site is loaded again. */
  Reinitialize;

  /** Whether it is for peers. The others are for a publisher and its sites. */
  public boolean isForPeers() {
    return this == LastWriterWins || this == HighestNodeWins || this == Stop;
  }

  /**
   * Throws unless a peer orders versions as this policy does. Stop orders none.
   *
   * @param first stores a number unless the peer has one, and returns the one that it has
   */
  public void requireOrder(LongUnaryOperator first) {
    long order = this == HighestNodeWins ? 1 : 0;
    if (this != Stop && first.applyAsLong(order) != order) {
      throw Reason.PoliciesDiffer.fault(
              "This node settles conflicts by "
                  + (order == 1 ? LastWriterWins : HighestNodeWins)
                  + ", and has met the conflictPolicy "
                  + this
                  + ".",
              "Give every node's Publication the policy that the mesh began with, or Stop.")
          .exception();
    }
  }
}
