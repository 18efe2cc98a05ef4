package dev.broadsheet.system.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.ConnectWorker;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our events in Debezium's format, beside its own connector's and through its own JDBC sink. */
class DebeziumIT extends Contract {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final String[] USER_TYPES = {
    "CREATE EXTENSION hstore",
    "CREATE EXTENSION ltree",
    "CREATE EXTENSION citext",
    "CREATE TYPE mood AS ENUM ('sad', 'ok')",
    "CREATE DOMAIN price AS numeric(8, 2)"
  };

  /** Each has a type, and two of its values. */
  private static final List<String[]> TYPES =
      """
      boolean | true | false
      smallint | -32768 | 7
      integer | 2147483647 | 0
      bigint | -9223372036854775808 | 9007199254740993
      oid | 4294967295 | 1
      real | 1.5e-7 | NaN
      double precision | 0.1 | -Infinity
      numeric(38,10) | -1234567890123456789012345678.0123456789 | 0
      numeric(5) | 12345 | -128
      numeric | 1.5 | -12345678901234567890.000001
      money | 1234.56 | -0.01
      text | Größe "x" 😀 | a\\b
      varchar(9) | a | b
      char(3) | a | abc
      bytea | \\x00ff | \\x
      date | 2031-03-30 | 1969-12-31
      time | 02:30:00.123456 | 00:00:00
      time(3) | 23:59:59.999 | 12:00:00
      timetz | 02:30:00.123+05:45 | 12:00:00-03
      timestamp | 2031-03-30 02:30:00.123456 | 1969-12-31 23:59:59.999999
      timestamp | infinity | -infinity
      timestamp(3) | 2031-03-30 02:30:00.123 | 0001-01-01 00:00:00
      timestamptz | 2031-03-30 02:30:00.123456+05:45 | 2000-01-01 00:00:00Z
      timestamptz(3) | 2031-03-30 02:30:00.12Z | infinity
      interval | 1 year 2 mons 3 days 04:05:06.5 | -1 day -00:00:00.000001
      uuid | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | 00000000-0000-0000-0000-000000000000
      json | {"a":  [1]} | null
      jsonb | {"b": 1, "a": 2} | []
      xml | <a>b</a> | <c/>
      bit(1) | 1 | 0
      bit(10) | 1000000011 | 0000000001
      varbit(12) | 101 | 111100001111
      inet | 192.168.0.1/24 | ::1
      cidr | 10.0.0.0/8 | ::/0
      macaddr | 08:00:2b:01:02:03 | 00:00:00:00:00:00
      int4range | [1,5) | empty
      daterange | [2031-01-01,2031-02-01) | (,)
      point | (1.5,-2) | (0,0)
      tsvector | a:1 b:2 | c
      hstore | a=>1, "b c"=>NULL | q=>"x\\"y"
      ltree | a.b | c
      citext | Ab | cD
      mood | sad | ok
      price | 19.9 | 0.01
      int[] | {1,NULL,3} | {}
      text[] | {"a,b","","NULL",NULL,"q\\"x"} | {z}
      numeric(5,2)[] | {1.5} | {-2}
      date[] | {2031-03-30} | {1970-01-01}
      timestamp[] | {"2031-03-30 02:30:00.5"} | {}
      uuid[] | {a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11} | {}
      """
          .lines()
          .map(it -> it.split(" \\| "))
          .toList();

  /** What depends on the moment, or on the log's own numbers. */
  private static final List<String> INCIDENTAL =
      List.of("ts_ms", "ts_us", "ts_ns", "lsn", "txId", "sequence");

  private static ConnectWorker connect;

  DebeziumIT() {
    super(Postgres.ENGINE);
  }

  @BeforeAll
  static void start() throws IOException {
    connect = new ConnectWorker();
  }

  @AfterAll
  static void stop() {
    connect.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Adaptive", "IsoString"})
  void eventsAreThoseOfItsConnectorFieldByFieldAndTypeByType(String times) throws Exception {
    List<String> tables = List.of("typed", "whole", "keyless", "large");
    publisher
        .run(USER_TYPES)
        .run(
            "CREATE TABLE typed (id int PRIMARY KEY, "
                + each(i -> "c" + i + " " + TYPES.get(i)[0])
                + ")",
            "CREATE TABLE whole (a text, b int, n numeric(5, 2) NOT NULL, PRIMARY KEY (b, a))",
            "CREATE TABLE keyless (n int, t text)",
            "CREATE TABLE large (id int PRIMARY KEY, n int NOT NULL, name text NOT NULL, body text)",
            "ALTER TABLE large ALTER body SET STORAGE EXTERNAL",
            "INSERT INTO typed VALUES (1, " + each(i -> literal(i, 1)) + ")");
    tables.forEach(it -> pipeline.also(it, Map.of("oldValues", true)));
    messages(pipeline, times).save().awaitReady();
    Await.until(
        () ->
            assertThat(publisher.number("SELECT count(*) FROM pg_class WHERE relreplident = 'f'"))
                .isEqualTo(4));
    String ours = "changes." + pipeline.name();
    String theirs = "theirs-" + pipeline.name();
    createTopics(
        theirs, Stream.concat(tables.stream().map(it -> "public." + it), Stream.of("transaction")));
    startConnector(theirs, times);
    Await.until(() -> assertThat(pipeline.kafka().read(theirs + ".public.typed")).hasSize(1));

    publisher.transaction(
        "INSERT INTO typed VALUES (2, " + each(i -> literal(i, 1)) + ")",
        "INSERT INTO whole VALUES ('x', 1, 2.5)",
        "INSERT INTO typed (id) VALUES (3)");
    publisher.run(
        "UPDATE typed SET " + each(i -> "c" + i + " = " + literal(i, 2)) + " WHERE id = 2",
        "UPDATE typed SET id = 4 WHERE id = 3",
        "DELETE FROM typed WHERE id = 2",
        "UPDATE whole SET n = 3",
        "UPDATE whole SET a = 'y'",
        "DELETE FROM whole",
        "INSERT INTO keyless VALUES (1, 'a')",
        "UPDATE keyless SET n = 2",
        "DELETE FROM keyless",
        "TRUNCATE keyless",
        "INSERT INTO large VALUES (1, 1, 'a', repeat('x', 9000))",
        "UPDATE large SET n = 2",
        "DELETE FROM large");
    for (String prefix : List.of(ours, theirs)) {
      Await.until(
          () ->
              assertThat(pipeline.kafka().read(prefix + ".transaction"))
                  .hasSizeGreaterThanOrEqualTo(28));
    }

    SoftAssertions all = new SoftAssertions();
    for (String topic :
        Stream.concat(tables.stream().map(it -> ".public." + it), Stream.of(".transaction"))
            .toList()) {
      Map<String, String> expected = fields(theirs, topic);
      Map<String, String> actual = fields(ours, topic);
      Set<String> paths = new TreeSet<>(expected.keySet());
      paths.addAll(actual.keySet());
      all.assertThat(
              paths.stream()
                  .filter(it -> !Objects.equals(expected.get(it), actual.get(it)))
                  .map(
                      it -> "\n" + it + ": theirs " + expected.get(it) + ", ours " + actual.get(it))
                  .collect(joining()))
          .as(topic)
          .isEmpty();
    }
    all.assertAll();
  }

  @Test
  void itsSinkEndsWithAnEqualDatabaseThoughApplyIsKilledAndTheTablesAreCopiedAgain()
      throws Exception {
    String typed =
        "CREATE TABLE typed (id bigint PRIMARY KEY, a numeric(20, 4), b text, c bytea, d date, e timestamp, f timestamptz, g uuid, h jsonb, i boolean, j float8, k time, l int[])";
    Bank.createTables(publisher);
    Bank.createTables(subscriber);
    subscriber.run(typed, "TRUNCATE bal");
    String row =
        "INSERT INTO typed SELECT n, n / 7.0, 'ü' || n, '\\x00ff', date '2031-03-30' + n, now(), now(), gen_random_uuid(), jsonb_build_object('n', n), n %% 2 = 0, 1.0 / n, '02:30:00.123456', ARRAY[n] FROM generate_series(%d, %d) n";
    publisher.run(
        typed,
        "ALTER TABLE typed ALTER b SET STORAGE EXTERNAL",
        row.formatted(1, 500),
        "UPDATE typed SET b = repeat('x', 9000) WHERE id < 5");
    engine.allowKeyless(publisher, "ledger");
    Replica replica = messages(pipeline.tables("bal", "ledger", "typed"), "Adaptive");
    String prefix = "changes." + pipeline.name();
    createTopics(prefix, Stream.of("public.bal", "public.ledger", "public.typed"));
    replica.save().awaitReady();
    for (String topics :
        List.of(prefix + ".public.bal," + prefix + ".public.typed", prefix + ".public.ledger")) {
      Map<String, String> sink = ConnectWorker.sink(subscriber, topics, "");
      sink.putAll(
          Map.of(
              "consumer.override.isolation.level", "read_committed", "truncate.enabled", "true"));
      if (topics.contains(",")) {
        sink.putAll(
            Map.of(
                "insert.mode",
                "upsert",
                "primary.key.mode",
                "record_key",
                "delete.enabled",
                "true"));
      }
      connect.put("sink-" + topics.length() + "/config", sink);
    }

    try (Loop transfers = Bank.transfers(publisher)) {
      for (int kills = 0; kills < 2; kills++) {
        long before = replica.status().status("deliveredCommands").asLong();
        Await.until(
            () ->
                assertThat(replica.status().status("deliveredCommands").asLong())
                    .isGreaterThan(before + 300));
        stack.kill(Service.APPLY);
      }
      transfers.check();
    }
    publisher.run(
        row.formatted(501, 600),
        "UPDATE typed SET i = NOT i WHERE id < 5",
        "DELETE FROM typed WHERE id % 5 = 0",
        "UPDATE typed SET id = -id, b = NULL WHERE id % 7 = 0");
    awaitEqual();

    subscriber.run("INSERT INTO typed (id) VALUES (0)");
    replica.annotate("reinitialize", "1");
    awaitEqual();
  }

  private void startConnector(String prefix, String times) throws Exception {
    Map<String, String> source = ConnectWorker.source(publisher, prefix);
    source.put("provide.transaction.metadata", "true");
    source.put("skipped.operations", "none");
    source.put("time.precision.mode", times.toLowerCase(Locale.ROOT));
    source.put("slot.name", prefix.replace('-', '_'));
    source.put("extended.headers.enabled", "false");
    connect.put(prefix + "/config", source);
  }

  private void awaitEqual() {
    for (String table : List.of("bal", "ledger", "typed")) {
      List<String> columns = publisher.columns(table);
      List<String> expected = publisher.content(table, columns);
      Await.until(
          () ->
              assertThat(subscriber.content(table, columns).equals(expected))
                  .as(() -> table + " " + connect.statuses())
                  .isTrue());
    }
  }

  private Replica messages(Pipeline published, String times) {
    return published
        .messages("")
        .set(
            "messages",
            Map.of(
                "topic",
                "changes." + pipeline.name(),
                "format",
                "Debezium",
                "timePrecision",
                times,
                "database",
                publisher.secret().get("database")));
  }

  /** Every field of every record, with its schema, by its path. */
  private Map<String, String> fields(String prefix, String topic) throws IOException {
    Map<String, String> fields = new TreeMap<>();
    List<ConsumerRecord<byte[], byte[]>> records = pipeline.kafka().read(prefix + topic);
    for (int i = 0; i < records.size(); i++) {
      Map<String, byte[]> parts = new HashMap<>();
      parts.put("key", records.get(i).key());
      parts.put("value", records.get(i).value());
      records.get(i).headers().forEach(it -> parts.put(it.key(), it.value()));
      for (Map.Entry<String, byte[]> part : parts.entrySet()) {
        String text =
            part.getValue() == null
                ? "null"
                : new String(part.getValue(), UTF_8).replace(prefix, "PREFIX");
        JsonNode json = MAPPER.readTree(text);
        flatten(i + "/" + part.getKey(), json.has("payload") ? json.path("payload") : json, fields);
        flatten("schema/" + part.getKey(), json.path("schema"), fields);
        if (part.getKey().equals("key") && !topic.equals(".transaction")) {
          fields.put(i + "/bytes of the key", text);
        }
      }
    }
    fields.replaceAll(
        (path, value) ->
            path.matches(".*/transaction/id")
                    || (topic.equals(".transaction") && path.matches("\\d.*/id"))
                ? "an id"
                : value);
    // We do not say which row of a copy is its last.
    fields.replaceAll(
        (path, value) ->
            path.endsWith("/source/snapshot") && value.equals("\"last\"") ? "\"true\"" : value);
    return fields;
  }

  private static void flatten(String path, JsonNode node, Map<String, String> fields) {
    if (node.isObject()) {
      node.properties().stream()
          .filter(it -> !INCIDENTAL.contains(it.getKey()))
          .forEach(it -> flatten(path + "/" + it.getKey(), it.getValue(), fields));
    } else if (node.path(0).has("field")) {
      fields.put(path, node.valueStream().map(it -> it.path("field").asText()).toList().toString());
      node.forEach(it -> flatten(path + "/" + it.path("field").asText(), it, fields));
    } else if (node.path(0).has("data_collection")) {
      node.forEach(it -> flatten(path + "/" + it.path("data_collection").asText(), it, fields));
    } else if (!node.isMissingNode()) {
      fields.put(path, node.toString());
    }
  }

  private static void createTopics(String prefix, Stream<String> names) throws Exception {
    try (Admin admin =
        Admin.create(new HashMap<String, Object>(Stack.get().installation().kafkaClient()))) {
      admin
          .createTopics(names.map(it -> new NewTopic(prefix + "." + it, 1, (short) 1)).toList())
          .all()
          .get();
    }
  }

  private static String each(IntFunction<String> column) {
    return IntStream.range(0, TYPES.size()).mapToObj(column).collect(joining(", "));
  }

  private static String literal(int column, int which) {
    return "'" + TYPES.get(column)[which] + "'";
  }
}
