package dev.broadsheet.sqlserver.log.row;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Map.entry;

import dev.broadsheet.model.binary.ByteWriter;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.log.record.Undecodable;
import dev.broadsheet.sqlserver.type.SqlType;
import dev.broadsheet.sqlserver.type.Variants;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a stored sql_variant into the text that {@link Variants} reads from a query. It has its
 * base type's id, a version, the type's sizes, and the value.
 */
public final class StoredVariant {
  private static final Map<Integer, String> TYPES =
      Map.ofEntries(
          entry(36, "uniqueidentifier"),
          entry(40, "date"),
          entry(41, "time"),
          entry(42, "datetime2"),
          entry(43, "datetimeoffset"),
          entry(48, "tinyint"),
          entry(52, "smallint"),
          entry(56, "int"),
          entry(58, "smalldatetime"),
          entry(59, "real"),
          entry(60, "money"),
          entry(61, "datetime"),
          entry(62, "float"),
          entry(104, "bit"),
          entry(106, "decimal"),
          entry(108, "numeric"),
          entry(122, "smallmoney"),
          entry(127, "bigint"),
          entry(165, "varbinary"),
          entry(167, "varchar"),
          entry(173, "binary"),
          entry(175, "char"),
          entry(231, "nvarchar"),
          entry(239, "nchar"));

  private static final Pattern CLOCK = Pattern.compile("(\\d\\d:\\d\\d:\\d\\d)\\.?(\\d*)");

  private StoredVariant() {}

  /** What a collation's id stands for. The name is null where there is no server to ask. */
  public record Collation(@Nullable String name, int codePage) {}

  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  static byte[] decode(ByteBuffer in, IntFunction<Collation> collations) {
    int id = in.get() & 0xFF;
    String name = TYPES.get(id);
    if (name == null || in.get() != 1) {
      throw new Undecodable("a sql_variant has the base type " + id + ", or an unknown version");
    }
    TypeKind kind = new SqlType(name, 0, 0).kind();
    boolean decimal = name.equals("decimal") || name.equals("numeric");
    int precision = decimal ? in.get() & 0xFF : 0;
    int scale = decimal || (id >= 41 && id <= 43) ? in.get() & 0xFF : 0;
    int length = kind == TypeKind.TEXT || kind == TypeKind.BINARY ? in.getChar() : 0;
    Collation collation =
        kind == TypeKind.TEXT ? collations.apply(in.getInt()) : new Collation(null, 0);
    if (scale > (decimal ? 38 : 7)) {
      throw new Undecodable("a sql_variant has the scale " + scale);
    }
    SqlType type = SqlType.of(name, length, precision, scale, collation.name());
    byte[] value =
        new StoredValues(type, collation.codePage(), collations)
            .decode(in.array(), in.position(), in.limit());
    return new ByteWriter()
        .put((type.declaration() + ":").getBytes(US_ASCII))
        .put(kind == TypeKind.TEXT ? value : content(type, value).getBytes(US_ASCII))
        .toArray();
  }

  /** As the server casts each to text. */
  private static String content(SqlType type, byte[] value) {
    String text = new String(value, US_ASCII);
    int digits = type.name().endsWith("datetime") ? 3 : 7;
    return switch (type.kind()) {
      case BINARY -> HexFormat.of().formatHex(value);
      case BOOLEAN -> text.equals("t") ? "1" : "0";
      case FLOAT ->
          Double.toString(
              type.name().equals("real") ? Float.parseFloat(text) : Double.parseDouble(text));
      case UUID -> text.toUpperCase(Locale.ROOT);
      case TIME, TIMESTAMP, TIMESTAMP_WITH_OFFSET ->
          CLOCK
              .matcher(text)
              .replaceFirst(
                  it ->
                      it.group(1)
                          + "."
                          + (it.group(2) + "0000000").substring(0, digits)
                          + (type.kind() == TypeKind.TIMESTAMP_WITH_OFFSET ? " " : ""));
      default -> text;
    };
  }
}
