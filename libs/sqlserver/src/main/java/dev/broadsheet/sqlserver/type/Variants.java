package dev.broadsheet.sqlserver.type;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.broadsheet.model.binary.ByteWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A sql_variant as text: its base type's declaration, a colon, and its value, in hexadecimal if it
 * is binary. The driver's own support loses the base type, and lacks some.
 */
public final class Variants {
  /** How many result columns one takes. */
  static final int WIDTH = 4;

  private static final String SELECT =
      """
      CONCAT(@type, ',', CAST(SQL_VARIANT_PROPERTY(@v, 'MaxLength') AS int),
        ',', CAST(SQL_VARIANT_PROPERTY(@v, 'Precision') AS int), ',', CAST(SQL_VARIANT_PROPERTY(@v, 'Scale') AS int),
        ',', CAST(SQL_VARIANT_PROPERTY(@v, 'Collation') AS nvarchar(128))),
      CASE WHEN @type IN ('binary', 'varbinary') THEN CAST(@v AS varbinary(8000)) END,
      CASE WHEN @type IN ('real', 'float') THEN CAST(@v AS float) END,
      CAST(CASE WHEN @type IN ('binary', 'varbinary', 'real', 'float') THEN NULL
        WHEN @type IN ('money', 'smallmoney') THEN CAST(CAST(@v AS decimal(19, 4)) AS nvarchar(max))
        WHEN @type IN ('smalldatetime', 'datetime') THEN CAST(CAST(CAST(@v AS datetime) AS datetime2(3)) AS nvarchar(max))
        WHEN @type = 'date' THEN CAST(CAST(@v AS date) AS nvarchar(max))
        WHEN @type = 'time' THEN CAST(CAST(@v AS time) AS nvarchar(max))
        WHEN @type = 'datetime2' THEN CAST(CAST(@v AS datetime2) AS nvarchar(max))
        WHEN @type = 'datetimeoffset' THEN CAST(CAST(@v AS datetimeoffset) AS nvarchar(max))
        ELSE CAST(@v AS nvarchar(max)) END AS nvarchar(max))""";

  private Variants() {}

  /** A value of its base type. */
  public record Value(SqlType type, Object content) {
    /** Converts a placeholder that is bound to the content. */
    public String sql() {
      String typed = content instanceof String ? "CAST(? AS nvarchar(max))" + type.collate() : "?";
      return "CAST(CAST(" + typed + " AS " + type.bare() + ") AS sql_variant)";
    }
  }

  static String select(String column) {
    return SELECT
        .replace("@type", "CAST(SQL_VARIANT_PROPERTY(@v, 'BaseType') AS nvarchar(128))")
        .replace("@v", column);
  }

  static byte @Nullable [] read(ResultSet row, int at) throws SQLException {
    String[] about = row.getString(at).split(",", -1);
    if (about[0].isEmpty()) {
      return null;
    }
    SqlType type =
        SqlType.of(
            about[0],
            number(about[1]),
            number(about[2]),
            number(about[3]),
            about[4].isEmpty() ? null : about[4]);
    byte[] content =
        switch (type.kind()) {
          case BINARY -> HexFormat.of().formatHex(row.getBytes(at + 1)).getBytes(US_ASCII);
          case FLOAT -> Double.toString(row.getDouble(at + 2)).getBytes(US_ASCII);
          default -> Utf16.toUtf8(row.getBytes(at + 3));
        };
    return new ByteWriter()
        .put((type.declaration() + ":").getBytes(US_ASCII))
        .put(content)
        .toArray();
  }

  static Value parse(byte[] value) {
    String text = Utf16.fromUtf8(value);
    int colon = text.indexOf(':');
    SqlType type = SqlType.parse(text.substring(0, colon));
    String content = text.substring(colon + 1);
    return new Value(
        type,
        switch (type.kind()) {
          case BINARY -> HexFormat.of().parseHex(content);
          case FLOAT -> Double.valueOf(content);
          case TIMESTAMP -> content.replace(' ', 'T');
          default -> content;
        });
  }

  private static int number(String text) {
    return text.isEmpty() ? 0 : Integer.parseInt(text);
  }
}
