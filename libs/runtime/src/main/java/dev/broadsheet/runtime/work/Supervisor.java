package dev.broadsheet.runtime.work;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.Threads;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.catalog.UnreadableEntry;
import dev.broadsheet.runtime.kafka.KafkaClients;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.metrics.AgentMeters;
import dev.broadsheet.runtime.metrics.GaugeKind;
import dev.broadsheet.runtime.metrics.Gauges;
import dev.broadsheet.runtime.progress.ProgressChannel;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps one worker running for each task that this instance owns, and sends their reports. */
@Singleton
final class Supervisor {
  private static final Duration TICK = Duration.ofMillis(250);
  private static final Duration HANDOVER = Duration.ofMillis(20);
  private static final long STUCK_NANOS = TimeUnit.MINUTES.toNanos(2);

  private final Clock clock;
  private final Planner planner;
  private final Catalog catalog;
  private final KafkaClients clients;
  private final Topics topics;
  private final ProgressChannel progress;
  private final MeterRegistry registry;
  private final String instance;
  private final CrashPoints crashPoints;
  private final RemedyCommands commands;
  private final Map<String, Worker> workers = new HashMap<>();

  /**
   * By agent and name, so that counts outlast an edit or a snapshot, and go with their resource.
   */
  private final Map<MeterKey, AgentMeters> meters = new HashMap<>();

  private volatile long lastTick = System.nanoTime();
  private @Nullable Thread thread;

  Supervisor(
      Planner planner,
      Catalog catalog,
      KafkaClients clients,
      Topics topics,
      ProgressChannel progress,
      MeterRegistry registry,
      Settings settings,
      Clock clock) {
    this.clock = clock;
    this.planner = planner;
    this.catalog = catalog;
    this.clients = clients;
    this.topics = topics;
    this.progress = progress;
    this.registry = registry;
    this.crashPoints = new CrashPoints(settings.crashPoints());
    this.commands = settings.commands();
    this.instance = settings.instance().orElse(settings.host());
  }

  void start(@Observes StartupEvent event) {
    thread = Threads.keepRunning("supervisor", this::supervise);
  }

  void stop(@Observes ShutdownEvent event) throws InterruptedException {
    if (thread != null) {
      thread.interrupt();
      thread.join(3000);
    }
  }

  boolean isReady() {
    return catalog.isLoaded() && planner.isReady();
  }

  boolean isTicking() {
    return System.nanoTime() - lastTick < STUCK_NANOS;
  }

  private void supervise() throws InterruptedException {
    Gauges gauges = new Gauges(registry);
    Gauges.Series ready =
        new Gauges.Series(GaugeKind.SERVICE_READY, Tags.of("component", planner.service()));
    while (!isReady()) {
      gauges.set(ready, 0);
      lastTick = System.nanoTime();
      Thread.sleep(50);
    }
    gauges.set(ready, 1);
    try (Ownership ownership = new Ownership(clients, topics.ownership(), planner.service())) {
      try {
        while (isReady()) {
          reconcile(ownership);
          workers.values().forEach(worker -> worker.report(progress));
          lastTick = System.nanoTime();
          Thread.sleep(
              (workers.values().stream().anyMatch(Worker::isEnding) ? HANDOVER : TICK).toMillis());
        }
      } finally {
        workers.values().forEach(Worker::stop);
        gauges.replace(Map.of());
      }
    }
  }

  /** A task's new worker starts only when its old one has ended. */
  private void reconcile(Ownership ownership) {
    Map<String, Task> wanted = new HashMap<>();
    CatalogView view = catalog.view();
    for (Task task : planner.tasks(view)) {
      if (ownership.owns(task.meta().uid())) {
        UnreadableEntry unreadable = view.unreadable().get(task.meta().uid());
        wanted.put(task.key(), unreadable == null ? task : task.stoppedBy(unreadable.fault()));
      }
    }
    workers.forEach(
        (key, worker) -> {
          Task task = wanted.get(key);
          if (task == null || !task.isSameAs(worker.task())) {
            worker.stop();
          }
        });
    for (Worker worker : List.copyOf(workers.values())) {
      if (worker.hasEnded()) {
        String key = worker.task().key();
        workers.remove(key);
        // Its successor may never connect, as when it is paused, and so not learn how far it came.
        if (wanted.containsKey(key)) {
          worker.reportLast(progress);
        }
      }
    }
    wanted.forEach(
        (key, task) ->
            workers.computeIfAbsent(
                key,
                unused ->
                    new Worker(
                        task, () -> ownership.confirm(task.meta().uid()), run(task), clock)));

    workers.values().forEach(worker -> worker.notices(planner.notices(worker.task())));
    Set<String> measured =
        workers.values().stream().map(it -> it.task().meta().qualifiedName()).collect(toSet());
    for (MeterKey key : List.copyOf(meters.keySet())) {
      if (!measured.contains(key.resource())) {
        requireNonNull(meters.remove(key)).remove();
      }
    }
  }

  private Run run(Task task) {
    return new Run(
        task,
        meters.computeIfAbsent(
            new MeterKey(task.agent(), task.meta().qualifiedName()),
            unused -> new AgentMeters(registry, task.agent(), task.meta())),
        new RunHistory(task, instance, progress::send, progress::record),
        crashPoints,
        commands,
        clock);
  }

  private record MeterKey(Agent agent, String resource) {}
}
