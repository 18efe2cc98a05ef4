package dev.broadsheet.postgres.value;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TypeKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;

/** Converts between PostgreSQL's text output and a {@code Row}'s values. Only bytea differs. */
public final class TextValues {
  private TextValues() {}

  public static boolean[] binaryColumns(List<Column> columns) {
    boolean[] binary = new boolean[columns.size()];
    for (int i = 0; i < binary.length; i++) {
      binary[i] = columns.get(i).type().kind() == TypeKind.BINARY;
    }
    return binary;
  }

  /** The bytes that a stretch of hexadecimal digits stands for. */
  public static byte[] unhex(byte[] digits, int from, int to) {
    byte[] bytes = new byte[(to - from) / 2];
    for (int i = 0; i < bytes.length; i++) {
      int high = HexFormat.fromHexDigit(digits[from + 2 * i]);
      bytes[i] = (byte) (high << 4 | HexFormat.fromHexDigit(digits[from + 2 * i + 1]));
    }
    return bytes;
  }

  /**
   * Selects a value for {@link #row}. Once a statement is prepared, the driver would fetch many
   * types in binary, and write them in its own way.
   */
  public static String select(String value, Column column) {
    return column.type().kind() == TypeKind.BINARY
        ? value
        : "CASE num_nulls(" + value + ") WHEN 0 THEN concat(" + value + ") END";
  }

  /** A result's current row. Takes which of its columns are binary. */
  public static Row row(ResultSet found, boolean[] binary) throws SQLException {
    byte[][] values = new byte[binary.length][];
    for (int i = 0; i < values.length; i++) {
      // For text, the driver gives the bytes that the server sent.
      values[i] = found.getBytes(i + 1);
    }
    return new Row(values);
  }
}
