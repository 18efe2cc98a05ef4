package dev.broadsheet.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** The main class of the embedded broker: one Kafka node, its own controller, on loopback. */
public final class Broker {
  private Broker() {}

  /**
   * Takes the data folder, the port for clients and the port for the controller. Its password is in
   * the environment.
   */
  public static void main(String[] args) throws Exception {
    BrokerLogin login = new BrokerLogin(requireNonNull(System.getenv(BrokerLogin.VARIABLE)));
    run(
        args[0],
        login.require(
            settings(args[0], Ports.LOOPBACK + ":" + args[1], Ports.LOOPBACK + ":" + args[2])),
        Uuid.randomUuid());
  }

  /** Runs a node for as long as this process's standard input is open. */
  public static void run(String folder, Properties settings, Uuid cluster) throws Exception {
    Thread orphanWatch = new Thread(Broker::exitAtEndOfInput);
    orphanWatch.setDaemon(true);
    orphanWatch.start();
    KafkaRaftServer server = start(folder, settings, cluster);
    Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown));
    server.awaitShutdown();
  }

  /** Starts a lone node in this process, formatting its folder first if that is new. */
  public static KafkaRaftServer start(String folder, Properties settings) throws Exception {
    return start(folder, settings, Uuid.randomUuid());
  }

  private static KafkaRaftServer start(String folder, Properties settings, Uuid cluster)
      throws Exception {
    if (!Files.exists(Path.of(folder, "meta.properties"))) {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(Integer.parseInt(settings.getProperty("node.id")))
          .setClusterId(cluster.toString())
          .setDirectories(List.of(folder))
          .setMetadataLogDirectory(folder)
          .setControllerListenerName("CONTROLLER")
          .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
          .run();
    }
    KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
    server.startup();
    return server;
  }

  private static void exitAtEndOfInput() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      System.exit(0);
    }
  }

  /** Takes the addresses for clients and for the controller. */
  public static Properties settings(String folder, String clients, String controller) {
    Properties settings = new Properties();
    settings.setProperty("process.roles", "broker,controller");
    settings.setProperty("node.id", "1");
    settings.setProperty("controller.quorum.voters", "1@" + controller);
    settings.setProperty("controller.listener.names", "CONTROLLER");
    settings.setProperty("listeners", "PLAINTEXT://" + clients + ",CONTROLLER://" + controller);
    settings.setProperty("advertised.listeners", "PLAINTEXT://" + clients);
    settings.setProperty("log.dirs", folder);
    // With no replica to rely on, a record must be on disk before it is acknowledged.
    settings.setProperty("log.flush.interval.messages", "1");
    settings.setProperty("auto.create.topics.enable", "false");
    settings.setProperty("offsets.topic.replication.factor", "1");
    settings.setProperty("offsets.topic.num.partitions", "1");
    settings.setProperty("transaction.state.log.replication.factor", "1");
    settings.setProperty("transaction.state.log.min.isr", "1");
    settings.setProperty("transaction.state.log.num.partitions", "1");
    settings.setProperty("group.initial.rebalance.delay.ms", "0");
    // A transaction that follows another at once would otherwise wait 20 ms.
    settings.setProperty("add.partitions.to.txn.retry.backoff.ms", "2");
    settings.setProperty("log.cleaner.dedupe.buffer.size", Integer.toString(8 << 20));
    settings.setProperty("socket.send.buffer.bytes", "-1");
    settings.setProperty("socket.receive.buffer.bytes", "-1");
    settings.setProperty("num.network.threads", "2");
    settings.setProperty("num.io.threads", "4");
    return settings;
  }
}
