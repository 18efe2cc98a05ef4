package dev.broadsheet.sqlserver.subscriber;

import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.type.SqlType;
import java.util.UUID;

/** The SQL Server type for each of another engine's, as docs/reference/types.md has them. */
final class ForeignTypes {
  /** What fits in the 900 bytes of a clustered index's key. */
  private static final int LONGEST_KEY = 900;

  private ForeignTypes() {}

  /**
   * Whether a column is of the right family, as each is that another engine's type was made for.
   * Its size is checked against each value.
   */
  static boolean accepts(SqlType column, ColumnType source) {
    return switch (source.kind()) {
      case FLOAT -> column.name().equals(type(source, false).name());
      case TIMESTAMP ->
          column.kind() == source.kind()
              && (column.name().equals("datetime2") || source.scale() <= column.scale());
      case TEXT ->
          column.isPadded()
              ? source.precision() == column.size()
              : column.kind() == TypeKind.TEXT || column.isVariant();
      case NATIVE -> column.kind() == TypeKind.TEXT;
      default -> column.kind() == source.kind();
    };
  }

  static SqlType type(ColumnType type, boolean key) {
    int precision = type.precision();
    return switch (type.kind()) {
      case BOOLEAN -> new SqlType("bit", 0, 0);
      case INTEGER ->
          new SqlType(precision <= 16 ? "smallint" : precision <= 32 ? "int" : "bigint", 0, 0);
      case DECIMAL -> decimal(precision, type.scale());
      case FLOAT -> new SqlType(precision <= 32 ? "real" : "float", 0, 0);
      // A character outside the basic plane takes two of nvarchar's.
      case TEXT, NATIVE -> text(2L * precision, key);
      case BINARY -> new SqlType("varbinary", key ? LONGEST_KEY : SqlType.MAX, 0);
      case DATE -> new SqlType("date", 0, 0);
      case TIME -> new SqlType("time", 0, type.scale());
      case TIMESTAMP -> new SqlType("datetime2", 0, type.scale());
      case TIMESTAMP_WITH_OFFSET -> new SqlType("datetimeoffset", 0, type.scale());
      case UUID -> new SqlType("uniqueidentifier", 0, 0);
    };
  }

  private static SqlType text(long length, boolean key) {
    long size = key ? Math.min(length, LONGEST_KEY / 2) : length;
    return new SqlType("nvarchar", size > 4000 ? SqlType.MAX : (int) size, 0);
  }

  private static SqlType decimal(int precision, int scale) {
    if (precision == ColumnType.UNBOUNDED) {
      return new SqlType("decimal", 38, 10);
    }
    int fraction = Math.max(0, Math.min(38, scale));
    return new SqlType(
        "decimal", Math.min(38, Math.max(0, precision - scale) + fraction), fraction);
  }
}
