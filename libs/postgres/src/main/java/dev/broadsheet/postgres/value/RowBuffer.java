package dev.broadsheet.postgres.value;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowLimit;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Gathers a row's values from their text, a byte at a time. A value that is past {@link
 * RowLimit#bytes}, or would take the row far past it, is not kept, and comes out as {@link
 * Row#TOO_LARGE}.
 */
public final class RowBuffer {
  /** A value up to this size is always kept, so that the row's key and filter can be read. */
  private static final int SMALL = 8 << 10;

  private final List<byte[]> full = new ArrayList<>();
  private byte[] piece = new byte[SMALL];
  private int used;
  private long length;
  private long kept;
  private boolean binary;
  private int digits;
  private int high;

  /**
   * Whether a value is kept, beside so many bytes of others in its row. The article may yet leave
   * those out.
   */
  public static boolean keeps(long length, long others) {
    return length <= SMALL
        || (length <= RowLimit.bytes() && length + others <= 2L * RowLimit.bytes());
  }

  void startRow() {
    kept = 0;
  }

  /** A binary value's text is a backslash, an x, and digits. */
  void startValue(boolean isBinary) {
    binary = isBinary;
    digits = -2;
    length = 0;
    used = 0;
  }

  void put(int next) {
    if (!binary) {
      store(next);
    } else if (++digits == 1) {
      high = HexFormat.fromHexDigit(next);
    } else if (digits == 2) {
      digits = 0;
      store(high << 4 | HexFormat.fromHexDigit(next));
    }
  }

  byte[] endValue() {
    if (!keeps(length, kept)) {
      full.clear();
      return Row.TOO_LARGE;
    }
    ByteBuffer value = ByteBuffer.allocate((int) length);
    full.forEach(value::put);
    full.clear();
    kept += length;
    return value.put(piece, 0, used).array();
  }

  private void store(int next) {
    if (used == piece.length) {
      if (keeps(length, kept)) {
        full.add(piece);
        piece = new byte[SMALL];
      }
      used = 0;
    }
    piece[used++] = (byte) next;
    length++;
  }
}
