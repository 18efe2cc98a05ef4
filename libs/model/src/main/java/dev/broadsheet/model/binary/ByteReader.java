package dev.broadsheet.model.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.FormatFaults;
import java.time.Instant;
import java.util.Arrays;

/** Reads what {@link ByteWriter} wrote, and refuses to read past the end. */
public final class ByteReader {
  private final byte[] bytes;
  private final int end;
  private int at;

  public ByteReader(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public ByteReader(byte[] bytes, int from, int end) {
    this.bytes = bytes;
    this.at = from;
    this.end = end;
  }

  public int index() {
    return at;
  }

  public int remaining() {
    return end - at;
  }

  public int get() {
    return bytes[skip(1)] & 0xFF;
  }

  public byte[] get(int length) {
    int from = skip(length);
    return Arrays.copyOfRange(bytes, from, from + length);
  }

  public int getInt() {
    return get() << 24 | get() << 16 | get() << 8 | get();
  }

  public long getNumber() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = get();
      value |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  /** A number that was written from an int. */
  public int getCount() {
    return (int) getNumber();
  }

  public String getText() {
    int length = getCount();
    return new String(bytes, skip(length), length, UTF_8);
  }

  public Instant getInstant() {
    return Instant.ofEpochSecond(getNumber(), getNumber());
  }

  public Row getRow(int columns) {
    byte[][] values = new byte[columns][];
    for (int i = 0; i < columns; i++) {
      int tag = getCount();
      if (tag != 0) {
        values[i] = tag == 1 ? Row.UNCHANGED : get(tag - 2);
      }
    }
    return new Row(values);
  }

  /** Steps over some bytes, and returns the index of the first. */
  public int skip(int length) {
    if (length < 0 || length > end - at) {
      throw FormatFaults.damaged("it ends too soon");
    }
    at += length;
    return at - length;
  }
}
