package dev.broadsheet.system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.resources.Api;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Yaml;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The chart on real pods: over the first release's manifests, uninstalled, and installed anew. */
@Isolated
class KubernetesHelmIT {
  private static final String RELEASED = "3cdbc35";
  private static final String SLOTS =
      "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()";

  @Test
  void replicationOutlastsAnUpgradeAnUninstallAndTheRotationOfABorrowedPassword() throws Exception {
    Path old = Scratch.folder();
    Program.run(
            "",
            "git",
            "-C",
            Project.file(""),
            "archive",
            "-o",
            old.resolve("k8s.tar"),
            RELEASED,
            "k8s")
        .succeeded();
    Program.run("", "tar", "-xf", old.resolve("k8s.tar"), "-C", old).succeeded();
    try (Site site = new Site()) {
      site.install(old.resolve("k8s"), RELEASED);
      Database publisher = site.newPublisher();
      Database subscriber = site.newSubscriber();
      Bank.createTables(publisher);
      Site.replicate("bank", publisher, subscriber);
      List<String> slots = publisher.rows(SLOTS);

      try (Loop transfers = Bank.transfers(publisher)) {
        site.helm("--take-ownership", "--force-conflicts");
        transfers.check();
      }
      awaitSame(publisher, subscriber);
      Await.until(
          () ->
              assertThat(Kubectl.get("bsub/copy").at("/status/tables/streaming").asInt())
                  .as("a field that only the new definition has")
                  .isEqualTo(2));

      Program.run("", "helm", "uninstall", "broadsheet", "--namespace", Kubectl.NAMESPACE)
          .succeeded();
      try {
        Await.until(() -> assertThat(Kubectl.get("pods").path("items")).isEmpty());
        publisher.transaction(Bank.transfer(1_000_000));
        assertThat(publisher.rows(SLOTS)).hasSize(1).isEqualTo(slots);
        assertThat(Kubectl.get("broadsheet").path("items"))
            .hasSize(2)
            .allMatch(it -> !it.path("metadata").has("deletionTimestamp"));
      } finally {
        site.helm();
      }
      awaitSame(publisher, subscriber);

      borrowAndRotate(publisher, subscriber);
    }
  }

  /** The Secret "app" has the keys that CloudNativePG writes. */
  private static void borrowAndRotate(Database publisher, Database subscriber) {
    Map<String, String> own = publisher.secret();
    Function<String, String> app =
        password ->
            Yaml.secret(
                "app",
                Map.of(Api.ROLE_LABEL, "publisher"),
                Map.of(
                    "host",
                    own.get("host"),
                    "port",
                    own.get("port"),
                    "dbname",
                    own.get("database"),
                    "user",
                    own.get("username"),
                    "username",
                    own.get("username"),
                    "password",
                    password));
    Map<String, String> borrowing =
        Map.of("type", "postgresql", "tls", "none", "secretRef", "app", "port", "1");
    Kubectl.run("delete secret from");
    Kubectl.apply(
        app.apply(own.get("password"))
            + Yaml.secret("from", Map.of(Api.ROLE_LABEL, "publisher"), borrowing));
    assertThat(Kubectl.awaitReason("pub/bank", "InvalidSecret")).contains("has not allowed");

    Kubectl.run(
        "patch secret from --type=json --patch=[{\"op\":\"remove\",\"path\":\"/data/port\"}]");
    Kubectl.awaitReady("pub/bank");
    publisher.run(
        "ALTER ROLE broadsheet PASSWORD 'rotated'",
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'broadsheet'");
    Kubectl.awaitReason("pub/bank", "AuthenticationFailed");
    Kubectl.apply(app.apply("rotated"));
    publisher.transaction(Bank.transfer(1_000_001));
    awaitSame(publisher, subscriber);
  }

  private static void awaitSame(Database publisher, Database subscriber) {
    for (String table : List.of("bal", "ledger")) {
      List<String> columns = publisher.columns(table);
      Await.until(
          () ->
              assertThat(subscriber.content(table, columns))
                  .isEqualTo(publisher.content(table, columns)));
    }
  }
}
