package dev.broadsheet.system.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.local.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A Kafka Connect worker with Debezium's connectors, on the shared stack's broker. */
public final class ConnectWorker implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String address = "http://" + Ports.LOOPBACK + ":" + Ports.free();
  private final Map<String, String> kafka = Stack.get().installation().kafkaClient();
  private final Process worker;

  public ConnectWorker() throws IOException {
    Path folder = Scratch.folder();
    worker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx2g",
                "-Duser.timezone=UTC",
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
    Await.until(this::statuses);
  }

  /** The settings that lead Debezium's connector to a PostgreSQL database. */
  public static Map<String, String> source(Database publisher, String prefix) {
    return new HashMap<>(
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
            publisher.secret().get("database"),
            "topic.prefix",
            prefix,
            "plugin.name",
            "pgoutput"));
  }

  /** The same for its JDBC sink, which writes each table under its own name. */
  public static Map<String, String> sink(Database subscriber, String topics, String urlOptions) {
    return new HashMap<>(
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
                + "?"
                + urlOptions,
            "connection.username",
            "postgres",
            "connection.password",
            "unused",
            "collection.name.format",
            "${source.table}"));
  }

  /** Those of all connectors and their tasks, with any failure's trace. */
  public String statuses() {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(address + "/connectors?expand=status")).build();
    return http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body();
  }

  public ProcessHandle process() {
    return worker.toHandle();
  }

  /** Takes a route under that of the connectors. */
  public void put(String route, Map<String, String> body) {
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

  @Override
  public void close() {
    worker.destroyForcibly().onExit().join();
  }
}
