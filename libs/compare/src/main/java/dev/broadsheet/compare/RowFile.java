package dev.broadsheet.compare;

import dev.broadsheet.compare.scratch.ScratchFile;
import dev.broadsheet.model.binary.ByteReader;
import dev.broadsheet.model.binary.ByteWriter;
import dev.broadsheet.model.change.Row;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows in a scratch file. They can be read any number of times. */
public final class RowFile implements AutoCloseable {
  private static final int HELD_BYTES = 64 << 10;
  private static final int BITS = 6;
  private static final List<Side> SIDES = List.of(Side.values());

  private final ScratchFile file = new ScratchFile();
  private final ByteWriter bytes = new ByteWriter();

  /** Whose row an entry is. */
  public enum Side {
    PUBLISHER,
    /** Or a baseline's, which subscribers have. */
    SUBSCRIBER,
    /**
     * A subscriber's row that may be another subscription's, or exist nowhere else. It is never
     * deleted.
     */
    PROTECTED,
    /** A later change has put this row in the place of any with its key. */
    WRITTEN,
    /** The same, where its unchanged values are that row's. */
    UPDATED,
    DELETED,
    /**
     * Only its hashes count: a publisher's row with NULL in the columns that have just been added.
     */
    UNFILLED
  }

  /** Takes the index of the row's table, and the hashes of its key and its values. */
  public record Entry(int subject, Side side, long key, long values, Row row) {}

  public long count() {
    return file.count();
  }

  public void add(Entry entry) {
    bytes
        .putNumber(entry.subject())
        .put(SIDES.indexOf(entry.side()))
        .putNumber(entry.key())
        .putNumber(entry.values())
        .putNumber(entry.row().size())
        .putRow(entry.row());
    file.add(bytes.toArray());
    bytes.clear();
    if (file.heldBytes() >= HELD_BYTES) {
      file.spill();
    }
  }

  public void forEach(Consumer<Entry> entries) {
    Supplier<@Nullable Entry> reader = read();
    for (Entry entry = reader.get(); entry != null; entry = reader.get()) {
      entries.accept(entry);
    }
  }

  /** Gives the entries one at a time, and then null. */
  public Supplier<@Nullable Entry> read() {
    Iterator<byte[]> records = file.read();
    return () -> {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      if (!records.hasNext()) {
        return null;
      }
      ByteReader in = new ByteReader(records.next());
      return new Entry(
          in.getCount(),
          SIDES.get(in.get()),
          in.getNumber(),
          in.getNumber(),
          in.getRow(in.getCount()));
    };
  }

  @Override
  public void close() {
    file.close();
  }

  /**
   * Passes on the entries in parts of about a size, each with all entries of its keys in their
   * order.
   */
  public void inParts(long most, Consumer<RowFile> each) {
    inParts(most, each, 0);
  }

  private void inParts(long most, Consumer<RowFile> each, int shift) {
    if (count() <= most || shift >= Long.SIZE) {
      each.accept(this);
      return;
    }
    List<RowFile> parts = Stream.generate(RowFile::new).limit(1 << BITS).toList();
    try {
      forEach(entry -> parts.get((int) (entry.key() >>> shift) & (parts.size() - 1)).add(entry));
      for (RowFile part : parts) {
        // The entries of one key cannot be divided.
        part.inParts(most, each, part.count() == count() ? Long.SIZE : shift + BITS);
        part.close();
      }
    } finally {
      parts.forEach(RowFile::close);
    }
  }
}
