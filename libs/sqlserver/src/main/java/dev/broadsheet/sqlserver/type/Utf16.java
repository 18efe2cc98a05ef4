package dev.broadsheet.sqlserver.type;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;

/**
 * Converts between SQL Server's UTF-16 and a row's UTF-8. The JDK's codecs replace half of a
 * surrogate pair, which an nvarchar can hold; here it is encoded as if it were a character.
 */
public final class Utf16 {
  private Utf16() {}

  /** Takes little-endian code units. */
  public static byte[] toUtf8(byte[] units) {
    return toUtf8(units, Integer.MAX_VALUE);
  }

  /** The same, or {@link Row#TOO_LARGE} if that would have more than so many bytes. */
  static byte[] toUtf8(byte[] units, int most) {
    CharBuffer text = ByteBuffer.wrap(units).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer();
    int length = 0;
    for (int at = 0; at < text.length(); ) {
      int point = Character.codePointAt(text, at);
      at += Character.charCount(point);
      length += width(point);
    }
    if (length > most) {
      return Row.TOO_LARGE;
    }
    byte[] out = new byte[length];
    for (int at = 0, to = 0; to < length; ) {
      int point = Character.codePointAt(text, at);
      at += Character.charCount(point);
      int more = width(point) - 1;
      out[to++] = (byte) (more == 0 ? point : (0xFF80 >> more) | (point >> (6 * more)));
      while (more-- > 0) {
        out[to++] = (byte) (0x80 | ((point >> (6 * more)) & 0x3F));
      }
    }
    return out;
  }

  static String fromUtf8(byte[] bytes) {
    return RowText.exact(bytes);
  }

  private static int width(int point) {
    return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  }
}
