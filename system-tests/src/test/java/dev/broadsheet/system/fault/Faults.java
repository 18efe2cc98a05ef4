package dev.broadsheet.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Child;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Relay;
import dev.broadsheet.system.harness.Stack;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Everything that replication has to survive. Each returns once the fault has really happened. */
final class Faults {
  private static final int PRODUCE = 0;
  private static final int END_TRANSACTION = 26;

  /** For each crash point of the life cycle, upkeep that comes to it. */
  private static final Map<String, String> MOVES =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("assigned", "a repair"),
              Map.entry("decided", "a validation"),
              Map.entry("prepared", "reinitializing"),
              Map.entry("loaded", "reinitializing"),
              Map.entry("replaced", "reinitializing"),
              Map.entry("copied", "reinitializing"),
              Map.entry("repaired", "adding a column"),
              Map.entry("validated", "a validation"),
              Map.entry("sync", "a repair"),
              Map.entry("joined", "reinitializing"),
              Map.entry("defined", "adding a column")));

  private final Ground ground;
  private final Victim trial;
  private final Random random;

  interface Action {
    void run() throws Exception;
  }

  record Named(String name, Action action) {}

  Faults(Ground ground, Victim trial, Random random) {
    this.ground = ground;
    this.trial = trial;
    this.random = random;
  }

  /** Those that can happen to the trial as it is now. */
  List<Named> all() {
    List<Named> all = new ArrayList<>();
    List<Agent> agents =
        List.of(
            Agent.CAPTURE,
            Agent.DISTRIBUTION,
            Agent.APPLY,
            trial.isInitializing() ? Agent.SNAPSHOT : Agent.CONTROLLER);
    for (Service service : Service.values()) {
      all.add(new Named("kill " + service, () -> ground.stack.kill(service)));
    }
    for (Agent agent : agents) {
      for (String side : List.of("before", "after")) {
        all.add(new Named("kill at " + agent.label() + "." + side, () -> killAt(agent, side)));
      }
      if (agent != Agent.CONTROLLER) {
        all.add(new Named("pause " + agent.label(), () -> pause(agent)));
      }
    }
    new TreeMap<>(Map.of("publisher", ground.publishers, "subscriber", ground.subscribers))
        .forEach(
            (name, server) -> {
              all.add(new Named("restart " + name, () -> server.restart(Map.of())));
              all.add(new Named("crash " + name, server::crash));
            });
    new TreeMap<>(
            Map.of(
                "publisher",
                List.of(ground.toPublisher),
                "subscriber",
                List.of(ground.toSubscriber),
                "Kafka",
                ground.brokers.relays()))
        .forEach(
            (name, relays) -> {
              all.add(
                  new Named(
                      "cut " + name,
                      () -> {
                        for (Relay relay : relays) {
                          relay.cut();
                        }
                      }));
              all.add(new Named("stall " + name, () -> stall(relays)));
            });
    all.add(
        new Named(
            "lose the subscriber's reply",
            () ->
                loseReply(
                    List.of(ground.toSubscriber),
                    any -> true,
                    reply -> reply.contains("COMMIT\0"))));
    all.add(
        new Named(
            "lose Kafka's reply to capture",
            () ->
                loseReply(
                    ground.brokers.relays(), request(END_TRANSACTION, "producer-"), any -> true)));
    all.add(
        new Named(
            "lose Kafka's reply to distribution",
            () ->
                loseReply(ground.brokers.relays(), request(PRODUCE, "producer-\\d"), any -> true)));
    all.add(
        new Named(
            ground.brokers.size() == 1 ? "restart broker" : "lose a broker", this::loseBroker));
    if (!trial.isInitializing()) {
      all.addAll(duringUpkeep());
    }
    return all;
  }

  private List<Named> duringUpkeep() {
    List<Named> all = new ArrayList<>();
    trial
        .upkeep()
        .forEach((name, work) -> all.add(new Named("kill during " + name, () -> killDuring(work))));
    Map<String, Supplier<Runnable>> upkeep = trial.upkeep();
    MOVES.forEach(
        (move, work) ->
            Stream.of(".before", ".after")
                .filter(any -> upkeep.containsKey(work))
                .forEach(
                    side ->
                        all.add(
                            new Named(
                                "kill at the move " + move + side,
                                () -> killAtMove(move + side, upkeep.get(work))))));
    return all;
  }

  /** Lets the work come to its snapshot, and kills capture there or apply a few commits on. */
  private void killDuring(Supplier<Runnable> work) throws IOException {
    AtomicReference<Runnable> check = new AtomicReference<>();
    Path held = ground.hold(Agent.SNAPSHOT, "after", () -> check.set(work.get()));
    int commits = random.nextInt(6);
    String side = random.nextBoolean() ? "before" : "after";
    for (int i = 0; i < commits; i++) {
      File earlier = held.toFile();
      held = ground.hold(Agent.APPLY, side, () -> assertThat(earlier.delete()).isTrue());
    }
    ground.stack.kill(commits == 0 ? Service.CAPTURE : Service.APPLY);
    Files.delete(held);
    check.get().run();
  }

  private void killAtMove(String point, Supplier<Runnable> work) throws IOException {
    AtomicReference<Runnable> check = new AtomicReference<>();
    Path held = ground.hold(point, () -> check.set(work.get()));
    ground.stack.kill(Service.APPLY);
    Files.delete(held);
    check.get().run();
  }

  private void killAt(Agent agent, String side) throws IOException {
    Path held = ground.hold(agent, side, agent == Agent.CONTROLLER ? trial::edit : () -> {});
    ground.stack.kill(service(agent));
    Files.delete(held);
  }

  /**
   * Freezes an instance as it is about to commit, and wakes it once another has gone on from there.
   */
  private void pause(Agent agent) throws Exception {
    Path held = ground.hold(agent, "before", () -> {});
    ProcessHandle stale = ProcessHandle.of(Long.parseLong(Files.readString(held))).orElseThrow();
    Stack.signal("STOP", stale);
    Files.delete(held);
    try (Child second = ground.stack.installation().startInstance(service(agent), "second")) {
      Files.delete(ground.hold(agent, "after", () -> {}));
      trial.awaitProgress();
      Stack.signal("CONT", stale);
      trial.awaitProgress();
      assertThat(second.process().isAlive()).isTrue();
    } finally {
      Stack.signal("CONT", stale);
    }
  }

  /** One stall in five lasts until the connections have been given up for new ones. */
  private void stall(List<Relay> relays) throws Exception {
    int bytes = random.nextInt(1000);
    Await.until(
        () -> {
          // An edit may be replacing the connections just now.
          relays.forEach(relay -> relay.stallNewAfter(bytes));
          assertThat(relays).anyMatch(Relay::hasHeld);
        });
    Thread.sleep(500 + random.nextInt(3000));
    if (random.nextInt(5) == 0) {
      trial.awaitProgress();
    }
    relays.forEach(Relay::resume);
  }

  private static void loseReply(
      List<Relay> relays, Predicate<String> request, Predicate<String> reply) {
    AtomicBoolean lost = new AtomicBoolean();
    relays.forEach(
        relay -> relay.loseReply(request.and(any -> !lost.get()), reply, () -> lost.set(true)));
    Await.until(() -> assertThat(lost).as("a reply was lost").isTrue());
  }

  /** A Kafka request starts with its size, kind, version, number, and the client's name. */
  private static Predicate<String> request(int kind, String client) {
    Pattern start = Pattern.compile("(?s).{4}\\x00\\x%02x.{8}%s".formatted(kind, client));
    return bytes -> start.matcher(bytes).lookingAt();
  }

  private void loseBroker() throws Exception {
    int victim = random.nextInt(ground.brokers.size());
    ground.brokers.lose(victim);
    if (ground.brokers.size() > 1) {
      trial.awaitProgress();
    }
    ground.brokers.bringBack(victim);
  }

  private static Service service(Agent agent) {
    return switch (agent) {
      case APPLY -> Service.APPLY;
      case DISTRIBUTION, CONTROLLER -> Service.DISTRIBUTION;
      default -> Service.CAPTURE;
    };
  }
}
