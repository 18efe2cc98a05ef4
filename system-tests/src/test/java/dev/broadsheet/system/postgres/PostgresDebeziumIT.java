package dev.broadsheet.system.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import java.sql.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

/** What a consumer of Debezium's format needs of PostgreSQL's tables. */
class PostgresDebeziumIT extends Contract {
  private static final String FULL =
      "SELECT relname FROM pg_class WHERE relreplident = 'f' AND relnamespace = 'public'::regnamespace";
  private static final String[] LARGE = {
    "CREATE TABLE t (id int PRIMARY KEY, n int, body text)",
    "ALTER TABLE t ALTER body SET STORAGE EXTERNAL",
    "INSERT INTO t VALUES (1, 1, repeat('x', 9000))"
  };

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

    awaitOperations("r", "r", "t", "r");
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

  @Test
  void onlyTheTablesThatItTakesLogWholeRowsAndOnlyWhileItIsThere() {
    publisher.run(LARGE).run("CREATE TABLE other (id int PRIMARY KEY)");
    Replica replica =
        events(pipeline.wildcards("public"))
            .set("articles", List.of(Map.of("schema", "public", "name", "t")))
            .save()
            .awaitReady();

    Await.until(() -> assertThat(publisher.rows(FULL)).containsExactly("t"));
    pipeline.remove(replica).save();
    Await.until(() -> assertThat(publisher.rows(FULL)).isEmpty());
  }

  @Test
  void updateWithoutItsLargeValueHasTheTableCopiedOnceAndThenStops() {
    publisher.run(LARGE).run("CREATE PUBLICATION theirs FOR TABLE t (id, n)");
    Replica replica = subscribe().awaitReady();
    awaitLackingIdentity();

    publisher.run("UPDATE t SET n = 2");
    awaitOperations("r", "t", "r");
    replica.awaitReady();
    publisher.run("UPDATE t SET n = 3");
    assertThat(replica.awaitReason("ValueNotCarried").message()).contains("REPLICA IDENTITY FULL");

    publisher.run("DROP PUBLICATION theirs");
    Await.until(() -> assertThat(publisher.rows(FULL)).containsExactly("t"));
    replica.annotate("reinitialize", "public.t@1");
    awaitOperations("r", "t", "r", "t", "r");
    publisher.run("UPDATE t SET n = 4");
    awaitOperations("r", "t", "r", "t", "r", "u");
    assertThat(pipeline.kafka().read(topic()))
        .extracting(it -> new String(it.value(), UTF_8))
        .allMatch(it -> it.contains("\"op\":\"t\"") || it.contains("x".repeat(9000)));
  }

  @Test
  void tableWhoseWritesWouldFailOrWhoseKeyWouldGoKeepsItsIdentity() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "CREATE TABLE virt (id int PRIMARY KEY, g int GENERATED ALWAYS AS (id) VIRTUAL)",
        "CREATE TABLE kept (id int PRIMARY KEY, g int GENERATED ALWAYS AS (id) STORED)",
        "CREATE TABLE indexed (id int NOT NULL UNIQUE)",
        "ALTER TABLE indexed REPLICA IDENTITY USING INDEX indexed_id_key",
        "CREATE TABLE later (id int PRIMARY KEY)",
        "CREATE PUBLICATION theirs FOR TABLE kept, t");

    Replica replica =
        events(pipeline.tables("t", "virt", "kept", "indexed", "later")).save().awaitReady();

    Await.until(() -> assertThat(publisher.rows(FULL)).containsExactlyInAnyOrder("t", "later"));
    publisher.run("DELETE FROM virt", "DELETE FROM kept");

    publisher.run(
        "CREATE PUBLICATION narrow FOR TABLE t (id)",
        "ALTER TABLE later ADD g int GENERATED ALWAYS AS (id) VIRTUAL");
    Await.until(() -> assertThat(publisher.rows(FULL)).isEmpty());
    publisher.run("DELETE FROM t", "DELETE FROM later");
    replica.awaitReady();
  }

  @Test
  void pausedPublicationStillTakesBackAnIdentityThatStopsWrites() {
    publisher.run(LARGE);
    subscribe().awaitReady();
    Await.until(() -> assertThat(publisher.rows(FULL)).containsExactly("t"));
    pipeline.set("paused", true).save().awaitReason("Paused");

    publisher.run("ALTER TABLE t ADD g int GENERATED ALWAYS AS (id) VIRTUAL");
    pipeline.set("snapshot", Map.of("parallelism", 1)).save();

    Await.until(() -> assertThat(publisher.rows(FULL)).isEmpty());
    assertThat(publisher.rows("SELECT tablename FROM pg_publication_tables")).contains("t");
  }

  @Test
  void changeWhoseKeyHasSinceBeenRenamedIsNotSentWithoutOne() {
    publisher.run(LARGE);
    subscribe().awaitReady();
    Await.until(() -> assertThat(publisher.rows(FULL)).containsExactly("t"));

    pipeline.whileCutOff(() -> publisher.run("UPDATE t SET n = 2", "ALTER TABLE t RENAME id TO k"));

    Await.until(
        () ->
            assertThat(pipeline.kafka().read(topic()))
                .last()
                .satisfies(
                    it -> {
                      assertThat(it.value()).asString(UTF_8).contains("\"n\":2");
                      assertThat(it.key()).isNotNull();
                    }));
  }

  @Test
  void lockedTableHoldsUpNoOtherSubscription() throws Exception {
    publisher.run(LARGE);
    Replica tables = pipeline.tables("t").subscribe(subscriber);

    try (Connection reader = publisher.connect()) {
      reader.setAutoCommit(false);
      Database.run(reader, "LOCK TABLE t IN ACCESS SHARE MODE");
      events(pipeline).save();
      awaitLackingIdentity();
      publisher.run("UPDATE t SET n = 2");
      tables.awaitSame();
    }

    Await.until(() -> assertThat(publisher.rows(FULL)).containsExactly("t"));
  }

  private void awaitLackingIdentity() {
    Await.until(
        () ->
            assertThat(pipeline.status().notices())
                .anyMatch(it -> it.startsWith("public.t lacks REPLICA IDENTITY FULL")));
  }

  private void awaitOperations(String... operations) {
    Await.until(
        () ->
            assertThat(pipeline.kafka().read(topic()))
                .extracting(
                    it -> new String(it.value(), UTF_8).replaceFirst(".*\"op\":\"(.)\".*", "$1"))
                .containsExactly(operations));
  }

  private Replica subscribe() {
    return events(pipeline.tables("t")).save();
  }

  private Replica events(Pipeline published) {
    return published
        .messages("")
        .set("messages", Map.of("topic", "changes." + pipeline.name(), "format", "Debezium"));
  }

  private String topic() {
    return "changes." + pipeline.name() + ".public.t";
  }
}
