package dev.broadsheet.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Relay;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.postgres.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** An installation with a Kafka and two database servers of its own, all of which may be hurt. */
final class Ground implements AutoCloseable {
  final Path crashPoints = Scratch.folder();
  final PostgresServer publishers = Scratch.keep(() -> new PostgresServer(Map.of()));
  final PostgresServer subscribers = Scratch.keep(() -> new PostgresServer(Map.of()));
  final Relay toPublisher = new Relay(publishers.database("postgres"));
  final Relay toSubscriber = new Relay(subscribers.database("postgres"));
  final Brokers brokers;
  final Stack stack;

  Ground(String log, int brokerCount) throws IOException, InterruptedException {
    brokers = new Brokers(brokerCount, Path.of("target", log + "-kafka.log"));
    brokers.awaitWhole();
    stack =
        new Stack(
            Path.of("target", log + ".log"),
            brokers.addresses(),
            Map.of(
                "broadsheet.crash-points",
                crashPoints.toString(),
                "broadsheet.replication-factor",
                "" + brokerCount));
  }

  /**
   * Waits until an agent is at one side of a commit, where it stays until the file returned is
   * deleted.
   */
  Path hold(Agent agent, String side, Runnable provoke) {
    return hold(agent.label() + "." + side, provoke);
  }

  Path hold(String point, Runnable provoke) {
    Scratch.write(crashPoints.resolve(point), "");
    provoke.run();
    Path held = crashPoints.resolve(point + ".held");
    Await.until(() -> assertThat(held).isNotEmptyFile());
    return held;
  }

  @Override
  public void close() throws IOException {
    stack.close();
    brokers.close();
    toPublisher.close();
    toSubscriber.close();
    publishers.close();
    subscribers.close();
  }
}
