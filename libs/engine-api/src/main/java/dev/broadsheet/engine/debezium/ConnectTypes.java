package dev.broadsheet.engine.debezium;

import dev.broadsheet.model.table.ColumnType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** The types that Debezium gives the model's kinds of column, whatever the engine. */
public final class ConnectTypes {
  public static final ConnectType STRING = ConnectType.of("string", it -> it);
  public static final ConnectType INT32 = ConnectType.of("int32", Long::valueOf);
  public static final ConnectType INT64 = ConnectType.of("int64", Long::valueOf);
  public static final ConnectType DOUBLE = ConnectType.of("double", Double::valueOf);
  public static final ConnectType BYTES =
      ConnectType.of("bytes", it -> HexFormat.of().parseHex(it));

  private static final int MILLIS = 3;
  private static final int MICROS = 6;
  private static final int NANOS = 9;

  /** The type that counts nanoseconds, and so has only the years 1678 to 2261. */
  public static final String NANO_TIMESTAMP = "io.debezium.time.NanoTimestamp";

  private static final DateTimeFormatter TEXT =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR, 4, 9, SignStyle.NOT_NEGATIVE)
          .appendPattern("-MM-dd[ HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, NANOS, true)
          .appendPattern("]")
          .optionalStart()
          .appendOffset("+HH:mm:ss", "+00")
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT);

  private ConnectTypes() {}

  /** What has no kind of its own is its text. Takes {@link Connector.TypeSettings#isoTimes}. */
  public static ConnectType of(ColumnType type, boolean isoTimes) {
    if (!isoTimes) {
      return of(type);
    }
    return switch (type.kind()) {
      case DATE ->
          STRING
              .named("io.debezium.time.IsoDate")
              .reading(it -> moment(it).format(DateTimeFormatter.ISO_OFFSET_DATE));
      case TIME ->
          STRING
              .named("io.debezium.time.IsoTime")
              .reading(it -> LocalTime.parse(it).format(DateTimeFormatter.ISO_LOCAL_TIME) + "Z");
      case TIMESTAMP ->
          STRING
              .named("io.debezium.time.IsoTimestamp")
              .reading(it -> moment(it).format(DateTimeFormatter.ISO_OFFSET_DATE_TIME));
      default -> of(type);
    };
  }

  private static ConnectType of(ColumnType type) {
    int digits = type.scale() <= MILLIS ? MILLIS : type.scale() <= MICROS ? MICROS : NANOS;
    String unit = digits == MILLIS ? "" : digits == MICROS ? "Micro" : "Nano";
    return switch (type.kind()) {
      case BOOLEAN -> ConnectType.of("boolean", "t"::equals);
      case INTEGER ->
          ConnectType.of(
              type.precision() <= Short.SIZE ? "int16" : "int" + type.precision(), Long::valueOf);
      case FLOAT ->
          type.precision() <= Float.SIZE ? ConnectType.of("float", Float::valueOf) : DOUBLE;
      case DECIMAL ->
          type.precision() == ColumnType.UNBOUNDED
              ? variableDecimal()
              : decimal(type.scale()).with("connect.decimal.precision", type.precision());
      case BINARY -> BYTES;
      case DATE ->
          INT32.named("io.debezium.time.Date").reading(it -> moment(it).toLocalDate().toEpochDay());
      case TIME ->
          (digits == MILLIS ? INT32 : INT64)
              .named("io.debezium.time." + unit + "Time")
              .reading(it -> units(secondsOf(it), digits));
      case TIMESTAMP ->
          INT64
              .named("io.debezium.time." + unit + "Timestamp")
              .reading(it -> units(epochSeconds(it), digits));
      case TIMESTAMP_WITH_OFFSET ->
          STRING
              .named("io.debezium.time.ZonedTimestamp")
              .reading(it -> iso(moment(it), type.scale()));
      case TEXT, UUID, NATIVE -> STRING;
    };
  }

  public static ConnectType decimal(int scale) {
    return BYTES
        .named("org.apache.kafka.connect.data.Decimal")
        .with("scale", scale)
        .reading(
            it ->
                new BigDecimal(it)
                    .setScale(scale, RoundingMode.UNNECESSARY)
                    .unscaledValue()
                    .toByteArray());
  }

  /** Takes hours, minutes and seconds with colons between them, and perhaps a sign. */
  public static BigDecimal secondsOf(String time) {
    BigDecimal seconds = BigDecimal.ZERO;
    for (String part : time.replaceFirst("^[-+]", "").split(":", -1)) {
      seconds = seconds.multiply(BigDecimal.valueOf(60)).add(new BigDecimal(part));
    }
    return time.startsWith("-") ? seconds.negate() : seconds;
  }

  /** Takes how many digits after the second's point a unit has. */
  public static long units(BigDecimal seconds, int digits) {
    return seconds.movePointRight(digits).longValueExact();
  }

  private static ConnectType variableDecimal() {
    return ConnectType.struct(
            "io.debezium.data.VariableScaleDecimal",
            List.of(
                new ConnectType.Field("scale", INT32, false),
                new ConnectType.Field("value", BYTES, false)),
            text -> {
              BigDecimal number = new BigDecimal(text);
              return new TreeMap<>(
                  Map.<String, Object>of(
                      "scale", number.scale(), "value", number.unscaledValue().toByteArray()));
            })
        .having("version", 1)
        .having("doc", "Variable scaled decimal");
  }

  /** The year before 1 is 1 BC to a database, and 0 to ISO 8601. */
  private static OffsetDateTime moment(String text) {
    int end = text.indexOf('-');
    if (!text.endsWith(" BC")) {
      return OffsetDateTime.parse(text, TEXT);
    }
    // Both years have the same leap days, since the calendar repeats every 400 years.
    int year = 1 - Integer.parseInt(text.substring(0, end));
    return OffsetDateTime.parse(
            (2000 + Math.floorMod(year, 400)) + text.substring(end, text.length() - 3), TEXT)
        .withYear(year);
  }

  private static BigDecimal epochSeconds(String text) {
    OffsetDateTime at = moment(text);
    return BigDecimal.valueOf(at.toEpochSecond()).add(BigDecimal.valueOf(at.getNano(), NANOS));
  }

  private static String iso(OffsetDateTime at, int digits) {
    DateTimeFormatterBuilder form =
        new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("'T'HH:mm:ss");
    return at.format(
        (digits == 0 ? form : form.appendFraction(ChronoField.NANO_OF_SECOND, digits, digits, true))
            .appendOffsetId()
            .toFormatter(Locale.ROOT));
  }
}
