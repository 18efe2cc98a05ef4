package dev.broadsheet.system.kubernetes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.resources.Api;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.KafkaProbe;
import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.postgres.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Broadsheet installed in a cluster from the Strimzi overlay, with its broker and databases on this
 * machine.
 */
final class Site implements AutoCloseable {
  private static final String IMAGES =
      System.getProperty("kubernetes.images", "localhost/broadsheet");
  private static final String TAG =
      System.getProperty("kubernetes.tag", System.getProperty("broadsheet.tag"));

  private final String host = System.getProperty("kubernetes.host");
  private final Path overlay = Scratch.folder();
  private final SecuredBroker broker;
  private final PostgresServer publishers;
  private final PostgresServer subscribers;

  Site() throws Exception {
    assertThat(System.getenv("KUBECONFIG"))
        .as("KUBECONFIG, for a cluster that is only for tests")
        .isNotNull();
    assertThat(host).as("-Dkubernetes.host, this machine's address as pods reach it").isNotNull();
    assertThat(
            Kubectl.run(
                "get --ignore-not-found crd/publications.broadsheet.dev namespace/"
                    + Kubectl.NAMESPACE))
        .as("an installation that is already there")
        .isEmpty();
    broker = new SecuredBroker(host);
    publishers = server();
    subscribers = server();
  }

  void install() throws Exception {
    install(Project.file("k8s"), TAG);
  }

  /** Takes a folder like k8s, and the tag of the images that go with it. */
  void install(Path manifests, String tag) throws Exception {
    String images =
        Stream.of(Service.values())
            .map(
                it ->
                    "{name: localhost/broadsheet/%s-service, newName: %s/%1$s-service, newTag: '%s'}"
                        .formatted(it, IMAGES, tag))
            .collect(joining(", "));
    Files.writeString(
        overlay.resolve("kustomization.yaml"),
        """
        resources: [%s]
        images: [%s]
        configMapGenerator:
          - {name: broadsheet-settings, namespace: broadsheet, behavior: merge, literals: ['KAFKA_BOOTSTRAP_SERVERS=%s', BROADSHEET_REPLICATION_FACTOR=1]}
        patches:
          - target: {kind: KafkaUser}
            patch: '{apiVersion: kafka.strimzi.io/v1, kind: KafkaUser, metadata: {name: any}, $patch: delete}'
        """
            .formatted(
                overlay.toRealPath().relativize(manifests.resolve("overlays/strimzi").toRealPath()),
                images,
                broker.address()));
    assertThat(Kubectl.run("apply -k " + overlay)).doesNotContain("Warning");
    Kubectl.apply(broker.admit(Project.documents(Project.text("k8s/overlays/strimzi/users.yaml"))));
    Kubectl.awaitRollouts();
  }

  /** Installs or upgrades the chart, with the values that match the overlay. */
  void helm(String... options) {
    String values =
        "image.repository=%s,image.tag=%s,kafka.bootstrapServers=%s,kafka.replicationFactor=1,kafka.strimzi.enabled=true,kafka.strimzi.createUsers=false"
            .formatted(IMAGES, TAG, broker.address());
    Program.run(
            "",
            Stream.concat(
                    Stream.of(
                        "helm",
                        "upgrade",
                        "--install",
                        "broadsheet",
                        Project.file("k8s"),
                        "--namespace",
                        Kubectl.NAMESPACE,
                        "--set",
                        values),
                    Stream.of(options))
                .toArray())
        .succeeded();
    Kubectl.awaitRollouts();
  }

  /**
   * Publishes every table, with the Secrets "from" and "to", and waits for the Subscription "copy".
   */
  static void replicate(String publication, Database publisher, Database subscriber) {
    Kubectl.apply(
        Yaml.secret("from", Map.of(Api.ROLE_LABEL, "publisher"), publisher.secret())
            + Yaml.secret("to", Map.of(Api.ROLE_LABEL, "subscriber"), subscriber.secret())
            + Yaml.resource(
                "Publication",
                publication,
                Map.of(
                    "publisher",
                    Map.of("secretName", "from"),
                    "articles",
                    List.of(Map.of("schema", "public", "name", "*"))))
            + Yaml.resource(
                "Subscription",
                "copy",
                Map.of("publication", publication, "subscriber", Map.of("secretName", "to"))));
    Kubectl.awaitReady("bsub/copy");
  }

  Database newPublisher() {
    return publishers.newDatabase().with("host", host);
  }

  Database newSubscriber() {
    return subscribers.newDatabase().with("host", host);
  }

  KafkaProbe kafka() {
    return broker.probe();
  }

  private PostgresServer server() throws IOException {
    PostgresServer server =
        Scratch.keep(
            () -> new PostgresServer(Map.of("listen_addresses", Ports.LOOPBACK + "," + host)));
    Files.writeString(
        server.folder().resolve("pg_hba.conf"),
        "host all broadsheet all scram-sha-256\n",
        StandardOpenOption.APPEND);
    server.database("postgres").run("SELECT pg_reload_conf()");
    return server;
  }

  /** Keeps the pods' logs, and uninstalls. */
  @Override
  public void close() throws IOException {
    Files.writeString(
        Stack.LOG,
        Kubectl.attempt("logs --prefix --tail=-1 -l app.kubernetes.io/part-of=broadsheet", "")
            .output());
    Kubectl.attempt("annotate publications --all --overwrite broadsheet.dev/abandon=true", "");
    Kubectl.attempt("delete broadsheet --all --timeout=60s", "");
    Kubectl.run("delete --ignore-not-found --timeout=180s -k " + overlay);
    broker.close();
  }
}
