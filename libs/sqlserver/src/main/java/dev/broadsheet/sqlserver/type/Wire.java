package dev.broadsheet.sqlserver.type;

import dev.broadsheet.model.table.TypeKind;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The types in which values are sent: those that the driver writes exactly. Times go as ISO text
 * and characters as Unicode, and the server converts them to the column's own type.
 */
public final class Wire {
  private static final int LONGEST_NVARCHAR = 4000;

  private Wire() {}

  public static SqlType of(SqlType type) {
    return switch (type.kind()) {
      case TEXT ->
          new SqlType("nvarchar", type.size() > LONGEST_NVARCHAR ? SqlType.MAX : type.size(), 0);
      case BINARY -> new SqlType("varbinary", type.size(), 0);
      case DECIMAL -> new SqlType("decimal", type.size(), type.scale());
      case DATE, TIME, TIMESTAMP, TIMESTAMP_WITH_OFFSET, UUID -> new SqlType("varchar", 40, 0);
      default -> type;
    };
  }

  /** The {@link Types} constant of a type that {@link #of} gave. */
  public static int jdbcType(SqlType wire) {
    return switch (wire.name()) {
      case "bit" -> Types.BIT;
      case "tinyint" -> Types.TINYINT;
      case "smallint" -> Types.SMALLINT;
      case "int" -> Types.INTEGER;
      case "bigint" -> Types.BIGINT;
      case "real" -> Types.REAL;
      case "float" -> Types.DOUBLE;
      case "decimal" -> Types.DECIMAL;
      case "varchar" -> Types.VARCHAR;
      case "varbinary" -> Types.VARBINARY;
      default -> Types.NVARCHAR;
    };
  }

  /**
   * Converts a sent value to a column's type, so that comparing the two can use an index. The
   * collation comes first, since it chooses the code page that the cast converts to.
   */
  public static String cast(String sent, SqlType type) {
    String target =
        switch (type.name()) {
          case "text" -> "varchar(max)";
          case "ntext" -> "nvarchar(max)";
          case "image" -> "varbinary(max)";
          default -> type.bare();
        };
    String collated = sent + type.collate();
    return target.equals(of(type).bare()) ? collated : "CAST(" + collated + " AS " + target + ")";
  }

  /** A statement's parameter, converted to a column's type. */
  public static String parameter(SqlType type) {
    return cast("CAST(? AS " + of(type).bare() + ")", type);
  }

  /** Expressions that are all equal only for identical values, whatever the type's own = says. */
  public static List<String> image(String value, SqlType type) {
    if (type.isVariant()) {
      return List.of(
          value,
          "SQL_VARIANT_PROPERTY(" + value + ", 'BaseType')",
          "CAST(" + value + " AS varbinary(8000))");
    }
    List<String> image = new ArrayList<>(type.isLarge() ? List.of() : List.of(value));
    if (type.kind() == TypeKind.TEXT || type.kind() == TypeKind.TIMESTAMP_WITH_OFFSET) {
      image.add("CAST(CAST(" + value + " AS nvarchar(max)) AS varbinary(max))");
    } else if (type.kind() == TypeKind.BINARY) {
      // Equality ignores trailing zero bytes.
      image.addAll(List.of("CAST(" + value + " AS varbinary(max))", "DATALENGTH(" + value + ")"));
    }
    return image;
  }
}
