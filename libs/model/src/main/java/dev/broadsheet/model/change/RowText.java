package dev.broadsheet.model.change;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TypeKind;
import java.util.Arrays;
import java.util.HexFormat;

/** Rows and values as text. */
public final class RowText {
  /** Completes a sentence that starts with a value. */
  public static final String NOT_UTF8 = "has bytes that are not UTF-8";

  private static final int LONGEST_VALUE = 60;
  private static final int MOST_COLUMNS = 8;

  private RowText() {}

  /** The columns that find a row, such as {@code (Id = 5)}. */
  public static String key(Table table, Row row) {
    return Arrays.stream(table.identity())
        .limit(MOST_COLUMNS)
        .mapToObj(i -> table.columns().get(i).name() + " = " + value(table, row, i))
        .collect(joining(", ", "(", ")"));
  }

  /**
   * The fault for a value that the subscriber's column would change or refuse.
   *
   * @param why completes a sentence that starts with the value
   */
  public static Fault uncarriable(Table table, Row row, int column, String why) {
    return uncarriable(
        table,
        row,
        column,
        why,
        "Give the subscriber's column a type that holds it; docs/reference/types.md has the rules. If none does, change the value on the publisher and run "
            + Remedies.reinitialize(table.name().toString())
            + ".");
  }

  /** The same for text of a database that does not check its encoding. */
  public static Fault notUtf8(Table table, Row row, int column) {
    return uncarriable(
        table,
        row,
        column,
        NOT_UTF8,
        "Only a PostgreSQL database with the encoding SQL_ASCII can hold it. Otherwise correct the value on the publisher and run "
            + Remedies.repair(table.name().toString())
            + ".");
  }

  /** The same with a remedy of its own. */
  public static Fault uncarriable(Table table, Row row, int column, String why, String remedy) {
    String where = "column " + table.columns().get(column).name() + " of " + table.name();
    return Reason.ValueNotCarried.fault(
            "The value "
                + value(table, row, column)
                + " in "
                + where
                + " "
                + key(table, row)
                + " "
                + why
                + ".",
            "A value in " + where + " " + why + ".",
            remedy)
        .as(Fault.Severity.ROW);
  }

  private static String value(Table table, Row row, int column) {
    return value(table, row, column, LONGEST_VALUE);
  }

  /** A value as text. One of more than so many bytes is cut, and ends in three dots. */
  public static String value(Table table, Row row, int column, int longest) {
    byte[] value = row.get(column);
    if (value == null) {
      return "NULL";
    }
    if (Row.isUnread(value)) {
      return "...";
    }
    int length = Math.min(value.length, longest);
    String text =
        table.columns().get(column).type().kind() == TypeKind.BINARY
            ? "0x" + HexFormat.of().formatHex(value, 0, length)
            : new String(value, 0, length, UTF_8);
    return length < value.length ? text + "..." : text;
  }

  /** Whether bytes are well-formed UTF-8, which has no halves of surrogate pairs. */
  public static boolean isUtf8(byte[] bytes) {
    return isWellFormed(bytes, 0x9F);
  }

  /** The same, but with those halves, so that {@link #exact} changes nothing. */
  public static boolean isText(byte[] bytes) {
    return isWellFormed(bytes, 0xBF);
  }

  private static boolean isWellFormed(byte[] bytes, int highestAfterEd) {
    for (int at = ByteSearch.nonAscii(bytes, 0);
        at < bytes.length;
        at = ByteSearch.nonAscii(bytes, at)) {
      int first = bytes[at++] & 0xFF;
      int more = first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3;
      if (first < 0xC2 || first > 0xF4 || at + more > bytes.length) {
        return false;
      }
      int lowest = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
      int highest = first == 0xED ? highestAfterEd : first == 0xF4 ? 0x8F : 0xBF;
      if ((bytes[at] & 0xFF) < lowest || (bytes[at] & 0xFF) > highest) {
        return false;
      }
      while (more-- > 0) {
        if ((bytes[at++] & 0xC0) != 0x80) {
          return false;
        }
      }
    }
    return true;
  }

  /** A text value, with any half of a surrogate pair that it has. */
  public static String exact(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (text.indexOf(0xFFFD) < 0) {
      return text;
    }
    StringBuilder exact = new StringBuilder(text.length());
    int from = 0;
    for (int at = 0; at + 2 < bytes.length; at++) {
      if (bytes[at] == (byte) 0xED) {
        exact.append(new String(bytes, from, at - from, UTF_8));
        exact.append((char) (0xD000 | ((bytes[at + 1] & 0x3F) << 6) | (bytes[at + 2] & 0x3F)));
        from = at + 3;
      }
    }
    return exact.append(new String(bytes, from, bytes.length - from, UTF_8)).toString();
  }

  /** Text without the spaces at its end. */
  public static String unpadded(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }
}
