package dev.broadsheet.runtime.work;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.runtime.Threads;
import dev.broadsheet.runtime.kafka.KafkaFaults;
import dev.broadsheet.runtime.progress.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;

/**
 * Runs one task on a thread of its own, again and again.
 *
 * <p>Even a fault that needs a person is retried, less often and unless it is final: a job checks
 * everything anew from what is stored, so mending the cause is all it takes to go on.
 */
final class Worker {
  private static final Logger LOG = Logger.getLogger(Worker.class);
  private static final Duration LONGEST_FUTILE_WAIT = Duration.ofMinutes(5);

  private final Task task;
  private final Ownership ownership;
  private final Run run;
  private final Thread thread;
  private volatile boolean stopped;
  private volatile boolean returned;

  Worker(Task task, Ownership ownership, Run run) {
    this.task = task;
    this.ownership = ownership;
    this.run = run;
    this.thread =
        Threads.start(
            task.agent() + " " + task.meta().name(),
            () -> {
              work();
              returned = true;
            });
  }

  Task task() {
    return task;
  }

  void notices(List<String> all) {
    run.plannerNotices(all);
  }

  Optional<Report> dueReport() {
    return stopped ? Optional.empty() : run.dueReport();
  }

  void stop() {
    if (!stopped) {
      stopped = true;
      thread.interrupt();
      run.cut();
      run.ended();
    }
  }

  boolean isEnding() {
    return stopped;
  }

  /** Also if its thread died between attempts, as it may when memory runs out. */
  boolean hasEnded() {
    return !thread.isAlive() && (stopped || !returned);
  }

  private void work() {
    try {
      int failures = 0;
      while (!stopped) {
        if (!ownership.confirm(task.meta().uid())) {
          Thread.sleep(500);
          continue;
        }
        run.began();
        Optional<Fault> fault = attempt();
        if (fault.isEmpty() || stopped) {
          run.ended();
          Optional<Instant> again = run.againAt();
          if (again.isEmpty()) {
            return;
          }
          // By the clock, which goes on while a machine sleeps.
          while (!stopped && Instant.now().isBefore(again.get())) {
            Thread.sleep(1000);
          }
          continue;
        }
        Optional<Duration> futile = run.failed(fault.get());
        if (fault.get().severity() == Fault.Severity.FINAL) {
          return;
        }
        failures = futile.isPresent() ? failures + 1 : 0;
        Thread.sleep(pause(fault.get(), failures, futile.orElse(Duration.ZERO)).toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Optional<Fault> attempt() throws InterruptedException {
    try {
      task.job().run(run);
      return Optional.empty();
    } catch (ReplicationException e) {
      return Optional.of(e.fault());
    } catch (KafkaException e) {
      return Optional.of(KafkaFaults.of(e));
    } catch (RuntimeException | Error e) {
      if (!stopped) {
        LOG.errorf(e, "%s failed unexpectedly", Thread.currentThread().getName());
      }
      return Optional.of(
          Fault.retry(
              "InternalError",
              "The service failed with " + e.getClass().getName() + ".",
              "It will be tried again; the service's log has the details to report."));
    } finally {
      // Kafka's clients refuse to close on an interrupted thread; the flag above remembers.
      Thread.interrupted();
      run.closeAll();
    }
  }

  /** Work that was long and futile, such as a large transaction that fails last, is spaced out. */
  private static Duration pause(Fault fault, int failures, Duration spent) {
    long doubling = 1L << Math.min(failures, 8);
    if (fault.severity() == Fault.Severity.TRANSIENT) {
      return Duration.ofMillis(Math.min(250 * doubling, 5_000));
    }
    Duration usual = Duration.ofSeconds(Math.min(doubling, 10));
    return Collections.max(List.of(usual, Collections.min(List.of(spent, LONGEST_FUTILE_WAIT))));
  }
}
