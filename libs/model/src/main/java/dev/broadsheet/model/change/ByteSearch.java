package dev.broadsheet.model.change;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Finds the rare bytes of a text that need attention. Every value of a copy is searched for them,
 * so this looks at eight at a time.
 */
public final class ByteSearch {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long EACH = 0x0101010101010101L;
  private static final long TOP_BITS = 0x8080808080808080L;

  private ByteSearch() {}

  /** The index of the first byte that is not ASCII, or else the array's length. */
  public static int nonAscii(byte[] bytes, int from) {
    int at = from;
    while (at + Long.BYTES <= bytes.length && ((long) WORDS.get(bytes, at) & TOP_BITS) == 0) {
      at += Long.BYTES;
    }
    while (at < bytes.length && bytes[at] >= 0) {
      at++;
    }
    return at;
  }

  /** The index of the first backslash or ASCII control character, or else the array's length. */
  public static int controlOrBackslash(byte[] bytes, int from) {
    int at = from;
    for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
      long word = (long) WORDS.get(bytes, at);
      long zeroIfBackslash = word ^ ('\\' * EACH);
      // A subtraction sets the top bit of a byte that is too small. Its borrow may also set
      // those of later bytes, but never of earlier ones.
      long found =
          (((word - ' ' * EACH) & ~word) | ((zeroIfBackslash - EACH) & ~zeroIfBackslash))
              & TOP_BITS;
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    while (at < bytes.length && bytes[at] != '\\' && (bytes[at] & 0xFF) >= ' ') {
      at++;
    }
    return at;
  }
}
