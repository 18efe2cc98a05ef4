package dev.broadsheet.apply.stream;

import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.protocol.frame.FrameHeader;
import dev.broadsheet.protocol.frame.Numbering;

/**
 * The last frame taken, which decides what the next must be.
 *
 * @param frame its sequence number; 0 if a subscription has taken none yet
 * @param command the last command of a whole transaction
 * @param position of that transaction; with no frame, the earliest that a snapshot has, if any
 */
public record Cursor(long frame, long command, Position position) {

  /** What to do with a frame. */
  public enum Verdict {
    /** It has been applied, or it is from before the subscription's start. */
    DROP,
    TAKE,
    /** Frames before it are missing. */
    GAP,
    /** It has the right number, but does not continue what the subscriber has. */
    FOREIGN
  }

  static Cursor of(Bookmark bookmark) {
    return new Cursor(bookmark.frame(), bookmark.command(), bookmark.position());
  }

  public Verdict judge(Numbering numbers, FrameHeader header) {
    if (frame == 0) {
      if (!header.startsWhole()) {
        return Verdict.DROP;
      }
      return position.equals(Position.START) || !header.previous().isAfter(position)
          ? Verdict.TAKE
          : Verdict.GAP;
    }
    if (numbers.sequence() != frame + 1) {
      if (numbers.sequence() > frame) {
        return Verdict.GAP;
      }
      // A repeat brings nothing new, but a topic that was lost and numbered afresh does.
      return header.checkpoint().position().isAfter(position) ? Verdict.FOREIGN : Verdict.DROP;
    }
    boolean atStart = numbers.commandsBefore() == command && header.previous().equals(position);
    // After a conflict, the transactions before it in its frame have been committed.
    boolean inside =
        header.fragment() == null
            && numbers.commandsBefore() <= command
            && command <= numbers.commandsThrough()
            && position.isAfter(header.previous())
            && !position.isAfter(header.end().position());
    return atStart || inside ? Verdict.TAKE : Verdict.FOREIGN;
  }

  public Cursor after(Numbering numbers, FrameHeader header) {
    return new Cursor(
        numbers.sequence(),
        header.endsWhole() ? numbers.commandsThrough() : numbers.commandsBefore(),
        header.checkpoint().position());
  }
}
