package dev.broadsheet.system.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.resources.Api;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One installation's life on real pods, in order, under a load of bank transfers. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Execution(ExecutionMode.SAME_THREAD)
class KubernetesIT {
  private static final String BANK = "publication/bank";
  private static final String COPY = "subscriptions.broadsheet.dev/copy";

  private final List<Database> copies = new ArrayList<>();
  private Site site;
  private Database publisher;
  private Database subscriber;
  private Loop transfers;
  private Loop auditor;

  @BeforeAll
  void install() throws Exception {
    site = new Site();
    site.install();
    publisher = site.newPublisher();
    Bank.createTables(publisher);
    transfers = Bank.transfers(publisher);
  }

  @AfterAll
  void uninstall() throws IOException {
    if (site != null) {
      site.close();
    }
  }

  @Order(1)
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Publication | publisher: {secretName: s}, articels: [] | unknown field",
        "Publication | publisher: {secretName: s}, articles: [] | at least 1",
        "Publication | publisher: {secretName: s}, capture: {method: CDC}, articles: [{schema: a, name: b}] | Unsupported value",
        "Publication | publisher: {secretName: s}, capture: {method: Log, scan: Broadsheet}, articles: [{schema: a, name: b}] | needs method: Cdc",
        "Publication | type: PeerToPeer, publisher: {secretName: s}, articles: [{schema: a, name: b}] | nodeId goes with",
        "Subscription | publication: p, subscriber: {secretName: s}, writeBack: Immediate | link goes with",
        "Subscription | subscriber: {secretName: s} | spec.publication: Required",
        "Subscription | publication: p | either subscriber or messages.topic",
        "Subscription | publication: p, subscriber: {secretName: s}, messages: {topic: t} | either subscriber or messages.topic",
        "Subscription | publication: p, subscriber: {secretName: s}, messages: {} | either topic or service",
        "Subscription | publication: p, subscriber: {secretName: s}, site: a.b | should match",
        "Subscription | publication: p, subscriber: {secretName: s}, initialize: None, existingTables: Replace | needs initialize: Snapshot"
      })
  void misspeltOrContradictoryResourceIsRefused(String kind, String spec, String said) {
    Program refused =
        Kubectl.attempt(
            "apply -f -",
            "apiVersion: broadsheet.dev/v1alpha1\nkind: "
                + kind
                + "\nmetadata: {name: x}\nspec: {"
                + spec
                + "}");

    assertThat(refused.status()).isNotZero();
    assertThat(refused.output()).contains(said);
  }

  @Order(2)
  @Test
  void resourcesBecomeReadyOnceTheirSecretsAreLabelled() {
    Kubectl.apply(secret("bank", publisher, "subscriber") + publication("bank"));
    assertThat(Kubectl.awaitReason(BANK, "SecretNotFound"))
        .contains("broadsheet.dev/role: publisher");

    Kubectl.apply(secret("bank", publisher, "publisher"));
    subscriber = subscribe("copy");
    Kubectl.awaitReady(BANK + " " + COPY);

    auditor = Bank.auditor(subscriber);
    awaitProgress();
    assertThat(Kubectl.run("get bsub"))
        .containsPattern("(?s)READY.*UNDISTRIBUTED.*copy .*bank .*True");
    assertThat(Kubectl.get(COPY).at("/spec/existingTables").asText()).isEqualTo("Fail");
    assertThat(Kubectl.run("explain publication.spec.articles")).contains("case-sensitive");
    assertThat(Kubectl.run("events --for " + BANK))
        .containsPattern("(?s)Warning +SecretNotFound.*Normal +Replicating");
  }

  @Order(3)
  @Test
  void eachServiceHasOnlyItsOwnRights() {
    assertThat(Kubectl.may("capture", "list secrets")).isTrue();
    assertThat(Kubectl.may("capture", "list secrets --namespace default")).isFalse();
    assertThat(Kubectl.may("apply", "patch publications")).isFalse();
    assertThat(Kubectl.may("distribution", "list secrets")).isFalse();
  }

  @Order(4)
  @Test
  void deletingEachPodLosesNothingAndHistorySurvives() {
    String firstApplier = Kubectl.pods(Service.APPLY).get(0);
    for (Service service : Service.values()) {
      Kubectl.run("delete pod " + Kubectl.pods(service).get(0));
      Kubectl.awaitRollouts();
      awaitProgress();
    }

    assertThat(Kubectl.api("publications/broadsheet/bank/history").findValuesAsText("reason"))
        .contains("SecretNotFound");
    assertThat(Kubectl.api("subscriptions/broadsheet/copy/history").findValuesAsText("instance"))
        .startsWith(Kubectl.pods(Service.APPLY).get(0))
        .endsWith(firstApplier);
  }

  @Order(5)
  @Test
  void twoReplicasShareTheWorkAndTakeOver() {
    Kubectl.run("scale deployments --all --replicas=2");
    Kubectl.awaitRollouts();
    // A resource's place follows from its UID, so it may take a few.
    Set<String> appliers = new HashSet<>();
    for (int n = 1; appliers.size() < 2; n++) {
      assertThat(n).as("subscriptions, all on " + appliers).isLessThan(16);
      subscribe("copy" + n);
      Kubectl.awaitReady("bsub/copy" + n);
      appliers.add(Kubectl.owner("subscriptions/broadsheet/copy" + n, "apply"));
    }

    Map<Service, Supplier<String>> owners =
        Map.of(
            Service.CAPTURE, () -> Kubectl.owner("publications/broadsheet/bank", "capture"),
            Service.DISTRIBUTION,
                () -> Kubectl.owner("publications/broadsheet/bank", "distribution"),
            Service.APPLY, () -> Kubectl.owner("subscriptions/broadsheet/copy", "apply"));
    for (Service service : Service.values()) {
      String victim = owners.get(service).get();
      List<String> before = Kubectl.pods(service);
      // The pod that goes is the cheaper one, and none replaces it.
      Kubectl.run("annotate pod " + victim + " controller.kubernetes.io/pod-deletion-cost=-1");
      Kubectl.run("scale --replicas=1 deployment/broadsheet-" + service);
      Await.until(() -> assertThat(owners.get(service).get()).isIn(before).isNotEqualTo(victim));
      awaitProgress();
    }
    Kubectl.run("scale deployments --all --replicas=2");
    Kubectl.awaitRollouts();
  }

  @Order(6)
  @Test
  void newLeaderGoesOnWritingStatuses() {
    String leader = Kubectl.get("lease/broadsheet").at("/spec/holderIdentity").asText();
    Kubectl.run("delete pod --force --grace-period=0 " + leader);

    Kubectl.run("patch " + COPY + " --type=merge -p {\"spec\":{\"paused\":true}}");
    Kubectl.awaitReason(COPY, "Paused");
    Kubectl.run("patch " + COPY + " --type=merge -p {\"spec\":{\"paused\":false}}");
    Kubectl.awaitReady(COPY);

    assertThat(Kubectl.get(COPY).at("/status/observedGeneration").asInt()).isEqualTo(3);
    assertThat(Kubectl.get("lease/broadsheet").at("/spec/holderIdentity").asText())
        .isNotEqualTo(leader);
    Kubectl.awaitRollouts();
  }

  @Order(7)
  @Test
  void rotatedPasswordTakesEffectWithoutARestart() {
    String pods =
        "get pods --field-selector=status.phase=Running -l app.kubernetes.io/name=broadsheet-capture -o jsonpath={..containerID}";
    String before = Kubectl.run(pods);
    publisher.run(
        "ALTER ROLE broadsheet PASSWORD 'rotated'",
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'broadsheet'");
    Kubectl.awaitReason(BANK, "AuthenticationFailed");

    publisher = publisher.with("password", "rotated");
    Kubectl.apply(secret("bank", publisher, "publisher"));

    Kubectl.awaitReady(BANK);
    awaitProgress();
    assertThat(Kubectl.run(pods)).isEqualTo(before);
  }

  @Order(8)
  @Test
  void blockedOrUnreachableSubscriberIsNamedAndMakesNoPodUnready() throws SQLException {
    Database other = copies.get(1);
    try (Connection blocker = other.connect()) {
      blocker.setAutoCommit(false);
      Database.run(blocker, "LOCK TABLE bal");
      String id = Database.rows(blocker, "SELECT pg_backend_pid()").get(0);
      assertThat(Kubectl.awaitReason("bsub/copy1", "Blocked")).contains("process " + id);
    }
    Kubectl.apply(secret("copy1", other.with("port", Ports.free()), "subscriber"));
    Kubectl.awaitReason("bsub/copy1", "Unreachable");

    awaitProgress();
    for (String pod : Kubectl.pods(Service.APPLY)) {
      Kubectl.run("get --raw /api/v1/namespaces/broadsheet/pods/" + pod + ":9000/proxy/q/health");
    }
    Kubectl.apply(secret("copy1", other, "subscriber"));
  }

  @Order(9)
  @Test
  void catalogOfAnotherInstallationIsLeftAlone() {
    List<String> topics = site.kafka().topics(".bank.");
    String catalog = "broadsheet.catalog";
    byte[] key = "installation".getBytes(UTF_8);
    byte[] ours = Json.write(Kubectl.get("namespace/broadsheet").at("/metadata/uid").asText());

    site.kafka().write(catalog, key, Json.write("another"));

    Kubectl.run("wait --for=condition=Ready=false --timeout=60s pods --all");
    assertThat(Kubectl.awaitReason(BANK, "Pending")).contains("distribution service's log");
    assertThat(Kubectl.run("logs deployment/broadsheet-distribution"))
        .contains("BROADSHEET_TOPIC_PREFIX");

    site.kafka().write(catalog, key, ours);

    Kubectl.awaitReady(BANK + " " + COPY);
    awaitProgress();
    assertThat(site.kafka().topics(".bank."))
        .containsAll(topics.stream().filter(it -> !it.contains(".snapshot.")).toList());
  }

  @Order(10)
  @Test
  void annotationValidatesAndTheStatusNamesTheRow() {
    Database other = copies.get(1).run("INSERT INTO bal VALUES (-1, 0)");
    assertThat(check("validate", "bsub/copy1", "1").at("/sample/0/key").asText())
        .isEqualTo("(id = -1)");
    assertThat(check("repair", "bsub/copy1", "public.bal@2").path("repairedRows").asInt())
        .isEqualTo(1);
    assertThat(other.rows("SELECT id FROM bal WHERE id < 0")).isEmpty();
  }

  @Order(11)
  @Test
  void lossOfAllKafkaDataIsMadeGoodByRepair() throws Exception {
    Kubectl.run("scale deployments --all --replicas=0");
    Kubectl.run("wait --for=delete --timeout=120s pods --all");
    for (String topic : site.kafka().topics("broadsheet.")) {
      site.kafka().deleteTopic(topic);
    }
    Kubectl.run("scale deployments --all --replicas=1");
    Kubectl.awaitRollouts();
    for (String copy : Kubectl.run("get bsub -o name").strip().lines().toList()) {
      Kubectl.awaitReason(copy, "HistoryDiffers");
      assertThat(check("repair", copy, "lost").path("result").asText()).isEqualTo("Match");
      Kubectl.awaitReady(copy);
    }
    awaitProgress();
  }

  @Order(12)
  @Test
  void everyCopyMatchesThePublisher() throws Exception {
    transfers.close();

    for (Database copy : copies) {
      for (String table : List.of("bal", "ledger")) {
        List<String> columns = publisher.columns(table);
        Await.until(
            () ->
                assertThat(copy.content(table, columns).equals(publisher.content(table, columns)))
                    .as(table)
                    .isTrue());
      }
    }
    auditor.close();
  }

  @Order(13)
  @Test
  void publicationWhoseDatabaseIsGoneStaysUntilAbandoned() {
    Database lost =
        site.newPublisher()
            .with("password", publisher.secret().get("password"))
            .run("CREATE TABLE t (id int PRIMARY KEY)");
    Kubectl.apply(secret("lost", lost, "both") + publication("lost"));
    Kubectl.awaitReady("pub/lost");
    Kubectl.apply(secret("lost", lost.with("port", Ports.free()), "both"));

    Kubectl.run("delete --wait=false pub/lost");
    Await.until(
        () ->
            assertThat(Kubectl.ready("pub/lost").path("message").asText())
                .contains("cannot be deleted yet", "pg_drop_replication_slot"));
    Kubectl.run("annotate pub/lost broadsheet.dev/abandon=true");

    Kubectl.run("wait --for=delete --timeout=120s pub/lost");
    assertThat(site.kafka().topics(".lost.")).isEmpty();
  }

  @Order(13)
  @Test
  void subscriberWritesBackAndItsHubIsGoneBeforeItsPublication() {
    Database head =
        site.newPublisher()
            .with("password", publisher.secret().get("password"))
            .run("CREATE TABLE t (id int PRIMARY KEY)");
    Database branch = site.newSubscriber();
    Kubectl.apply(
        secret("head", head, "both")
            + publication("head")
            + secret("branch", branch, "subscriber")
            + Yaml.resource(
                "Subscription",
                "branch",
                Map.of(
                    "publication",
                    "head",
                    "subscriber",
                    Map.of("secretName", "branch"),
                    "writeBack",
                    "Queued")));
    Kubectl.awaitReady("pub/head bsub/branch");
    branch.run("INSERT INTO t VALUES (1)");
    Await.until(() -> assertThat(head.rows("SELECT id FROM t")).containsExactly("1"));

    Kubectl.run("delete --timeout=120s pub/head bsub/branch");
    assertThat(Postgres.ENGINE.footprint(head)).isEmpty();
    assertThat(Postgres.ENGINE.footprint(branch)).isEmpty();
  }

  @Order(14)
  @Test
  void publicationCreatedAgainUnderItsNameIsANewOne() {
    List<String> topics = site.kafka().topics(".bank.");

    Kubectl.run("delete --timeout=120s " + BANK);
    Kubectl.apply(publication("bank"));

    Kubectl.awaitReady(BANK);
    Kubectl.awaitReason(COPY, "PublicationReplaced");
    assertThat(site.kafka().topics(".bank.")).hasSize(2).doesNotContainAnyElementsOf(topics);
  }

  @Order(15)
  @Test
  void deletionLeavesNothingBehindEvenWhenTheSecretsGoFirst() {
    // The record of what the repairs replaced is meant to stay.
    copies.forEach(copy -> copy.run("DROP TABLE IF EXISTS broadsheet.conflict"));
    Kubectl.run("delete secrets -l broadsheet.dev/role");
    Kubectl.run("delete broadsheet --all --timeout=120s");

    assertThat(site.kafka().topics("broadsheet."))
        .containsExactlyInAnyOrder(
            "broadsheet.catalog", "broadsheet.progress", "broadsheet.ownership");
    assertThat(Postgres.ENGINE.footprint(publisher)).isEmpty();
    assertThat(copies).allSatisfy(copy -> assertThat(Postgres.ENGINE.footprint(copy)).isEmpty());
    assertThat(subscriber.number("SELECT count(*) FROM ledger")).isPositive();
  }

  private Database subscribe(String name) {
    Database database = site.newSubscriber();
    copies.add(database);
    Kubectl.apply(
        secret(name, database, "subscriber")
            + Yaml.resource(
                "Subscription",
                name,
                Map.of("publication", "bank", "subscriber", Map.of("secretName", name))));
    return database;
  }

  private static JsonNode check(String request, String subscription, String value) {
    Kubectl.run(
        "annotate --overwrite " + subscription + " broadsheet.dev/" + request + "=" + value);
    Await.until(
        () -> {
          JsonNode status = Kubectl.get(subscription).at("/status/validation");
          assertThat(status.path("request").asText()).isEqualTo(value);
          assertThat(status.path("result").asText()).isNotEqualTo("Running");
        });
    return Kubectl.get(subscription).at("/status/validation");
  }

  /** Waits until a transfer made from now on has arrived. */
  private void awaitProgress() {
    long written = publisher.number("SELECT max(n) FROM ledger");
    Await.until(
        () -> assertThat(subscriber.number("SELECT max(n) FROM ledger")).isGreaterThan(written));
  }

  private static String secret(String name, Database database, String role) {
    return Yaml.secret(name, Map.of(Api.ROLE_LABEL, role), database.secret());
  }

  private static String publication(String name) {
    return Yaml.resource(
        "Publication",
        name,
        Map.of(
            "publisher",
            Map.of("secretName", name),
            "articles",
            List.of(Map.of("schema", "public", "name", "*"))));
  }
}
