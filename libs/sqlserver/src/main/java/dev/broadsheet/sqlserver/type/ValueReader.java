package dev.broadsheet.sqlserver.type;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.session.Sql;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Selects columns in a form that the driver passes on exactly, and makes a row's values of them.
 * The server turns code pages into Unicode, since the JDK's tables differ from its own, and no
 * value meets the JVM's time zone or calendar.
 */
public final class ValueReader {
  public static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);

  private static @Nullable String standIn;

  private final byte[] standInBytes = standIn().getBytes(StandardCharsets.UTF_16LE);

  private final List<String> names;
  private final SqlType[] types;
  private final TypeKind[] kinds;

  public ValueReader(List<Column> columns) {
    this.names = columns.stream().map(Column::name).toList();
    this.types =
        columns.stream().map(it -> SqlType.parse(it.type().declaration())).toArray(SqlType[]::new);
    this.kinds = columns.stream().map(it -> it.type().kind()).toArray(TypeKind[]::new);
  }

  /**
   * Comes in the place of a value that is too large. It is random, so no real value is the same,
   * and no constant, which a native build would fix.
   */
  private static synchronized String standIn() {
    if (standIn == null) {
      standIn = UUID.randomUUID().toString();
    }
    return standIn;
  }

  /** The select list, for the columns of a table with this alias. */
  public String select(String alias) {
    return IntStream.range(0, types.length)
        .mapToObj(i -> expression(types[i], alias + "." + Sql.name(names.get(i))))
        .collect(joining(", "));
  }

  /** How many result columns the select list has. */
  public int width() {
    return Arrays.stream(kinds)
        .mapToInt(kind -> kind == TypeKind.NATIVE ? Variants.WIDTH : 1)
        .sum();
  }

  /** Reads what {@link #select} listed, from a place in the result's current row. */
  public byte[] @Nullable [] read(ResultSet row, int first) throws SQLException {
    byte[][] values = new byte[types.length][];
    for (int i = 0, at = first; i < values.length; i++) {
      values[i] = value(row, at, i);
      at += kinds[i] == TypeKind.NATIVE ? Variants.WIDTH : 1;
    }
    return values;
  }

  /**
   * The server keeps back a value that is certainly too large, since the driver would hold it
   * twice.
   */
  private String expression(SqlType type, String column) {
    String value = cast(type, column);
    boolean text = type.kind() == TypeKind.TEXT;
    if (!(text || type.kind() == TypeKind.BINARY) || !Wire.of(type).isLarge()) {
      return value;
    }
    // Counting characters may take a conversion, which short values are spared.
    String tooLarge =
        text
            ? "DATALENGTH("
                + column
                + ") > "
                + RowLimit.bytes() / 8
                + " AND LEN("
                + value
                + ") > "
                + RowLimit.bytes()
            : "DATALENGTH(" + value + ") > " + RowLimit.bytes();
    String instead =
        text
            ? "CAST(N'" + standIn() + "' AS nvarchar(max))"
            : "CAST(0x" + HexFormat.of().formatHex(standInBytes) + " AS varbinary(max))";
    return "CASE WHEN " + tooLarge + " THEN " + instead + " ELSE " + value + " END";
  }

  private static String cast(SqlType type, String column) {
    return switch (type.kind()) {
      // A change table keeps a column's former type until the capture job has met the ALTER.
      case TEXT ->
          "CAST(" + column + " AS nvarchar(" + (Wire.of(type).isLarge() ? "max" : "4000") + "))";
      case BINARY ->
          type.isClr() || type.isLegacy() ? "CAST(" + column + " AS varbinary(max))" : column;
      case TIMESTAMP_WITH_OFFSET -> "CAST(" + column + " AS varchar(40))";
      case NATIVE -> Variants.select(column);
      default -> column;
    };
  }

  private byte @Nullable [] value(ResultSet row, int at, int column) throws SQLException {
    return switch (kinds[column]) {
      case BINARY -> {
        byte[] bytes = row.getBytes(at);
        yield Arrays.equals(bytes, standInBytes) ? Row.TOO_LARGE : bytes;
      }
      case TEXT -> {
        // The session's TEXTSIZE has cut a longer value, to one that is still too large.
        byte[] units = row.getBytes(at);
        yield units == null
            ? null
            : Arrays.equals(units, standInBytes)
                ? Row.TOO_LARGE
                : Utf16.toUtf8(units, RowLimit.bytes());
      }
      case NATIVE -> Variants.read(row, at);
      case BOOLEAN -> text(row.getObject(at, Boolean.class), it -> it ? "t" : "f");
      case INTEGER, FLOAT -> text(row.getObject(at), Object::toString);
      case DECIMAL -> text(row.getBigDecimal(at), BigDecimal::toPlainString);
      case DATE -> text(row.getObject(at, LocalDate.class), LocalDate::toString);
      case TIME ->
          text(row.getObject(at, LocalTime.class), DateTimeFormatter.ISO_LOCAL_TIME::format);
      case TIMESTAMP -> text(row.getObject(at, LocalDateTime.class), TIMESTAMP::format);
      case TIMESTAMP_WITH_OFFSET ->
          text(row.getString(at), it -> it.replace(" +", "+").replace(" -", "-"));
      case UUID -> text(row.getString(at), it -> it.toLowerCase(Locale.ROOT));
    };
  }

  private static <T> byte @Nullable [] text(@Nullable T value, Function<T, String> format) {
    return value == null ? null : format.apply(value).getBytes(US_ASCII);
  }
}
