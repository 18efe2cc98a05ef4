package dev.broadsheet.system.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Broker;
import dev.broadsheet.cli.local.Child;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Relay;
import dev.broadsheet.system.harness.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;

/** A Kafka cluster of real processes, which clients reach through relays. */
final class Brokers implements AutoCloseable {
  private final List<Relay> relays = new ArrayList<>();
  private final List<Path> files = new ArrayList<>();
  private final List<Child> nodes = new ArrayList<>();
  private final Uuid cluster = Uuid.randomUuid();
  private final PrintStream log;

  Brokers(int count, Path logFile) throws IOException {
    this(count, logFile, Map.of());
  }

  /** Takes more settings for every node. */
  Brokers(int count, Path logFile, Map<String, String> extra) throws IOException {
    log = new PrintStream(Files.newOutputStream(logFile), true, UTF_8);
    List<String> controllers = Stream.generate(Brokers::newAddress).limit(count).toList();
    String voters =
        IntStream.range(0, count).mapToObj(n -> n + "@" + controllers.get(n)).collect(joining(","));
    for (int n = 0; n < count; n++) {
      int port = Ports.free();
      relays.add(new Relay(Ports.LOOPBACK, port));
      Path folder = Scratch.folder();
      String peers = newAddress();
      Properties settings =
          Broker.settings(
              folder.resolve("data").toString(), Ports.LOOPBACK + ":" + port, controllers.get(n));
      settings.merge("listeners", ",PEERS://" + peers, (old, more) -> "" + old + more);
      settings.putAll(
          Map.of(
              "node.id",
              "" + n,
              "controller.quorum.voters",
              voters,
              "advertised.listeners",
              "PLAINTEXT://" + address(n) + ",PEERS://" + peers,
              "listener.security.protocol.map",
              "PLAINTEXT:PLAINTEXT,PEERS:PLAINTEXT,CONTROLLER:PLAINTEXT",
              "inter.broker.listener.name",
              "PEERS",
              "offsets.topic.replication.factor",
              "" + count,
              "transaction.state.log.replication.factor",
              "" + count,
              "transaction.state.log.min.isr",
              "" + (count / 2 + 1),
              "broker.session.timeout.ms",
              "5000",
              "broker.heartbeat.interval.ms",
              "1000"));
      settings.putAll(extra);
      files.add(folder.resolve("server.properties"));
      try (OutputStream out = Files.newOutputStream(files.get(n))) {
        settings.store(out, null);
      }
      nodes.add(start(n));
    }
  }

  /** One node's process. Takes its settings and the cluster's id. */
  public static void main(String[] args) throws Exception {
    Properties settings = Utils.loadProps(args[0]);
    Broker.run(settings.getProperty("log.dirs"), settings, Uuid.fromString(args[1]));
  }

  int size() {
    return nodes.size();
  }

  String addresses() {
    return IntStream.range(0, size()).mapToObj(this::address).collect(joining(","));
  }

  List<Relay> relays() {
    return relays;
  }

  /** Sends SIGKILL, and leaves it down. */
  void lose(int n) {
    nodes.get(n).process().destroyForcibly();
    nodes.get(n).close();
  }

  void bringBack(int n) throws IOException {
    nodes.set(n, start(n));
    awaitWhole();
  }

  /** Waits until every node is up and has every partition. */
  void awaitWhole() {
    try (Admin admin =
        Admin.create(Map.of("bootstrap.servers", addresses(), "reconnect.backoff.max.ms", 200))) {
      Await.until(
          () -> {
            assertThat(
                    admin
                        .describeCluster()
                        .nodes()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join())
                .hasSize(size());
            Set<String> names =
                admin
                    .listTopics(new ListTopicsOptions().listInternal(true))
                    .names()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            assertThat(
                    admin
                        .describeTopics(names)
                        .allTopicNames()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join()
                        .values())
                .flatMap(TopicDescription::partitions)
                .allMatch(it -> it.isr().size() == size());
          });
    }
  }

  private Child start(int n) throws IOException {
    List<String> command =
        Service.java(
            "384m",
            List.of(
                "-cp",
                System.getProperty("java.class.path"),
                Brokers.class.getName(),
                files.get(n).toString(),
                cluster.toString()));
    return Scratch.keep(
        () ->
            new Child(
                "kafka " + n, files.get(n).getParent(), () -> command, Map.of(), log::println));
  }

  private String address(int n) {
    return Ports.LOOPBACK + ":" + relays.get(n).port();
  }

  private static String newAddress() {
    return Ports.LOOPBACK + ":" + Ports.free();
  }

  @Override
  public void close() throws IOException {
    for (int n = 0; n < size(); n++) {
      lose(n);
      relays.get(n).close();
    }
  }
}
