package dev.broadsheet.system.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.KafkaProbe;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.harness.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Resources start, stop, report and go as they should. */
public abstract class LifecycleContract extends Contract {
  protected LifecycleContract(TestEngine engine) {
    super(engine);
  }

  @BeforeEach
  void createTable() {
    publisher.run(
        "CREATE TABLE cust (id int PRIMARY KEY, name varchar(20))",
        "INSERT INTO cust SELECT n, 'old' FROM " + engine.series(9));
    pipeline.tables("cust");
  }

  @Test
  void missingRowStopsOnlyItsSubscriptionAndIsNamed() {
    Replica drifted = pipeline.subscribe(subscriber);
    Replica healthy = pipeline.subscribe(engine.newSubscriber());
    subscriber.run("DELETE FROM cust WHERE id = 5");

    drifted.inOneGroup(
        () -> {
          publisher.run("UPDATE cust SET name = 'before' WHERE id = 1");
          // Otherwise net changes would merge the three.
          healthy.awaitSame();
          publisher.transaction(
              "UPDATE cust SET name = 'with' WHERE id = 2",
              "UPDATE cust SET name = 'with' WHERE id = 5");
          healthy.awaitSame();
          publisher.run("UPDATE cust SET name = 'after' WHERE id = 3");
          healthy.awaitSame();
        });

    ResourceView status = drifted.awaitReason("RowNotFound");
    assertThat(status.phase()).isEqualTo("Stopped");
    assertThat(status.message())
        .containsPattern(
            "UPDATE of \\w+.cust \\(id = 5\\) at \\S+ found no row.*Put that row back");
    assertThat(subscriber.rows("SELECT name FROM cust WHERE id <= 3 ORDER BY id"))
        .containsExactly("before", "old", "old");
    Await.until(
        () -> assertThat(drifted.status().status("undistributedCommands").asLong()).isEqualTo(3));
    assertThat(healthy.status().isReady()).isTrue();

    subscriber.run("INSERT INTO cust VALUES (5, 'old')");
    drifted.awaitSame().awaitReady();
  }

  @Test
  void duplicateKeyIsNamed() {
    Replica replica = pipeline.subscribe(subscriber);
    subscriber.run("INSERT INTO cust VALUES (11, 'local')");

    publisher.run("INSERT INTO cust VALUES (10, 'new'), (11, 'new'), (12, 'new')");

    assertThat(replica.awaitReason("DuplicateKey").message())
        .contains("INSERT of", "cust (id = 11)");
    assertThat(subscriber.rows("SELECT id FROM cust WHERE id > 9")).containsExactly("11");
    subscriber.run("DELETE FROM cust WHERE id = 11");
    replica.awaitSame();

    Await.until(
        () ->
            assertThat(
                    stack
                        .api()
                        .history("subscriptions", "default", replica.name())
                        .findValuesAsText("outcome"))
                .startsWith("Running", "Failed"));
  }

  @Test
  void pausedSubscriptionShowsItsBacklogAndLatency() {
    Replica replica = pipeline.subscribe(subscriber).pause();

    publisher.run("UPDATE cust SET name = 'new'");

    Await.until(
        () -> assertThat(replica.status().status("undistributedCommands").asLong()).isEqualTo(9));
    Await.until(
        () -> assertThat(replica.status().status("latencySeconds").asDouble()).isGreaterThan(2));
    assertThat(subscriber.rows("SELECT DISTINCT name FROM cust")).containsExactly("old");
    replica.resume().awaitSame();
    Await.until(
        () -> assertThat(replica.status().status("undistributedCommands").asLong(-1)).isZero());
    assertThat(replica.status().status("deliveredCommands").asLong()).isEqualTo(9);
  }

  @Test
  void tableWithRowsIsRefusedUntilReplaceIsAskedFor() {
    subscriber.run(
        "CREATE TABLE cust (id int PRIMARY KEY, name varchar(20))",
        "INSERT INTO cust VALUES (77, 'mine')");
    Replica replica = pipeline.replica(subscriber).save();

    assertThat(replica.awaitReason("TableNotEmpty").message())
        .contains("cust", "existingTables: Replace");
    assertThat(subscriber.rows("SELECT * FROM cust")).containsExactly("77,mine");

    replica.set("existingTables", "Replace").save().awaitReady().awaitSame();
  }

  @Test
  void narrowerColumnIsRefusedRatherThanCut() {
    subscriber.run("CREATE TABLE cust (id int PRIMARY KEY, name varchar(2))");
    Replica replica = pipeline.replica(subscriber).save();

    assertThat(replica.awaitReason("TypeMismatch").message()).contains("name", "(20)", "(2)");

    subscriber.run("DROP TABLE cust");
    replica.awaitReady().awaitSame();
  }

  @Test
  void subscriberThatHasTheRowsStartsAfterThemEvenIfCaptureIsBehind() {
    pipeline.save().awaitReady();
    pipeline.through(publisher.with("port", Ports.free())).save().awaitReason("Unreachable");
    publisher.run("INSERT INTO cust VALUES (10, 'old')");
    subscriber.run(
        "CREATE TABLE cust (id int PRIMARY KEY, name varchar(20))",
        "INSERT INTO cust SELECT n, 'old' FROM " + engine.series(10));

    Replica replica = pipeline.replica(subscriber).set("initialize", "None").save();
    replica.awaitReason("PublicationNotReady");
    pipeline.through(publisher).save();
    replica.awaitReady();
    publisher.run("UPDATE cust SET name = 'new' WHERE id > 8");

    replica.awaitSame();
  }

  @Test
  void subscriberThatHasTheRowsTakesNoRepeatOfWhatCameBeforeIt() {
    pipeline.save().awaitReady();
    publisher.run("INSERT INTO cust VALUES (10, 'old')");
    subscriber.run(
        "CREATE TABLE cust (id int PRIMARY KEY, name varchar(20))",
        "INSERT INTO cust SELECT n, 'old' FROM " + engine.series(10));
    Replica replica = pipeline.replica(subscriber).set("initialize", "None").pause();
    String catalog = pipeline.sharedTopic("catalog");
    Await.until(
        () ->
            assertThat(pipeline.kafka().read(catalog))
                .as("the subscription has been bound")
                .anyMatch(
                    it ->
                        it.value() != null
                            && new String(it.value(), UTF_8)
                                .matches(".*\"" + replica.name() + "\".*\"start\":\\{.*")));
    pipeline.kafka().repeat(pipeline.topic("commands"));
    publisher.run("UPDATE cust SET name = 'new' WHERE id > 8");
    replica.resume().awaitSame();
  }

  @Test
  void unknownFieldIsNamedAndMendingItIsEnough() {
    pipeline.set("articels", List.of());
    Replica replica = pipeline.replica(subscriber).save();

    ResourceView status = pipeline.awaitReason("UnknownField");
    assertThat(status.phase()).isEqualTo("Stopped");
    assertThat(status.message()).contains(pipeline.name() + ".yaml:", "spec.articels", "articles");
    replica.awaitReason("PublicationNotFound");

    pipeline.set("articels", null).save();
    replica.awaitReady().set("pausd", true).save().awaitReason("UnknownField");
    publisher.run("UPDATE cust SET name = 'new'");
    replica.awaitSame();
  }

  @Test
  void missingSecretAndTableAreNamedAndMendingThemIsEnough() {
    pipeline.tables("cust", "later").set("publisher", Map.of("secretName", "nowhere"));
    Replica replica = pipeline.replica(subscriber).save();
    assertThat(pipeline.awaitReason("SecretNotFound").message()).contains("nowhere", "secretName");

    pipeline.set("publisher", Map.of("secretName", pipeline.name())).save();
    assertThat(pipeline.awaitReason("TableNotFound").message()).contains("later", "spec.articles");
    replica.awaitReason("PublicationNotReady");

    publisher.run("CREATE TABLE later (id int PRIMARY KEY)");
    replica.awaitReady().awaitSame();
  }

  @Test
  void wrongPasswordAndUnreachableHostAreNamedAndNoPasswordLeaks() throws IOException {
    String wrong = "not-the-password-" + UUID.randomUUID();
    pipeline.through(publisher.with("password", wrong));
    Replica replica = pipeline.replica(subscriber.with("port", Ports.free())).save();

    ResourceView refused = pipeline.awaitReason("AuthenticationFailed");
    ResourceView unreachable = replica.awaitReason("Unreachable");
    assertThat(refused.phase()).isEqualTo("Stopped");
    assertThat(refused.message()).contains("password in the Secret");
    assertThat(unreachable.phase()).isEqualTo("Retrying");
    assertThat(unreachable.message()).contains("host and port in the Secret");

    pipeline.through(publisher);
    replica.through(subscriber).save().awaitReady().awaitSame();
    KafkaProbe kafka = pipeline.kafka();
    String stored =
        Stream.of("catalog", "progress")
            .flatMap(kind -> kafka.read(pipeline.sharedTopic(kind)).stream())
            .filter(record -> record.value() != null)
            .map(record -> new String(record.value(), UTF_8))
            .collect(joining());
    assertThat(stored).contains(pipeline.name());
    assertThat(stored + refused.json() + Files.readString(Stack.LOG))
        .doesNotContain(wrong, publisher.secret().get("password"));
  }

  @Test
  void secondSubscriptionIntoTheSameDatabaseIsRefused() {
    pipeline.subscribe(subscriber);

    assertThat(
            pipeline
                .replica(subscriber)
                .set("existingTables", "Replace")
                .save()
                .awaitReason("AlreadySubscribed")
                .phase())
        .isEqualTo("Stopped");
  }

  @Test
  void publishersOwnDatabaseIsNeverWrittenTo() {
    pipeline
        .replica(publisher)
        .set("existingTables", "Replace")
        .save()
        .awaitReason("SubscriberIsPublisher");

    assertThat(publisher.number("SELECT count(*) FROM cust")).isEqualTo(9);
  }

  @Test
  void twoPublicationsOfOneDatabaseShareASubscriber() throws IOException {
    assumeFalse(engine.decodesLog(), "a log has one reader");
    publisher.run("CREATE TABLE other (id int PRIMARY KEY)");
    try (Pipeline second = new Pipeline(publisher).tables("other")) {
      List<Replica> replicas =
          List.of(pipeline.replica(subscriber).save(), second.replica(subscriber).save());
      replicas.forEach(Replica::awaitReady);

      publisher.transaction("INSERT INTO other VALUES (1)", "DELETE FROM cust WHERE id = 1");

      replicas.forEach(Replica::awaitSame);
    }
  }

  @Test
  void deletedCommandsAreNamedAsMissing() throws Exception {
    Replica replica = pipeline.subscribe(subscriber).pause();
    publisher.run("DELETE FROM cust WHERE id = 1");
    Await.until(
        () -> assertThat(replica.status().status("undistributedCommands").asLong()).isEqualTo(1));
    pipeline.kafka().deleteRecords(pipeline.topic("commands"));
    publisher.run("DELETE FROM cust WHERE id = 2");

    assertThat(replica.resume().awaitReason("CommandsMissing").phase()).isEqualTo("Stopped");
    assertThat(subscriber.number("SELECT count(*) FROM cust")).isEqualTo(9);
  }

  @Test
  void deletionLeavesOnlyTheRowsEvenWhenTheSecretsGoToo() throws IOException {
    pipeline.subscribe(subscriber);
    String topics = "." + pipeline.name() + ".";
    Await.until(
        () ->
            assertThat(pipeline.kafka().topics(topics))
                .as("the snapshot goes once loaded")
                .hasSize(engine.comparesSnapshots() ? 3 : 2));
    assertThat(engine.footprint(publisher).isEmpty()).isEqualTo(engine.comparesSnapshots());
    assertThat(engine.footprint(subscriber)).isNotEmpty();

    pipeline.close();

    Await.until(
        () ->
            assertThat(stack.api().publications())
                .noneMatch(it -> it.name().equals(pipeline.name())));
    Await.until(() -> assertThat(engine.footprint(subscriber)).isEmpty());
    assertThat(engine.footprint(publisher)).isEmpty();
    assertThat(pipeline.kafka().topics(topics)).isEmpty();
    assertThat(publisher.number("SELECT count(*) FROM cust")).isEqualTo(9);
    assertThat(subscriber.number("SELECT count(*) FROM cust")).isEqualTo(9);
  }

  @Test
  void publicationWhoseTopicWasDeletedCanStillBeRemoved() throws Exception {
    pipeline.save().awaitReady();
    pipeline.kafka().deleteTopic(pipeline.topic("log"));

    pipeline.close();

    Await.until(() -> assertThat(pipeline.kafka().topics("." + pipeline.name() + ".")).isEmpty());
    assertThat(engine.footprint(publisher)).isEmpty();
  }
}
