package dev.broadsheet.postgres.debezium;

import static dev.broadsheet.engine.debezium.ConnectTypes.BYTES;
import static dev.broadsheet.engine.debezium.ConnectTypes.DOUBLE;
import static dev.broadsheet.engine.debezium.ConnectTypes.INT32;
import static dev.broadsheet.engine.debezium.ConnectTypes.INT64;
import static dev.broadsheet.engine.debezium.ConnectTypes.STRING;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.engine.debezium.ConnectType;
import dev.broadsheet.engine.debezium.ConnectTypes;
import dev.broadsheet.engine.debezium.Connector;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.TypeDefinitions;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/** Goes by a column's declaration, which also has an array's element and a domain's name. */
public final class PostgresConnector implements Connector {
  private static final Pattern SIZE = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");
  private static final Pattern INTERVAL_PART =
      Pattern.compile("([-+]?\\d+) (year|mon|day)s?|(\\S+:\\S+)");
  private static final String ENUM = "ENUM ";
  private static final int MICROS = 6;
  private static final long DAY_SECONDS = 86_400;

  /** A month of an interval, as Debezium counts it: a twelfth of 365.25 days. */
  private static final long MONTH_SECONDS = 2_629_800;

  /** The well-known binary form of a point starts so: little-endian, and of type 1. */
  private static final byte[] POINT = {1, 1, 0, 0, 0};

  @Override
  public ConnectType type(ColumnType column, TypeSettings settings) {
    return of(column.declaration(), settings);
  }

  /** A domain's is the declaration that it rests on, and an enum's its labels. */
  @Override
  public Map<String, String> userTypes(TableDefinition table) {
    Map<String, String> types = new HashMap<>();
    for (Element type : table.all(Element.Kind.TYPE)) {
      String name = type.qualifiedName().toString();
      if (type.body().startsWith(TypeDefinitions.DOMAIN_OF)) {
        types.put(
            name,
            type.body()
                .substring(TypeDefinitions.DOMAIN_OF.length())
                .replaceFirst(" COLLATE .*", ""));
      } else if (type.body().equals(TypeDefinitions.ENUM)) {
        types.put(
            name,
            table.all(Element.Kind.LABEL).stream()
                .filter(it -> it.owner().equals(type.id()))
                .map(Element::name)
                .collect(joining(",", ENUM, "")));
      }
    }
    return types;
  }

  @Override
  public String forWholeRows() {
    return "Give the table REPLICA IDENTITY FULL, unless its Publication's notices say what is in the way.";
  }

  @Override
  public boolean namesDatabase() {
    return false;
  }

  @Override
  public Map<String, ConnectType> positionFields() {
    Map<String, ConnectType> fields = new LinkedHashMap<>();
    Stream.of("txId", "lsn", "xmin").forEach(it -> fields.put(it, INT64));
    fields.put("origin", STRING);
    fields.put("origin_lsn", INT64);
    return fields;
  }

  /** The methods without a log count instead. */
  @Override
  public Map<String, Object> position(Position position) {
    String text = position.text();
    return Map.of(
        "lsn",
        text.contains("/")
            ? HexFormat.fromHexDigitsToLong(text.replace("/", ""))
            : position.number());
  }

  private static ConnectType of(String declaration, TypeSettings settings) {
    if (declaration.endsWith("[]")) {
      ConnectType items = of(declaration.substring(0, declaration.length() - 2), settings);
      return ConnectType.array(
          items,
          it ->
              ArrayText.elements(it).stream()
                  .map(one -> one == null ? null : items.value().apply(one))
                  .toList());
    }
    Optional<TableName> own = TableName.parse(declaration);
    String defined = own.map(it -> settings.userTypes().get(it.toString())).orElse(null);
    if (defined != null) {
      return defined.startsWith(ENUM)
          ? STRING.named("io.debezium.data.Enum").with("allowed", defined.substring(ENUM.length()))
          : of(defined, settings);
    }
    return own.map(it -> ofExtension(it.name()))
        .orElseGet(() -> builtIn(declaration, settings.isoTimes()));
  }

  private static ConnectType ofExtension(String name) {
    return switch (name) {
      case "ltree" -> STRING.named("io.debezium.data.Ltree");
      case "hstore" -> STRING.named("io.debezium.data.Json").reading(PostgresConnector::json);
      default -> STRING;
    };
  }

  private static ConnectType builtIn(String declaration, boolean isoTimes) {
    Optional<MatchResult> size = SIZE.matcher(declaration).results().findFirst();
    int first = size.map(it -> Integer.valueOf(it.group(1))).orElse(ColumnType.UNBOUNDED);
    int digits = Math.min(first, MICROS);
    BiFunction<TypeKind, Integer, ConnectType> sized =
        (kind, bits) -> ConnectTypes.of(new ColumnType(kind, declaration, bits, digits), isoTimes);
    return switch (SIZE.matcher(declaration)
        .replaceFirst("")
        .replaceFirst("^interval .*", "interval")) {
      case "boolean" -> sized.apply(TypeKind.BOOLEAN, 1);
      case "smallint" -> sized.apply(TypeKind.INTEGER, Short.SIZE);
      case "integer" -> INT32;
      case "bigint", "oid" -> INT64;
      case "real" -> sized.apply(TypeKind.FLOAT, Float.SIZE);
      case "double precision" -> DOUBLE;
      case "numeric" ->
          ConnectTypes.of(
              new ColumnType(
                  TypeKind.DECIMAL,
                  declaration,
                  first,
                  size.map(it -> Integer.valueOf(it.group(2))).orElse(0)),
              isoTimes);
      case "money" -> money();
      case "bytea" -> BYTES.reading(it -> BYTES.value().apply(it.substring(2)));
      case "date" ->
          withInfinity(
              sized.apply(TypeKind.DATE, 0),
              day(Integer.MAX_VALUE, isoTimes),
              day(Integer.MIN_VALUE, isoTimes));
      case "time without time zone" -> sized.apply(TypeKind.TIME, 0);
      case "timestamp without time zone" ->
          withInfinity(
              sized.apply(TypeKind.TIMESTAMP, 0),
              instant(PGStatement.DATE_POSITIVE_INFINITY, isoTimes),
              instant(PGStatement.DATE_NEGATIVE_INFINITY, isoTimes));
      case "timestamp with time zone" ->
          withInfinity(sized.apply(TypeKind.TIMESTAMP_WITH_OFFSET, 0), "infinity", "-infinity");
      case "time with time zone" ->
          STRING.named("io.debezium.time.ZonedTime").reading(PostgresConnector::inUtc);
      case "interval" ->
          INT64.named("io.debezium.time.MicroDuration").reading(PostgresConnector::micros);
      case "uuid" -> STRING.named("io.debezium.data.Uuid");
      case "json", "jsonb" -> STRING.named("io.debezium.data.Json");
      case "xml" -> STRING.named("io.debezium.data.Xml");
      case "tsvector" -> STRING.named("io.debezium.data.Tsvector");
      case "bit", "bit varying" ->
          first == 1
              ? ConnectType.of("boolean", "1"::equals)
              : BYTES
                  .named("io.debezium.data.Bits")
                  .with("length", first)
                  .reading(PostgresConnector::bits);
      case "point" -> point();
      default -> STRING;
    };
  }

  private static ConnectType withInfinity(ConnectType type, Object last, Object first) {
    return type.reading(
        it ->
            it.equals("infinity") ? last : it.equals("-infinity") ? first : type.value().apply(it));
  }

  private static Object day(int days, boolean isoTimes) {
    return isoTimes ? LocalDate.ofEpochDay(days) + "Z" : days;
  }

  private static Object instant(long micros, boolean isoTimes) {
    return isoTimes
        ? DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
            Instant.EPOCH.plus(micros, ChronoUnit.MICROS).atOffset(ZoneOffset.UTC))
        : micros;
  }

  private static ConnectType money() {
    ConnectType decimal = ConnectTypes.decimal(2);
    return decimal.reading(it -> decimal.value().apply(it.replaceAll("[$,]", "")));
  }

  private static String inUtc(String time) {
    return DateTimeFormatter.ISO_OFFSET_TIME.format(
        OffsetTime.parse(time.replaceFirst("[-+]\\d\\d$", "$0:00"))
            .withOffsetSameInstant(ZoneOffset.UTC));
  }

  private static long micros(String interval) {
    if (interval.endsWith("infinity")) {
      throw new ArithmeticException(interval);
    }
    BigDecimal seconds = BigDecimal.ZERO;
    for (MatchResult part : INTERVAL_PART.matcher(interval).results().toList()) {
      seconds =
          seconds.add(
              part.group(3) != null
                  ? ConnectTypes.secondsOf(part.group(3))
                  : new BigDecimal(part.group(1))
                      .multiply(
                          BigDecimal.valueOf(
                              part.group(2).equals("day")
                                  ? DAY_SECONDS
                                  : MONTH_SECONDS * (part.group(2).equals("year") ? 12 : 1))));
    }
    return ConnectTypes.units(seconds, MICROS);
  }

  /** The last bit is the lowest of the first byte. */
  private static byte[] bits(String digits) {
    BitSet bits = new BitSet();
    IntStream.range(0, digits.length())
        .forEach(i -> bits.set(i, digits.charAt(digits.length() - 1 - i) == '1'));
    return bits.toByteArray();
  }

  private static String json(String hstore) {
    List<@Nullable String> parts = ArrayText.pairs(hstore);
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    for (int i = 0; i < parts.size(); i += 2) {
      object.put(parts.get(i), parts.get(i + 1));
    }
    return object.toString();
  }

  private static ConnectType point() {
    return ConnectType.struct(
            "io.debezium.data.geometry.Point",
            List.of(
                new ConnectType.Field("x", DOUBLE, false),
                new ConnectType.Field("y", DOUBLE, false),
                new ConnectType.Field("wkb", BYTES, true),
                new ConnectType.Field("srid", INT32, true)),
            text -> {
              double[] at =
                  Stream.of(text.replaceAll("[()]", "").split(",", 2))
                      .mapToDouble(Double::parseDouble)
                      .toArray();
              ByteBuffer wkb =
                  ByteBuffer.allocate(POINT.length + 2 * Double.BYTES)
                      .order(ByteOrder.LITTLE_ENDIAN);
              return Map.of(
                  "x",
                  at[0],
                  "y",
                  at[1],
                  "wkb",
                  wkb.put(POINT).putDouble(at[0]).putDouble(at[1]).array());
            })
        .having("version", 1)
        .having("doc", "Geometry (POINT)");
  }
}
