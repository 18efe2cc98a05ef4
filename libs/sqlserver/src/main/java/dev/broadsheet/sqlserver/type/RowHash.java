package dev.broadsheet.sqlserver.type;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.UUID;

/**
 * Writes an expression that hashes some values exactly, whatever their collations take for equal.
 */
public final class RowHash {
  private RowHash() {}

  /** A value in a statement, and its type. */
  public record Value(String sql, SqlType type) {}

  /** A bigint. */
  public static String of(List<Value> values) {
    return hash(
        values.stream()
            .map(it -> "COALESCE(" + text(it) + ", '-')")
            .collect(
                joining(" + ',' + ", "CAST(CAST('' AS varchar(max)) + ", " AS varbinary(max))")));
  }

  /** Short text without a comma, which is NULL only for NULL. */
  private static String text(Value value) {
    String sql = value.sql();
    return switch (value.type().kind()) {
      case BOOLEAN, INTEGER, UUID -> cast(sql);
      case DECIMAL -> cast("CAST(" + sql + " AS " + Wire.of(value.type()).bare() + ")");
      case DATE, TIME, TIMESTAMP, TIMESTAMP_WITH_OFFSET -> "CONVERT(varchar(50), " + sql + ", 121)";
      case TEXT -> cast(hash("CAST(CAST(" + sql + " AS nvarchar(max)) AS varbinary(max))"));
      case BINARY -> cast(hash("CAST(" + sql + " AS varbinary(max))"));
      case FLOAT -> cast(hash("CAST(" + sql + " AS varbinary(8))"));
      case NATIVE -> cast(hash("CAST(" + sql + " AS varbinary(8000))"));
    };
  }

  private static String cast(String sql) {
    return "CAST(" + sql + " AS varchar(50))";
  }

  private static String hash(String bytes) {
    return "CAST(SUBSTRING(HASHBYTES('SHA2_256', " + bytes + "), 1, 8) AS bigint)";
  }
}
