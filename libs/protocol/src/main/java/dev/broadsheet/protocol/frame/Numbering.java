package dev.broadsheet.protocol.frame;

import dev.broadsheet.model.binary.ByteReader;
import dev.broadsheet.model.binary.ByteWriter;
import dev.broadsheet.model.fault.FormatFaults;
import org.jspecify.annotations.Nullable;

/**
 * What distribution adds to a frame: the key of its record in the commands topic. It follows from
 * the log topic alone, so a frame that is stored twice has the same numbers both times.
 *
 * @param sequence counts frames, from 1
 * @param commandsBefore the commands of all whole transactions before this frame's
 * @param commandsThrough that, and the commands of this frame and of its run's earlier fragments
 * @param logOffset where the frame is in the log topic
 */
public record Numbering(long sequence, long commandsBefore, long commandsThrough, long logOffset) {
  private static final int VERSION = 1;

  public byte[] toBytes() {
    ByteWriter out = new ByteWriter().put(VERSION).putNumber(sequence);
    return out.putNumber(commandsBefore).putNumber(commandsThrough).putNumber(logOffset).toArray();
  }

  public static Numbering parse(byte @Nullable [] key) {
    if (key == null) {
      throw FormatFaults.damaged("it has no command numbers");
    }
    ByteReader in = new ByteReader(key);
    int version = in.get();
    if (version != VERSION) {
      throw FormatFaults.newer("A command's number", version);
    }
    return new Numbering(in.getNumber(), in.getNumber(), in.getNumber(), in.getNumber());
  }
}
