package dev.broadsheet.system.benchmark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.ConnectWorker;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Stack;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Debezium's connector and JDBC sink, in one Kafka Connect worker, on Broadsheet's broker. */
final class Debezium implements Peer {
  private final Map<String, String> kafka = Stack.get().installation().kafkaClient();
  private final Admin admin = Admin.create(new HashMap<String, Object>(kafka));
  private final Database publisher;
  private final Database subscriber;
  private final String prefix;
  private final List<String> tables;
  private final ConnectWorker worker;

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
    worker = new ConnectWorker();
    Await.until(() -> worker.put("source/config", source()));
    worker.put(
        prefix + "-keyed/config",
        sink(
            tables.stream()
                .filter(it -> !it.equals("history"))
                .map(this::topic)
                .collect(joining(",")),
            true));
    if (tables.contains("history")) {
      worker.put(prefix + "-keyless/config", sink(topic("history"), false));
    }
    awaitSlot("t");
  }

  private Map<String, String> source() {
    Map<String, String> config = ConnectWorker.source(publisher, prefix);
    config.put("snapshot.mode", "no_data");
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
        ConnectWorker.sink(subscriber, topics, "reWriteBatchedInserts=true");
    config.put("batch.size", "10000");
    // Its arrays cannot carry a timestamp, which the keyless and the inserted table have.
    config.put("dialect.postgres.unnest.insert.enabled", "" + (keyed && !tables.contains("item")));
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
    worker.put("source/stop", Map.of());
    awaitSlot("f");
  }

  @Override
  public void start() {
    worker.put("source/resume", Map.of());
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
    return Map.of("worker", worker.process(), "broker", Ours.services().get("broker"));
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

  @Override
  public void close() throws Exception {
    worker.close();
    Await.until(() -> publisher.run("SELECT pg_drop_replication_slot('debezium')"));
    admin.deleteTopics(tables.stream().map(this::topic).toList()).all().get();
    admin.close();
    Bench.drop(subscriber);
  }
}
