package dev.broadsheet.model.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.change.Row;
import java.time.Instant;
import java.util.Arrays;

/** A growing buffer, with the primitives that the stored formats are made of. */
public final class ByteWriter {
  private static final int INITIAL = 1 << 10;
  private static final int KEPT = 2 << 20;

  private byte[] bytes = new byte[INITIAL];
  private int size;

  public int size() {
    return size;
  }

  /** The backing array, good up to {@link #size} and until the next write. */
  public byte[] array() {
    return bytes;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  /** Empties the buffer, and gives back the memory that an unusually large row took. */
  public void clear() {
    size = 0;
    if (bytes.length > KEPT) {
      bytes = new byte[INITIAL];
    }
  }

  /** Makes room for this many more bytes at once. */
  public void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, size + more + Math.min(size + more, KEPT / 4));
    }
  }

  public ByteWriter put(int oneByte) {
    reserve(1);
    bytes[size++] = (byte) oneByte;
    return this;
  }

  public ByteWriter put(byte[] source) {
    return put(source, 0, source.length);
  }

  public ByteWriter put(byte[] source, int from, int length) {
    reserve(length);
    System.arraycopy(source, from, bytes, size, length);
    size += length;
    return this;
  }

  /** Four bytes, the highest first. */
  public ByteWriter putInt(int value) {
    reserve(Integer.BYTES);
    size += Integer.BYTES;
    setInt(size - Integer.BYTES, value);
    return this;
  }

  /** Overwrites what {@link #putInt} wrote at an index. */
  public void setInt(int index, int value) {
    bytes[index] = (byte) (value >>> 24);
    bytes[index + 1] = (byte) (value >>> 16);
    bytes[index + 2] = (byte) (value >>> 8);
    bytes[index + 3] = (byte) value;
  }

  /** Seven bits a byte, the lowest first; a byte's top bit says that another follows. */
  public ByteWriter putNumber(long value) {
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      put((int) (rest | 0x80));
      rest >>>= 7;
    }
    return put((int) rest);
  }

  public ByteWriter putText(String text) {
    byte[] encoded = text.getBytes(UTF_8);
    return putNumber(encoded.length).put(encoded);
  }

  public ByteWriter putInstant(Instant instant) {
    return putNumber(instant.getEpochSecond()).putNumber(instant.getNano());
  }

  /** Each value as 0 for NULL, 1 for unchanged, or its length plus 2 and its bytes. */
  public ByteWriter putRow(Row row) {
    row.requireRead();
    for (int i = 0; i < row.size(); i++) {
      byte[] value = row.get(i);
      if (value == null) {
        put(0);
      } else if (row.isUnchanged(i)) {
        put(1);
      } else {
        putNumber(value.length + 2L).put(value);
      }
    }
    return this;
  }
}
