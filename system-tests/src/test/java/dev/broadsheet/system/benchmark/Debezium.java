package dev.broadsheet.system.benchmark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Debezium's connector and JDBC sink, in one Kafka Connect worker, on Broadsheet's broker. */
final class Debezium implements Peer {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String address = "http://" + Ports.LOOPBACK + ":" + Ports.free();
  private final Map<String, String> kafka = Stack.get().installation().kafkaClient();
  private final Admin admin = Admin.create(new HashMap<String, Object>(kafka));
  private final Database publisher;
  private final Database subscriber;
  private final String prefix;
  private final List<String> tables;
  private final Process worker;

  Debezium(Database publisher, Workload work) throws Exception {
    this.publisher = publisher;
    this.subscriber = work.prepare(Bench.newSubscriber());
    this.prefix = publisher.secret().get("database");
    this.tables = List.of(work.published());
    admin
        .createTopics(tables.stream().map(it -> new NewTopic(topic(it), 1, (short) 1)).toList())
        .all()
        .get();
    admin
        .createTopics(List.of(new NewTopic("__debezium-heartbeat." + prefix, 1, (short) 1)))
        .all()
        .get();
    Path folder = Scratch.folder();
    worker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx2g",
                "-XX:+UseParallelGC",
                "-cp",
                Project.file("system-tests/debezium/target/dependency") + "/*",
                "org.apache.kafka.connect.cli.ConnectStandalone",
                Files.writeString(folder.resolve("worker.properties"), workerSettings(folder))
                    .toString())
            .redirectErrorStream(true)
            .redirectOutput(Path.of("target", "debezium.log").toFile())
            .start();
    Scratch.keep(() -> worker::destroyForcibly);
    Await.until(() -> put("source/config", source()));
    put(
        prefix + "-keyed/config",
        sink(
            tables.stream()
                .filter(it -> !it.equals("history"))
                .map(this::topic)
                .collect(joining(",")),
            true));
    if (tables.contains("history")) {
      put(prefix + "-keyless/config", sink(topic("history"), false));
    }
    awaitSlot("t");
  }

  private String workerSettings(Path folder) {
    return
"""
%s
listeners=%s
offset.storage.file.filename=%s
offset.flush.interval.ms=500
plugin.discovery=service_load
connector.client.config.override.policy=All
key.converter=org.apache.kafka.connect.json.JsonConverter
value.converter=org.apache.kafka.connect.json.JsonConverter
producer.compression.type=lz4
producer.batch.size=1000000
producer.linger.ms=20
consumer.max.poll.records=10000
consumer.max.partition.fetch.bytes=8000000
"""
        .formatted(
            clients("", "producer.", "consumer.", "admin."), address, folder.resolve("offsets"));
  }

  /** The broker's address and login, for the clients whose settings have these prefixes. */
  private String clients(String... prefixes) {
    return Stream.of(prefixes)
        .flatMap(prefix -> kafka.entrySet().stream().map(setting -> prefix + setting))
        .collect(joining("\n"));
  }

  private Map<String, String> source() {
    Map<String, String> config =
        new HashMap<>(
            Map.of(
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "database.hostname",
                Ports.LOOPBACK,
                "database.port",
                "" + publisher.port(),
                "database.user",
                "postgres",
                "database.dbname",
                prefix,
                "topic.prefix",
                prefix,
                "plugin.name",
                "pgoutput",
                "snapshot.mode",
                "no_data"));
    config.putAll(
        Map.of(
            "max.batch.size",
            "16384",
            "max.queue.size",
            "65536",
            "poll.interval.ms",
            "10",
            "heartbeat.interval.ms",
            "1000",
            "heartbeat.action.query",
            "SELECT pg_logical_emit_message(false, 'beat', '')",
            "message.prefix.exclude.list",
            "beat",
            "status.update.interval.ms",
            "1000"));
    return config;
  }

  private Map<String, String> sink(String topics, boolean keyed) {
    Map<String, String> config =
        new HashMap<>(
            Map.of(
                "connector.class",
                "io.debezium.connector.jdbc.JdbcSinkConnector",
                "topics",
                topics,
                "connection.url",
                "jdbc:postgresql://"
                    + Ports.LOOPBACK
                    + ":"
                    + subscriber.port()
                    + "/"
                    + subscriber.secret().get("database")
                    + "?reWriteBatchedInserts=true",
                "connection.username",
                "postgres",
                "connection.password",
                "unused",
                "collection.name.format",
                "${source.table}",
                "batch.size",
                "10000",
                // Its arrays cannot carry a timestamp, which the keyless and the inserted table
                // have.
                "dialect.postgres.unnest.insert.enabled",
                "" + (keyed && !tables.contains("item"))));
    if (keyed) {
      config.putAll(
          Map.of(
              "insert.mode",
              "upsert",
              "primary.key.mode",
              "record_key",
              "use.reduction.buffer",
              "true"));
    }
    return config;
  }

  @Override
  public String name() {
    return "Debezium";
  }

  @Override
  public Database subscriber() {
    return subscriber;
  }

  @Override
  public void stop() {
    put("source/stop", Map.of());
    awaitSlot("f");
  }

  @Override
  public void start() {
    put("source/resume", Map.of());
  }

  /** Each table has a topic of its own, so the marker may overtake the rest. */
  @Override
  public void awaitBeat(int beat) throws Exception {
    Peer.super.awaitBeat(beat);
    for (String table : tables) {
      TopicPartition partition = new TopicPartition(topic(table), 0);
      String group = "connect-" + prefix + (table.equals("history") ? "-keyless" : "-keyed");
      Await.until(
          Duration.ofMinutes(10),
          () ->
              assertThat(
                      admin
                          .listConsumerGroupOffsets(group)
                          .partitionsToOffsetAndMetadata()
                          .get()
                          .getOrDefault(partition, new OffsetAndMetadata(0))
                          .offset())
                  .isEqualTo(
                      admin
                          .listOffsets(Map.of(partition, OffsetSpec.latest()))
                          .partitionResult(partition)
                          .get()
                          .offset()));
    }
  }

  @Override
  public Map<String, ProcessHandle> processes() {
    return Map.of("worker", worker.toHandle(), "broker", Ours.services().get("broker"));
  }

  private String topic(String table) {
    return prefix + ".public." + table;
  }

  private void awaitSlot(String active) {
    Await.until(
        () ->
            assertThat(
                    publisher.rows(
                        "SELECT active FROM pg_replication_slots WHERE slot_name = 'debezium' AND confirmed_flush_lsn IS NOT NULL"))
                .containsExactly(active));
  }

  private void put(String route, Map<String, String> body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(address + "/connectors/" + route))
            .header("Content-Type", "application/json")
            .PUT(
                HttpRequest.BodyPublishers.ofString(
                    new ObjectMapper().valueToTree(body).toString()))
            .build();
    HttpResponse<String> response =
        http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 299);
  }

  @Override
  public void close() throws Exception {
    worker.destroyForcibly().waitFor();
    Await.until(() -> publisher.run("SELECT pg_drop_replication_slot('debezium')"));
    admin.deleteTopics(tables.stream().map(this::topic).toList()).all().get();
    admin.close();
    Bench.drop(subscriber);
  }
}
