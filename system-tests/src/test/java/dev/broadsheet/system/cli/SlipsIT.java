package dev.broadsheet.system.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.control.FolderResources;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Tokens;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.KafkaProbe;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What a run with its default settings makes of slips in the folder, and of damage to its data. */
@Execution(ExecutionMode.SAME_THREAD)
class SlipsIT {
  private static final int PORT = Ports.free();
  private static final Path FOLDER = Scratch.folder();
  private static final Path DATA = FOLDER.resolve(".broadsheet");
  private static final ApiClient API = Tokens.client(PORT);

  private static Command run;
  private static int count;

  private final String name = "slip" + ++count;
  private final Path file = FOLDER.resolve(name + ".yaml");
  private final Database publisher =
      Postgres.ENGINE.newPublisher().run("CREATE TABLE t (id int PRIMARY KEY)");
  private final Database subscriber = Postgres.ENGINE.newSubscriber();
  private final String yaml = Yaml.pair(name, publisher, subscriber);
  private int rows;

  @BeforeAll
  static void start() throws IOException {
    run = new Command("run", FOLDER, "--port", PORT);
  }

  @AfterAll
  static void stop() {
    run.close();
  }

  @BeforeEach
  void subscribe() {
    Scratch.write(file, yaml);
    awaitWell();
  }

  @Test
  void fileThatIsMovedAwayRunsOnOverARestartUntilItIsDeleted() throws Exception {
    assertThat(delete(1, "publication")).contains("still in the folder, at " + name + ".yaml:");
    Files.delete(file);
    String notice = awaitNotice(this::publication, "no longer in the folder");
    assertThat(Instant.parse(notice.replaceFirst(".*At (\\S+) it will be deleted.*", "$1")))
        .isBetween(Instant.now().plusSeconds(3000), Instant.now().plusSeconds(3600));
    Await.until(
        () ->
            assertThat(run.output())
                .contains(
                    "Publication "
                        + name
                        + ": "
                        + notice.replace(
                            Project.file("broadsheet").toRealPath().toString(), "broadsheet"),
                    "broadsheet delete subscription " + name));
    awaitRow();

    run.close();
    start();
    awaitRow();
    assertThat(awaitNotice(this::publication, "no longer in the folder")).isEqualTo(notice);

    assertThat(delete(0, "subscription")).contains("deleted.");
    assertThat(Postgres.ENGINE.footprint(subscriber)).isEmpty();
    assertThat(delete(0, "publication")).contains("deleted.");
    assertThat(Postgres.ENGINE.footprint(publisher)).isEmpty();
    assertThat(FOLDER).isDirectoryNotContaining("glob:**/.delete-*");
    Await.until(() -> assertThat(copies()).isEmpty());
    assertThat(delete(1, "publication")).contains("there is no publication named " + name);
  }

  @Test
  void typoCutAndMissingSecretCostNothing() throws Exception {
    List<String> footprint = Postgres.ENGINE.footprint(publisher);
    Optional<UUID> uid = subscription().uid();

    Scratch.write(file, yaml.replace("\"name\":\"" + name + "\"", "\"name\":\"typo\""));
    awaitNotice(this::subscription, "no longer in the folder");
    assertThat(new FolderResources(API).named(Kind.Subscription, "typo").reason())
        .isEqualTo("Renamed");
    awaitRow();
    subscribe();

    Scratch.write(file, yaml.substring(0, yaml.lastIndexOf("---")));
    awaitNotice(this::subscription, "no longer in the folder");
    awaitRow();
    subscribe();

    Scratch.write(file, yaml.substring(yaml.indexOf("---", 1)));
    awaitNotice(this::publication, "The Secret " + name + "-from is no longer in the folder");
    awaitRow();
    subscribe();

    assertThat(subscription().uid()).isEqualTo(uid);
    assertThat(Postgres.ENGINE.footprint(publisher)).isEqualTo(footprint);
    assertThat(copies()).isEmpty();
    assertThat(run.output()).contains("Subscription " + name + ": It is back in the folder");
    end();
  }

  @Test
  void deletionThatCannotCleanUpSaysSoAndCanBeAbandoned() throws Exception {
    Scratch.write(file, Yaml.pair(name, publisher.with("port", Ports.free()), subscriber));
    Await.until(() -> assertThat(publication().reason()).isEqualTo("Unreachable"));
    Files.delete(file);

    assertThat(delete(1, "publication")).contains("has not ended", "Unreachable", "--abandon");
    assertThat(new Command("delete", "publication", name, "--abandon", "--port", PORT).finish(0))
        .contains("deleted.");
    assertThat(run.output())
        .contains("deleted without cleaning its database", "pg_drop_replication_slot");
    delete(0, "subscription");
    CommandLineIT.dropSlots(publisher);
  }

  @Test
  void unreadableRecordStopsOnlyItsResourceAndIsNeverADeletion() throws Exception {
    List<String> footprint = Postgres.ENGINE.footprint(publisher);
    UUID subscriptionUid = subscription().uid().orElseThrow();
    String key = "publication/" + publication().uid().orElseThrow();
    write(key, "garbage");
    write("subscription/" + UUID.randomUUID(), "garbage");
    write("publication/no-uid", "garbage");
    Await.until(
        () -> assertThat(run.output()).contains("has been written again", "has been removed"));
    awaitRow();

    // Only a controller that starts after it can take a record for a later release's.
    ProcessHandle distribution =
        run.process()
            .children()
            .filter(it -> it.info().commandLine().orElseThrow().contains("distribution-service"))
            .findFirst()
            .orElseThrow();
    Stack.signal("STOP", distribution);
    write(key, "garbage");
    write("subscription/" + subscriptionUid, "{\"format\": 99}");
    distribution.destroyForcibly();

    Await.until(() -> assertThat(subscription().reason()).isEqualTo("UnknownFormat"));
    publisher.run("INSERT INTO t VALUES (" + ++rows + ")");
    Await.until(
        () -> assertThat(subscription().status("undistributedCommands").asInt()).isEqualTo(1));
    Await.until(() -> assertThat(publication().isReady()).isTrue());

    Scratch.write(
        file,
        yaml.replace(
            "\"name\":\"" + name + "\"",
            "\"annotations\":{\"broadsheet.dev/retry\":\"1\"},\"name\":\"" + name + "\""));
    awaitRow();
    assertThat(Postgres.ENGINE.footprint(publisher)).isEqualTo(footprint);
    end();
  }

  private void end() throws Exception {
    Files.delete(file);
    delete(0, "subscription");
    delete(0, "publication");
  }

  private String delete(int status, String kind) throws Exception {
    return new Command("delete", kind, name, "--port", PORT).finish(status);
  }

  private ResourceView publication() {
    return new FolderResources(API).named(Kind.Publication, name);
  }

  private ResourceView subscription() {
    return new FolderResources(API).named(Kind.Subscription, name);
  }

  private void awaitWell() {
    Await.until(
        () ->
            assertThat(List.of(publication(), subscription()))
                .allSatisfy(
                    it -> {
                      assertThat(it.isReady()).as(it.message()).isTrue();
                      assertThat(it.notices()).noneMatch(notice -> notice.contains("folder"));
                    }));
  }

  private void awaitRow() {
    publisher.run("INSERT INTO t VALUES (" + ++rows + ")");
    Await.until(
        () ->
            assertThat(subscriber.number("SELECT count(*) FROM t"))
                .as(run.output())
                .isEqualTo(rows));
  }

  private static String awaitNotice(Supplier<ResourceView> resource, String text) {
    Await.until(() -> assertThat(resource.get().notices()).anyMatch(it -> it.contains(text)));
    return resource.get().notices().stream()
        .filter(it -> it.contains(text))
        .findFirst()
        .orElseThrow();
  }

  private static List<Path> copies() throws IOException {
    try (Stream<Path> files = Files.walk(DATA.resolve("missing-secrets"))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private static void write(String key, String value) throws IOException {
    KafkaProbe kafka =
        new KafkaProbe(
            Utils.propsToMap(Utils.loadProps(DATA.resolve("kafka-client.properties").toString())));
    kafka.write(kafka.topics(".catalog").get(0), key.getBytes(UTF_8), value.getBytes(UTF_8));
  }
}
