package dev.broadsheet.postgres.value;

import dev.broadsheet.model.change.ByteSearch;
import dev.broadsheet.model.table.Column;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;

/** Parses the lines that {@code COPY TO} writes in its text format. */
final class CopyReader {
  private final boolean[] binary;
  private final RowBuffer buffer = new RowBuffer();

  CopyReader(List<Column> columns) {
    this.binary = TextValues.binaryColumns(columns);
  }

  /** The values of the line that has just been moved to. */
  byte[][] read(CopyLines lines) {
    byte[] line = lines.whole();
    return line == null ? readLong(lines) : parse(line);
  }

  private byte[][] readLong(CopyLines lines) {
    byte[][] values = new byte[binary.length][];
    buffer.startRow();
    for (int column = 0; column < values.length; column++) {
      IntSupplier field = lines.field();
      if (field != null) {
        buffer.startValue(binary[column]);
        for (int next = field.getAsInt(); next != CopyLines.END; next = field.getAsInt()) {
          buffer.put(next);
        }
        values[column] = buffer.endValue();
      }
    }
    return values;
  }

  /** Takes one line with its line feed, and may overwrite it. */
  private byte[][] parse(byte[] line) {
    byte[][] values = new byte[binary.length][];
    int from = 0;
    for (int column = 0; column < values.length; column++) {
      int to = ByteSearch.controlOrBackslash(line, from);
      boolean escaped = false;
      for (;
          line[to] != '\t' && line[to] != '\n';
          to = ByteSearch.controlOrBackslash(line, to + 1)) {
        escaped |= line[to] == '\\';
      }
      if (!escaped) {
        values[column] = Arrays.copyOfRange(line, from, to);
      } else if (line[from] != '\\' || line[from + 1] != 'N') {
        // A bytea is an escaped backslash, an x, and digits.
        values[column] =
            binary[column] ? TextValues.unhex(line, from + 3, to) : unescape(line, from, to);
      }
      from = to + 1;
    }
    return values;
  }

  private static byte[] unescape(byte[] line, int from, int to) {
    int end = from;
    for (int at = from; at < to; at++) {
      line[end++] = line[at] == '\\' ? unescape(line[++at]) : line[at];
    }
    return Arrays.copyOfRange(line, from, end);
  }

  /** What a backslash and a letter stand for. */
  static byte unescape(byte letter) {
    return switch (letter) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'v' -> 0x0B;
      default -> letter;
    };
  }
}
