package dev.broadsheet.model.change;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A position, with what is needed to prove that a server still means the same by it.
 *
 * @param publisher identifies the database, and is the same on its standbys
 * @param history the branch of its log: a timeline, or a recovery fork
 * @param last the latest transaction passed on, up to the position; null if none has been
 */
public record Checkpoint(
    String publisher, String history, Position position, @Nullable Commit last) {
  /** Tells a transaction from another that a restored server has put in its place. */
  public record Commit(Position position, Instant time) {}

  public Checkpoint(String publisher, String history, Position position) {
    this(publisher, history, position, null);
  }

  /**
   * Throws unless the publication started with a method. A history that is a number is the timeline
   * of a log.
   */
  public void requireMethod(CaptureMethod method) {
    String started = history.matches("\\d+") ? CaptureMethod.Log.name() : history;
    if (!started.equals(method.name())) {
      throw Reason.MethodChanged.fault(
              "This publication started with the capture method " + started + ".",
              "Set spec.capture.method back. Or, to change it: " + Remedies.START_AGAIN)
          .exception();
    }
  }

  public Checkpoint at(Position next) {
    return new Checkpoint(publisher, history, next, last);
  }

  public Checkpoint after(Transaction transaction) {
    return new Checkpoint(
        publisher,
        history,
        transaction.position(),
        new Commit(transaction.position(), transaction.committedAt()));
  }
}
