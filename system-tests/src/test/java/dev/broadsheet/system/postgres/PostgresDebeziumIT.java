package dev.broadsheet.system.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Replica;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

/** What a consumer of Debezium's format needs when a table is emptied. */
class PostgresDebeziumIT extends Contract {
  PostgresDebeziumIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void secondCopyInOneRunStartsWithATruncation() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id)",
        "CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1)",
        "CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2)",
        "INSERT INTO t VALUES (1), (2)");
    subscribe().awaitReady();

    publisher.run("TRUNCATE t1");

    Await.until(
        () ->
            assertThat(pipeline.kafka().read(topic()))
                .extracting(
                    it -> new String(it.value(), UTF_8).replaceFirst(".*\"op\":\"(.)\".*", "$1"))
                .containsExactly("r", "r", "t", "r"));
  }

  @Test
  void truncationIsNotSentToATopicWithSeveralPartitions() throws Exception {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
    try (Admin admin =
        Admin.create(new HashMap<String, Object>(stack.installation().kafkaClient()))) {
      admin.createTopics(List.of(new NewTopic(topic(), 2, (short) 1))).all().get();
    }
    Replica replica = subscribe().awaitReady();

    publisher.run("TRUNCATE t");

    assertThat(replica.awaitReason("KafkaRefused").message()).contains("several partitions");
  }

  @Test
  void partitionsWithKeysOfTheirOwnAreRefused() {
    publisher.run(
        "CREATE TABLE t (id int, p int) PARTITION BY LIST (p)",
        "CREATE TABLE t1 PARTITION OF t (PRIMARY KEY (id)) FOR VALUES IN (1)");

    assertThat(subscribe().awaitReason("UnsupportedTable").message())
        .contains("one key in its topic");
  }

  private Replica subscribe() {
    return pipeline
        .tables("t")
        .messages("")
        .set("messages", Map.of("topic", "changes." + pipeline.name(), "format", "Debezium"))
        .save();
  }

  private String topic() {
    return "changes." + pipeline.name() + ".public.t";
  }
}
