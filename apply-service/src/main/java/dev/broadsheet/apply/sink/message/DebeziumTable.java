package dev.broadsheet.apply.sink.message;

import static dev.broadsheet.engine.debezium.ConnectTypes.INT64;
import static dev.broadsheet.engine.debezium.ConnectTypes.STRING;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.engine.Engines;
import dev.broadsheet.engine.debezium.ConnectType;
import dev.broadsheet.engine.debezium.ConnectType.Field;
import dev.broadsheet.engine.debezium.ConnectTypes;
import dev.broadsheet.engine.debezium.Connector;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.resources.Messages;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys and envelopes that Debezium's connector writes for one layout of a table. */
final class DebeziumTable {
  /** The release of Debezium whose events these are. */
  private static final String RELEASE = "3.6.0.Final";

  private static final ConnectType TRANSACTION =
      ConnectJson.struct(
          "event.block",
          1,
          List.of(
              new Field("id", STRING, false),
              new Field("total_order", INT64, false),
              new Field("data_collection_order", INT64, false)));

  private final Table layout;
  private final Connector connector;
  private final Map<String, Object> origin;
  private final String collection;
  private final String topic;
  private final List<Field> columns = new ArrayList<>();
  private final BitSet nullIfLeftOut = new BitSet();
  private final ConnectJson keys;
  private final ConnectJson envelopes;

  /**
   * When and where an event happened.
   *
   * @param transaction its place in its transaction; null in a copy
   */
  record Occasion(
      Position position, Instant at, Instant sent, @Nullable Map<String, Object> transaction) {}

  /** Takes the name that events give the table. */
  DebeziumTable(
      Table layout,
      @Nullable CaptureMethod method,
      Messages messages,
      TableName name,
      DebeziumSender.Definitions defined) {
    String prefix = requireNonNull(messages.topic());
    String database = requireNonNull(messages.database());
    Connector.TypeSettings settings =
        new Connector.TypeSettings(
            defined.types(), messages.timePrecision() == Messages.TimePrecision.IsoString);
    this.layout = layout;
    this.connector = connectorOf(layout.engine());
    this.origin =
        Map.of(
            "version",
            RELEASE,
            "connector",
            layout.engine(),
            "name",
            prefix,
            "db",
            database,
            "schema",
            name.schema(),
            "table",
            name.name());
    this.collection =
        (connector.namesDatabase() ? database + "." : "") + name.schema() + "." + name.name();
    this.topic = (prefix + "." + collection).replaceAll("[^A-Za-z0-9._-]", "_");
    for (Column column : layout.columns()) {
      boolean required =
          layout.keyNames().contains(column.name())
              || layout
                  .version()
                  .column(column.name())
                  .filter(TableVersion.ColumnVersion::required)
                  .isPresent();
      nullIfLeftOut.set(
          columns.size(), !required && connector.leavesOutOnlyNull(column.type(), method));
      columns.add(new Field(column.name(), connector.type(column.type(), settings), !required));
    }
    ConnectType row = ConnectJson.struct(topic + ".Value", columns);
    List<String> order = defined.keys().getOrDefault(layout.name().toString(), List.of());
    this.keys =
        new ConnectJson(
            ConnectJson.struct(
                topic + ".Key",
                layout.key().stream()
                    .map(columns::get)
                    .sorted(Comparator.comparingInt(it -> order.indexOf(it.name())))
                    .toList()));
    List<Field> envelope =
        new ArrayList<>(
            List.of(
                new Field("before", row, true),
                new Field("after", row, true),
                new Field("source", source(), false),
                new Field("transaction", TRANSACTION, true),
                new Field("op", STRING, false)));
    Stream.of("ts_ms", "ts_us", "ts_ns").forEach(it -> envelope.add(new Field(it, INT64, true)));
    this.envelopes = new ConnectJson(ConnectJson.struct(topic + ".Envelope", 2, envelope));
  }

  static Connector connectorOf(String engine) {
    return Engines.all().stream()
        .filter(it -> it.type().equals(engine))
        .findFirst()
        .orElseThrow()
        .debezium();
  }

  String topic() {
    return topic;
  }

  /** Its name in a transaction's counts. */
  String collection() {
    return collection;
  }

  /** Whether an event can give each of a new row's values. */
  boolean isWhole(Row row) {
    return IntStream.range(0, row.size())
        .allMatch(i -> !row.isUnchanged(i) || nullIfLeftOut.get(i));
  }

  /** Null for a table without a key. */
  byte @Nullable [] key(Row row) {
    return layout.key().isEmpty() ? null : keys.write(values(row.only(layout.identity())));
  }

  /** The key as the header of a change of key has it. */
  byte[] keyHeader(Row row) {
    return keys.withoutSchema(values(row.only(layout.identity())));
  }

  byte[] envelope(String operation, @Nullable Row before, @Nullable Row after, Occasion occasion) {
    Map<String, @Nullable Object> source = new HashMap<>(origin);
    source.putAll(connector.position(occasion.position()));
    source.putAll(times(occasion.at()));
    source.put("snapshot", Boolean.toString(occasion.transaction() == null));
    Map<String, @Nullable Object> envelope = new HashMap<>(times(occasion.sent()));
    envelope.put("before", before == null ? null : values(known(before)));
    envelope.put("after", after == null ? null : values(after));
    envelope.put("source", source);
    envelope.put("transaction", occasion.transaction());
    envelope.put("op", operation);
    return envelopes.write(envelope);
  }

  private ConnectType source() {
    List<Field> fields = new ArrayList<>();
    Stream.of("version", "connector", "name")
        .forEach(it -> fields.add(new Field(it, STRING, false)));
    fields.addAll(
        List.of(
            new Field("ts_ms", INT64, false),
            new Field(
                "snapshot",
                STRING
                    .named("io.debezium.data.Enum")
                    .with(
                        "allowed",
                        "true,first,first_in_data_collection,last_in_data_collection,last,false,incremental")
                    .having("default", "false"),
                true),
            new Field("db", STRING, false),
            new Field("sequence", STRING, true),
            new Field("ts_us", INT64, true),
            new Field("ts_ns", INT64, true),
            new Field("schema", STRING, false),
            new Field("table", STRING, false)));
    connector.positionFields().forEach((name, type) -> fields.add(new Field(name, type, true)));
    return ConnectJson.struct("io.debezium.connector." + layout.engine() + ".Source", 1, fields);
  }

  private static Map<String, Object> times(Instant at) {
    long nanos = ChronoUnit.NANOS.between(Instant.EPOCH, at);
    return Map.of("ts_ms", at.toEpochMilli(), "ts_us", nanos / 1000, "ts_ns", nanos);
  }

  /** An old value that was not captured is NULL, as in Debezium's own events. */
  private static Row known(Row old) {
    byte[][] values = new byte[old.size()][];
    Arrays.setAll(values, i -> old.isUnchanged(i) ? null : old.get(i));
    return new Row(values);
  }

  private Map<String, @Nullable Object> values(Row row) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (int i = 0; i < row.size(); i++) {
      values.put(columns.get(i).name(), value(row, i));
    }
    return values;
  }

  private @Nullable Object value(Row row, int column) {
    ConnectType type = columns.get(column).type();
    byte[] value = row.get(column);
    if (value == null) {
      return columns.get(column).optional() ? null : zero(type);
    }
    if (row.isUnchanged(column)) {
      if (nullIfLeftOut.get(column)) {
        return null;
      }
      // Debezium writes a placeholder, which sinks store as if it were the value.
      throw RowText.uncarriable(
              layout,
              row,
              column,
              "is left out of the log, since the update did not change it",
              connector.forWholeRows()
                  + " Or leave the column out of the article. Then run "
                  + Remedies.reinitialize(layout.name().toString())
                  + ".")
          .exception();
    }
    if (layout.columns().get(column).type().kind() == TypeKind.BINARY) {
      return value;
    }
    if (!RowText.isText(value)) {
      throw RowText.notUtf8(layout, row, column).exception();
    }
    try {
      return type.value().apply(RowText.exact(value));
    } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
      throw RowText.uncarriable(
              layout,
              row,
              column,
              "does not fit Debezium's type for it",
              "Change it on the publisher, or leave the column out of the article."
                  + (type.name().equals(ConnectTypes.NANO_TIMESTAMP)
                      ? " Or create the Subscription again with messages.timePrecision: IsoString."
                      : ""))
          .exception(e);
    }
  }

  /** What a deleted row has in a required column whose old value is not known. */
  private static Object zero(ConnectType type) {
    return switch (type.type()) {
      case "boolean" -> false;
      case "string" -> "";
      case "bytes" -> new byte[type.parameters().containsKey("scale") ? 1 : 0];
      case "array" -> List.of();
      case "struct" ->
          type.fields().stream()
              .filter(it -> !it.optional())
              .collect(
                  toMap(
                      Field::name,
                      it -> it.type().type().equals("bytes") ? new byte[1] : zero(it.type())));
      case "float", "double" -> 0.0;
      default -> 0;
    };
  }
}
