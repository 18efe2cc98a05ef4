package dev.broadsheet.system.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.cli.local.KafkaVariables;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.system.cli.Command;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Inbox;
import dev.broadsheet.system.harness.KafkaProbe;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.kubernetes.SecuredBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * On a broker with TLS and SCRAM, where every service has only the ACLs that are shipped for it.
 */
@Execution(ExecutionMode.SAME_THREAD)
@Tag("thorough")
class PostgresPullIT {
  private static SecuredBroker broker;
  private static Stack stack;

  @BeforeAll
  static void start() throws Exception {
    broker = new SecuredBroker(Ports.LOOPBACK);
    Map<String, String> settings = new HashMap<>(Map.of("broadsheet.topic-prefix", "broadsheet"));
    String users = broker.admit(Project.documents(Project.text("k8s/overlays/strimzi/users.yaml")));
    for (Service service : Service.values()) {
      login(users, "broadsheet-" + service)
          .forEach((key, value) -> settings.put("%broadsheet-" + service + ".kafka." + key, value));
    }
    // The controller then looks at the sites' catalogs as often.
    settings.put("broadsheet.minimum-retention", "10s");
    settings.put("quarkus.profile", "${quarkus.application.name}");
    stack = new Stack(Path.of("target", "faults-pull.log"), broker.openAddress(), settings);
  }

  @AfterAll
  static void stop() throws IOException {
    stack.close();
    broker.close();
  }

  @Test
  void onlyItsSiteServesAPullSubscriptionAndThatSiteCanReadNothingElse() throws Exception {
    Database publisher =
        Postgres.ENGINE
            .newPublisher()
            .run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    try (Pipeline ours = new Pipeline(stack, publisher).tables("t");
        Pipeline other = new Pipeline(stack, publisher).tables("t")) {
      Replica pulled = ours.replica(Postgres.ENGINE.newSubscriber()).set("site", "shop").save();
      Replica pushed = other.subscribe(Postgres.ENGINE.newSubscriber());
      assertThat(pulled.awaitReason("Pending").message()).contains("at the site shop");
      assertThat(Postgres.ENGINE.footprint(pulled.database())).isEmpty();

      Map<String, String> login =
          login(
              broker.admit(
                  Project.documents(
                      Project.text("examples/site-user.yaml")
                          .replace("SITE", "shop")
                          .replace(
                              "NAME.UID",
                              ours.topic("commands").replace("broadsheet.commands.", "")))),
              "broadsheet-site-shop");
      Path folder = Scratch.folder();
      Scratch.write(
          folder.resolve("secret.yaml"), Yaml.secret(pulled.name(), pulled.database().secret()));
      Map<String, String> environment = KafkaVariables.of(login);
      try (Command site =
          new Command(
              environment, new Object[] {"pull", "shop", folder, "--kafka", broker.address()})) {
        Await.until(
            () -> assertThat(pulled.status().reason()).as(site.output()).isEqualTo("Replicating"));
        publisher.run("INSERT INTO t VALUES (2)");
        assertThat(pulled.awaitSame().check("validate", "1").path("result").asText())
            .isEqualTo("Match");

        assertThat(Files.getPosixFilePermissions(folder.resolve(".broadsheet")))
            .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(folder.resolve(".broadsheet/scratch")).isDirectory();

        KafkaProbe asSite = new KafkaProbe(new HashMap<String, Object>(login));
        assertThat(asSite.topics(""))
            .filteredOn(
                it -> !it.startsWith(ours.topic("commands").replace(".commands.", ".snapshot.")))
            .containsExactlyInAnyOrder(
                "broadsheet.site.shop.catalog",
                "broadsheet.site.shop.ownership",
                "broadsheet.site.shop.progress",
                ours.topic("commands"));
        assertThatThrownBy(() -> asSite.read(other.topic("commands")))
            .isInstanceOf(TopicAuthorizationException.class);
        assertThat(asSite.read("broadsheet.site.shop.catalog"))
            .isNotEmpty()
            .noneMatch(it -> new String(it.value(), UTF_8).contains('"' + other.name() + '"'));

        assertUnreadableEntryIsWrittenAgain(asSite, pulled);
        publisher.run("INSERT INTO t VALUES (3)");
        pulled.awaitSame();
        assertThat(stack.api().problems()).isEmpty();

        assertOnlyItsOwnReportsCount(asSite, pulled, pushed);

        pulled.set("site", null).resume().awaitReady();
        Await.until(
            () ->
                assertThat(asSite.read("broadsheet.site.shop.catalog"))
                    .filteredOn(it -> it.value() == null)
                    .hasSize(2));
      }
    }
  }

  @Test
  void messagesComeOnceAndInOrderThoughApplyIsKilled() throws Exception {
    Database publisher = Postgres.ENGINE.newPublisher();
    try (Pipeline pipeline = Bank.create(new Pipeline(stack, publisher), publisher)) {
      pipeline.messages("changes.bank").save().awaitReady();
      Inbox inbox = Inbox.of(broker.probe(), "changes.bank");
      try (Loop transfers = Bank.transfers(publisher)) {
        for (int kills = 0; kills < 2; kills++) {
          inbox.await(inbox.all().size() + 60);
          stack.kill(Service.APPLY);
        }
        transfers.awaitMore(20);
      }
      inbox.awaitLedger(publisher.number("SELECT count(*) FROM ledger"));
    }
  }

  private static void assertOnlyItsOwnReportsCount(
      KafkaProbe asSite, Replica pulled, Replica pushed) {
    UUID theirs = UUID.fromString(pushed.status().json().at("/metadata/uid").asText());
    asSite.write("broadsheet.site.shop.progress", null, "not a report".getBytes(UTF_8));
    asSite.write(
        "broadsheet.site.shop.progress",
        new byte[] {1},
        Json.write(
            new Report(
                Agent.APPLY,
                theirs,
                1,
                Instant.now(),
                Report.Activity.PAUSED,
                Instant.now(),
                null,
                "forged",
                null,
                List.of(),
                null,
                null,
                null,
                null,
                null)));
    pulled.pause();
    assertThat(broker.probe().read("broadsheet.progress"))
        .noneMatch(it -> it.value() != null && new String(it.value(), UTF_8).contains("forged"));
  }

  private static Map<String, String> login(String secrets, String user) {
    Map<String, String> login =
        new HashMap<>(
            broker.login(
                Project.documents(secrets).stream()
                    .filter(it -> it.at("/metadata/name").asText().equals(user))
                    .findFirst()
                    .orElseThrow()
                    .path("stringData")
                    .path("sasl.jaas.config")
                    .asText()));
    login.put("bootstrap.servers", broker.address());
    return login;
  }

  private static void assertUnreadableEntryIsWrittenAgain(KafkaProbe asSite, Replica pulled) {
    broker
        .probe()
        .write(
            "broadsheet.site.shop.catalog",
            ("subscription/" + pulled.status().uid().orElseThrow()).getBytes(UTF_8),
            "garbage".getBytes(UTF_8));
    assertThat(CatalogView.EMPTY.with(asSite.read("broadsheet.site.shop.catalog")).subscriptions())
        .hasSize(1);
    Await.until(
        () ->
            assertThat(
                    CatalogView.EMPTY
                        .with(asSite.read("broadsheet.site.shop.catalog"))
                        .unreadable())
                .isEmpty());
  }
}
