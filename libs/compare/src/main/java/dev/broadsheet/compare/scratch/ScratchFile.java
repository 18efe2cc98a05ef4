package dev.broadsheet.compare.scratch;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A series of records: in memory until it is told to spill, and then in a file, which goes when it
 * is closed or its process dies.
 */
public final class ScratchFile implements AutoCloseable {
  private static final int BUFFER = 32 << 10;

  /** Roughly what the JVM adds to each record. */
  private static final int OVERHEAD = 24;

  private final List<byte[]> held = new ArrayList<>();
  private long heldBytes;
  private @Nullable FileChannel file;
  private long spilled;

  public long count() {
    return spilled + held.size();
  }

  /** The memory that spilling would free. */
  public long heldBytes() {
    return heldBytes;
  }

  /** Keeps the array itself. */
  public void add(byte[] record) {
    held.add(record);
    heldBytes += record.length + OVERHEAD;
  }

  /** Moves what is held to the file, where each record has its length before and after it. */
  public void spill() {
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("broadsheet", ".rows"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      DataOutputStream out =
          new DataOutputStream(
              new BufferedOutputStream(
                  Channels.newOutputStream(file.position(file.size())), BUFFER));
      for (byte[] record : held) {
        out.writeInt(record.length);
        out.write(record);
        out.writeInt(record.length);
      }
      out.flush();
    } catch (IOException e) {
      throw fault(e);
    }
    spilled += held.size();
    held.clear();
    heldBytes = 0;
  }

  /** Takes records off the end, for as long as a condition holds of the last. */
  public void removeLastWhile(Predicate<byte[]> condition) {
    while (!held.isEmpty() && condition.test(held.get(held.size() - 1))) {
      heldBytes -= held.remove(held.size() - 1).length + OVERHEAD;
    }
    try {
      for (; held.isEmpty() && spilled > 0; spilled--) {
        FileChannel channel = requireNonNull(file);
        DataInputStream in = new DataInputStream(Channels.newInputStream(channel));
        long end = channel.size() - Integer.BYTES;
        channel.position(end);
        int length = in.readInt();
        channel.position(end - length);
        if (!condition.test(in.readNBytes(length))) {
          return;
        }
        channel.truncate(end - length - Integer.BYTES);
      }
    } catch (IOException e) {
      throw fault(e);
    }
  }

  /**
   * The records from the first. Nothing else may be done with the series until the last that is
   * wanted has been taken.
   */
  public Iterator<byte[]> read() {
    if (file == null) {
      return held.iterator();
    }
    try {
      DataInputStream in =
          new DataInputStream(
              new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER));
      return Stream.concat(Stream.generate(() -> next(in)).limit(spilled), held.stream())
          .iterator();
    } catch (IOException e) {
      throw fault(e);
    }
  }

  private static byte[] next(DataInputStream in) {
    try {
      byte[] record = new byte[in.readInt()];
      in.readFully(record);
      in.readInt();
      return record;
    } catch (IOException e) {
      throw fault(e);
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw fault(e);
    }
  }

  private static ReplicationException fault(IOException e) {
    return Reason.ScratchFull.fault(
            "The service cannot keep what does not fit in memory in its temporary folder: "
                + e
                + ".",
            "Give it more room there.")
        .exception(e);
  }
}
