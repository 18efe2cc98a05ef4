package dev.broadsheet.runtime.work;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.runtime.Threads;
import dev.broadsheet.runtime.progress.ProgressChannel;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Runs one task on a thread of its own, again and again.
 *
 * <p>Even a fault that needs a person is retried, less often and unless it is final: a job checks
 * everything anew from what is stored, so fixing the cause is all it takes to go on.
 */
final class Worker {

  private final Clock clock;
  private final Task task;
  private final OwnerCheck owner;
  private final Run run;
  private final Thread thread;
  private volatile boolean stopped;
  private volatile boolean returned;

  /** Asks whether this instance still owns the task. */
  @FunctionalInterface
  interface OwnerCheck {
    boolean confirm() throws InterruptedException;
  }

  Worker(Task task, OwnerCheck owner, Run run, Clock clock) {
    this.clock = clock;
    this.task = task;
    this.owner = owner;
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

  void report(ProgressChannel channel) {
    if (!stopped) {
      reportLast(channel);
    }
  }

  /** The same, even if it has been stopped. */
  void reportLast(ProgressChannel channel) {
    run.dueNotifications().forEach(channel::send);
    run.dueReport().ifPresent(channel::send);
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
        if (!owner.confirm()) {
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
          while (!stopped && clock.instant().isBefore(again.get())) {
            Thread.sleep(1000);
          }
          continue;
        }
        Optional<Duration> futile = run.failed(fault.get());
        if (fault.get().severity() == Fault.Severity.FINAL) {
          return;
        }
        failures = futile.isPresent() ? failures + 1 : 0;
        Thread.sleep(
            Failures.pause(fault.get(), failures, futile.orElse(Duration.ZERO)).toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Optional<Fault> attempt() throws InterruptedException {
    try {
      task.job().run(run);
      return Optional.empty();
    } catch (RuntimeException | Error e) {
      return Optional.of(Failures.faultOf(e, stopped));
    } finally {
      // Kafka's clients refuse to close on an interrupted thread; the flag above remembers.
      Thread.interrupted();
      run.closeAll();
    }
  }
}
