package dev.broadsheet.apply.sink.message;

import static dev.broadsheet.engine.debezium.ConnectTypes.INT64;
import static dev.broadsheet.engine.debezium.ConnectTypes.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.engine.debezium.ConnectType;
import dev.broadsheet.engine.debezium.ConnectType.Field;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Messages;
import dev.broadsheet.resources.SubscriptionSpec;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Sends changes as Debezium's events: a topic for each table, and one for the transactions. */
public final class DebeziumSender implements MessageSender {
  private static final String RECORD = "debezium";
  private static final String COPIED_AGAIN = "debezium-copied/";
  private static final String METADATA = "io.debezium.connector.common.TransactionMetadata";
  private static final ConnectJson TRANSACTION_KEYS =
      new ConnectJson(
          ConnectJson.struct(METADATA + "Key", 1, List.of(new Field("id", STRING, false))));
  private static final ConnectJson TRANSACTIONS =
      new ConnectJson(
          ConnectJson.struct(
              METADATA + "Value",
              1,
              List.of(
                  new Field("status", STRING, false),
                  new Field("id", STRING, false),
                  new Field("event_count", INT64, true),
                  new Field(
                      "data_collections",
                      ConnectType.array(
                          ConnectJson.struct(
                              "event.collection",
                              1,
                              List.of(
                                  new Field("data_collection", STRING, false),
                                  new Field("event_count", INT64, false))),
                          text -> List.of()),
                      true),
                  new Field("ts_ms", INT64, false))));

  private final TopicOutlet outlet;
  private final @Nullable CaptureMethod method;
  private final SubscriptionSpec spec;
  private final Messages messages;
  private final String prefix;
  private final StateRecords records;
  private final Clock clock;
  private final Supplier<Definitions> defined;
  private final Map<Table, DebeziumTable> tables = new HashMap<>();
  private final Map<String, TableName> topics = new HashMap<>();
  private final Map<String, Long> events = new LinkedHashMap<>();
  private @Nullable Definitions describedBy;
  private @Nullable Transaction open;
  private long total;

  /**
   * What events need of the tables' definitions, which a layout lacks.
   *
   * @param types those that the publisher's owner has defined
   * @param keys each table's key columns, in the key's order
   */
  @RegisterForReflection
  public record Definitions(Map<String, String> types, Map<String, List<String>> keys) {}

  DebeziumSender(
      TopicOutlet outlet,
      @Nullable CaptureMethod method,
      SubscriptionSpec spec,
      StateRecords records,
      Clock clock) {
    this.messages = requireNonNull(spec.messages()).of(spec.publication());
    this.outlet = outlet;
    this.method = method;
    this.spec = spec;
    this.prefix = requireNonNull(messages.topic());
    this.records = records;
    this.clock = clock;
    this.defined =
        records.cached(
            () ->
                records.get(RECORD, Definitions.class).orElse(new Definitions(Map.of(), Map.of())));
  }

  @Override
  public void define(TableDefinition table) {
    if (table.outline().leaves().stream().anyMatch(it -> !it.key().isEmpty())
        && table.outline().indexes().stream().noneMatch(it -> it.kind() == Outline.Kind.PRIMARY)) {
      throw Reason.UnsupportedTable.fault(
              table.name()
                  + " has no primary key, but its partitions have, so two rows could have one key in its topic.",
              "Give the table a primary key, or publish the partitions instead.")
          .exception();
    }
    Map<String, String> types = new HashMap<>(defined.get().types());
    Map<String, List<String>> keys = new HashMap<>(defined.get().keys());
    table.parts().stream()
        .limit(1)
        .forEach(it -> types.putAll(DebeziumTable.connectorOf(it.engine()).userTypes(table)));
    keys.remove(table.name().toString());
    table.outline().indexes().stream()
        .limit(1)
        .filter(any -> table.parts().stream().noneMatch(it -> it.key().isEmpty()))
        .forEach(it -> keys.put(table.name().toString(), it.columns()));
    records.put(RECORD, new Definitions(types, keys));
  }

  /**
   * Debezium's first snapshot starts with no truncation. A later one must, or deleted rows would
   * stay.
   */
  @Override
  public void copyBegins(TableDefinition table, Position position, boolean first) {
    define(table);
    if (!first) {
      table.parts().stream()
          .limit(1)
          .forEach(
              it -> truncated(it.at(it.name(), List.of()), new CommandName(position, null), null));
    }
  }

  @Override
  public void copied(Table part, Row row, Position position) {
    DebeziumTable table = tableOf(part);
    send(
        table,
        table.key(row),
        table.envelope("r", null, row, occasion(table, position, null)),
        List.of());
  }

  @Override
  public boolean truncated(Table part, CommandName name, @Nullable Transaction transaction) {
    if (part.partitions().isEmpty()) {
      DebeziumTable table = tableOf(part);
      if (outlet.create(table.topic()) > 1) {
        throw Reason.KafkaRefused.fault(
                part.name()
                    + " has to be emptied, but the topic "
                    + table.topic()
                    + " has several partitions, so a consumer could empty it after taking later rows.",
                "Delete that topic once its consumers have read it all. It is created again with one partition.")
            .exception();
      }
      send(
          table,
          null,
          table.envelope("t", null, null, occasion(table, name.position(), transaction)),
          List.of());
    }
    return part.partitions().isEmpty();
  }

  /** A change of key is a delete and an insert, so that each key's events are on one partition. */
  @Override
  public boolean changed(Change change, CommandName name, Transaction transaction) {
    Table layout = change.table();
    if (hasLostKey(layout)) {
      return false;
    }
    DebeziumTable table = tableOf(layout);
    Row subject = requireNonNull(change.subject());
    byte[] key = table.key(subject);
    if (change instanceof Change.Insert) {
      send(
          table,
          key,
          table.envelope("c", null, subject, occasion(table, name.position(), transaction)),
          List.of());
      return true;
    }
    boolean whole = layout.key().isEmpty() || layout.version().oldRows();
    Row before = whole ? subject : subject.only(layout.identity());
    if (!(change instanceof Change.Update update)) {
      delete(table, key, before, transaction, List.of());
      return true;
    }
    boolean hasOld = whole && update.before() != null;
    Row after = hasOld ? update.after().over(before) : update.after();
    if (!table.isWhole(after) && mayCopyAgain(layout)) {
      return false;
    }
    byte[] next = table.key(after);
    if (key == null || next == null || Arrays.equals(key, next)) {
      send(
          table,
          key,
          table.envelope(
              "u", hasOld ? before : null, after, occasion(table, name.position(), transaction)),
          List.of());
    } else {
      delete(
          table,
          key,
          before,
          transaction,
          List.of(new RecordHeader("__debezium.newkey", table.keyHeader(after))));
      send(
          table,
          next,
          table.envelope("c", null, after, occasion(table, name.position(), transaction)),
          List.of(new RecordHeader("__debezium.oldkey", table.keyHeader(subject))));
    }
    return true;
  }

  /**
   * A log with whole old rows does not name their key, and the catalog no longer can once a key
   * column has been renamed.
   */
  private boolean hasLostKey(Table layout) {
    return layout.key().isEmpty()
        && !layout.version().wasDropped()
        && defined.get().keys().containsKey(layout.name().toString());
  }

  /**
   * Capture keeps whole rows from about the time that the subscription or a partition begins, so
   * the first changes may be from before that. If it happens twice, capture cannot keep them.
   */
  private boolean mayCopyAgain(Table layout) {
    String record =
        COPIED_AGAIN + UUID.nameUUIDFromBytes(layout.storage().toString().getBytes(UTF_8));
    if (records.get(record, Boolean.class).isPresent()) {
      return false;
    }
    records.put(record, true);
    return true;
  }

  /** The format has no event for that. */
  @Override
  public void skipped(Change change, CommandName name, Transaction transaction) {}

  @Override
  public void transactionEnded() {
    if (open != null) {
      List<Map<String, Object>> counts =
          events.entrySet().stream()
              .map(
                  it ->
                      Map.<String, Object>of(
                          "data_collection", it.getKey(), "event_count", it.getValue()))
              .toList();
      mark(open, Map.of("status", "END", "event_count", total, "data_collections", counts));
    }
    abandon();
  }

  @Override
  public void abandon() {
    open = null;
    total = 0;
    events.clear();
  }

  /** The tombstone lets a compacted topic forget the key. */
  private void delete(
      DebeziumTable table,
      byte @Nullable [] key,
      Row before,
      Transaction transaction,
      List<Header> headers) {
    send(
        table,
        key,
        table.envelope("d", before, null, occasion(table, transaction.position(), transaction)),
        headers);
    send(table, key, null, headers);
  }

  /** Counts an event, and begins its transaction if it is the first. */
  private DebeziumTable.Occasion occasion(
      DebeziumTable table, Position position, @Nullable Transaction transaction) {
    Instant now = clock.instant();
    if (transaction == null) {
      return new DebeziumTable.Occasion(position, now, now, null);
    }
    if (open == null) {
      open = transaction;
      mark(transaction, Map.of("status", "BEGIN"));
    }
    return new DebeziumTable.Occasion(
        position,
        transaction.committedAt(),
        now,
        Map.of(
            "id",
            position.text(),
            "total_order",
            ++total,
            "data_collection_order",
            events.merge(table.collection(), 1L, Long::sum)));
  }

  private void mark(Transaction transaction, Map<String, Object> fields) {
    Map<String, @Nullable Object> value = new HashMap<>(fields);
    value.put("id", transaction.position().text());
    value.put("ts_ms", transaction.committedAt().toEpochMilli());
    outlet.send(
        new ProducerRecord<>(
            prefix + ".transaction", TRANSACTION_KEYS.write(value), TRANSACTIONS.write(value)));
  }

  /** The rows of a table without a key keep their order by staying on one partition. */
  private void send(
      DebeziumTable table, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    outlet.send(
        new ProducerRecord<>(
            table.topic(), key == null ? Integer.valueOf(0) : null, key, value, headers));
  }

  private DebeziumTable tableOf(Table layout) {
    Definitions now = defined.get();
    if (!now.equals(describedBy)) {
      tables.clear();
    }
    describedBy = now;
    return tables.computeIfAbsent(layout, this::describe);
  }

  private DebeziumTable describe(Table layout) {
    TableName target = spec.targets().of(layout.name());
    DebeziumTable table = new DebeziumTable(layout, method, messages, target, defined.get());
    TableName other = topics.putIfAbsent(table.topic(), target);
    if (other != null && !other.equals(target)) {
      throw Reason.NameClash.fault(
              other + " and " + target + " would both have the topic " + table.topic() + ".",
              "Give one another name in spec.mappings.")
          .exception();
    }
    return table;
  }
}
