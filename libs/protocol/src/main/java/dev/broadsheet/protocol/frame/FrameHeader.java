package dev.broadsheet.protocol.frame;

import dev.broadsheet.model.binary.ByteReader;
import dev.broadsheet.model.binary.ByteWriter;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What can be known of a frame without expanding it.
 *
 * <p>A frame holds any number of whole transactions (none, in a heartbeat), or one fragment of a
 * transaction too large for that. All fragments of a transaction have the same positions.
 *
 * @param previous the end of the last whole transaction or heartbeat before this frame
 * @param end the publisher, its history, and the position that this frame reaches
 * @param commands in a fragment, the commands that begin or follow in it
 * @param asOf the last commit's time, or for a heartbeat a time before which every commit has been
 *     sent
 */
public record FrameHeader(
    Position previous,
    Checkpoint end,
    int transactions,
    int commands,
    Instant asOf,
    @Nullable Fragment fragment) {

  /**
   * A frame's place in a large transaction.
   *
   * @param run differs for each attempt to send the transaction; a new run voids an unfinished one
   */
  public record Fragment(long run, int index, boolean last) {}

  /** Whether no transaction is open at the frame's start. */
  public boolean startsWhole() {
    return fragment == null || fragment.index() == 0;
  }

  /** Whether no transaction is open at the frame's end. */
  public boolean endsWhole() {
    return fragment == null || fragment.last();
  }

  /** Where capture goes on if this is the last frame that Kafka holds. */
  public Checkpoint checkpoint() {
    return endsWhole() ? end : end.at(previous);
  }

  void write(ByteWriter out) {
    out.putText(end.publisher()).putText(end.history());
    out.putText(previous.text()).putText(end.position().text());
    out.putNumber(transactions).putNumber(commands).putInstant(asOf);
    if (fragment == null) {
      out.put(0);
    } else {
      out.put(fragment.last() ? 2 : 1).putNumber(fragment.run()).putNumber(fragment.index());
    }
    Checkpoint.Commit last = end.last();
    if (last != null) {
      out.putText(last.position().text()).putInstant(last.time());
    }
  }

  static FrameHeader read(ByteReader in) {
    String publisher = in.getText();
    String history = in.getText();
    Position previous = new Position(in.getText());
    Position end = new Position(in.getText());
    int transactions = in.getCount();
    int commands = in.getCount();
    Instant asOf = in.getInstant();
    int kind = in.get();
    Fragment fragment = kind == 0 ? null : new Fragment(in.getNumber(), in.getCount(), kind == 2);
    Checkpoint.Commit last =
        in.remaining() == 0
            ? null
            : new Checkpoint.Commit(new Position(in.getText()), in.getInstant());
    return new FrameHeader(
        previous,
        new Checkpoint(publisher, history, end, last),
        transactions,
        commands,
        asOf,
        fragment);
  }
}
