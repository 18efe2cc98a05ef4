package dev.broadsheet.distribution.command;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.frame.FrameHeader;
import dev.broadsheet.protocol.frame.Numbering;
import org.jspecify.annotations.Nullable;

/**
 * The last frame stored, which is all it takes to check and number the next.
 *
 * <p>So every instance, after any crash, gives a frame the same numbers. The commands of a run that
 * was voided are not counted: the next run takes their numbers.
 */
record Sequence(Numbering numbers, @Nullable FrameHeader header) {
  static final Sequence EMPTY = new Sequence(new Numbering(0, 0, 0, -1), null);

  /** The commands of all whole transactions. */
  long commands() {
    return header == null || header.endsWhole()
        ? numbers.commandsThrough()
        : numbers.commandsBefore();
  }

  Position position() {
    return header == null ? Position.START : header.checkpoint().position();
  }

  /** Numbers the next frame, or throws if it does not follow this one. */
  Sequence then(FrameHeader next, long logOffset) {
    if (!next.previous().equals(position())) {
      throw broken(
          "The log topic goes on from "
              + next.previous()
              + ", but the stored commands end at "
              + position());
    }
    if (next.previous().isAfter(next.end().position())) {
      throw broken("A frame goes back from " + next.previous() + " to " + next.end().position());
    }
    if (header != null && !header.end().publisher().equals(next.end().publisher())) {
      throw broken("The frame after " + position() + " is from another database");
    }
    if (!next.startsWhole() && !continuesRun(next)) {
      throw broken("Part of the transaction at " + next.end().position() + " is missing");
    }
    long through = (next.startsWhole() ? commands() : numbers.commandsThrough()) + next.commands();
    return new Sequence(
        new Numbering(numbers.sequence() + 1, commands(), through, logOffset), next);
  }

  private boolean continuesRun(FrameHeader next) {
    FrameHeader.Fragment last = header == null ? null : header.fragment();
    FrameHeader.Fragment fragment = next.fragment();
    return last != null
        && fragment != null
        && !last.last()
        && last.run() == fragment.run()
        && last.index() + 1 == fragment.index();
  }

  private static ReplicationException broken(String cause) {
    return Reason.LogGap.fault(
            cause + ".", "Kafka lost or was given records. " + Remedies.START_AGAIN)
        .exception();
  }
}
