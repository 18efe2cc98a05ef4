package dev.broadsheet.runtime.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.connection.Installed;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.runtime.metrics.AgentMeters;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A worker with its run, on a clock that moves only when a test says so. */
@Timeout(30)
class WorkerTest {
  private static final Meta META = new Meta(new UUID(1, 2), "default", "sales", 1, false, false);
  private static final Fault BUSY = Reason.DatabaseBusy.fault("Busy.", "Wait.");
  private static final Fault DENIED = Reason.PermissionDenied.fault("No.", "Grant it.");

  private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
  private final List<AgentRun> history = new CopyOnWriteArrayList<>();
  private final List<String> events = new CopyOnWriteArrayList<>();
  private final AtomicInteger attempts = new AtomicInteger();

  @Test
  void failedJobRunsAgainOnlyAfterItsResourcesAreClosedAndItsOwnerIsConfirmed() throws Exception {
    CountDownLatch done = new CountDownLatch(1);
    start(
        () -> events.add("confirm"),
        run -> {
          events.add("attempt");
          if (attempts.incrementAndGet() == 2) {
            done.countDown();
            return;
          }
          run.own(() -> events.add("close first"));
          run.own(() -> events.add("close second"));
          throw BUSY.exception();
        });
    done.await();
    assertThat(events)
        .containsExactly("confirm", "attempt", "close second", "close first", "confirm", "attempt");
  }

  @Test
  void staleInstanceDoesNotStartAJob() throws Exception {
    CountDownLatch done = new CountDownLatch(1);
    start(
        () -> events.add("confirm") && events.size() > 1,
        run -> {
          events.add("attempt");
          done.countDown();
        });
    done.await();
    assertThat(events).containsExactly("confirm", "confirm", "attempt");
  }

  @Test
  void finalFaultIsNeitherRetriedNorTakenForADeadThread() throws Exception {
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    Worker worker =
        start(
            () -> true,
            run -> {
              attempts.incrementAndGet();
              thread.complete(Thread.currentThread());
              throw DENIED.as(Fault.Severity.FINAL).exception();
            });
    thread.get().join();
    assertThat(attempts).hasValue(1);
    assertThat(worker.hasEnded()).isFalse();
  }

  @Test
  void stoppingClosesTheDatabaseThatAJobIsBlockedIn() throws Exception {
    CompletableFuture<Thread> thread = new CompletableFuture<>();
    CompletableFuture<Boolean> closed = new CompletableFuture<>();
    Worker worker =
        start(
            () -> true,
            run -> {
              run.connect(
                  new Installed() {
                    @Override
                    public void remove() {}

                    @Override
                    public void close() {
                      closed.complete(true);
                    }
                  });
              thread.complete(Thread.currentThread());
              // Like a driver, it ignores interrupts.
              closed.join();
              throw BUSY.exception();
            });
    Thread blocked = thread.get();
    worker.stop();
    blocked.join();
    assertThat(worker.hasEnded()).isTrue();
    assertThat(history).extracting(AgentRun::fault).containsOnlyNulls();
  }

  @Test
  void faultStaysInTheStatusUntilTheJobHasRunForASecond() {
    Run run = run(null);
    run.failed(BUSY);
    run.began();
    run.running();
    assertThat(run.dueReport().orElseThrow().fault()).isEqualTo(BUSY);
    now = now.plusMillis(1001);
    assertThat(run.dueReport().orElseThrow().fault()).isNull();
  }

  @Test
  void faultAtTheEndOfLongWorkStaysUntilAnAttemptHasOutlastedIt() {
    Run run = run(null);
    for (int attempt = 0; attempt < 2; attempt++) {
      run.began();
      now = now.plusSeconds(60);
      assertThat(run.failed(DENIED).isPresent()).as("futile").isEqualTo(attempt == 1);
    }
    run.began();
    run.running();
    now = now.plusSeconds(59);
    assertThat(run.dueReport().orElseThrow().fault()).isEqualTo(DENIED);
    now = now.plusSeconds(3);
    assertThat(run.dueReport().orElseThrow().fault()).isNull();
  }

  @Test
  void lastingFaultTakesOneEntryOfTheHistory() {
    Run run = run(null);
    for (int attempt = 0; attempt < 3; attempt++) {
      run.began();
      now = now.plusSeconds(1);
      run.failed(DENIED);
    }
    assertThat(history.stream().map(AgentRun::key).distinct()).hasSize(1);
    assertThat(history.get(history.size() - 1).attempts()).isEqualTo(3);
  }

  @Test
  void quietAgentReportsOncePerInterval() {
    Run run = run(null);
    run.running();
    assertThat(run.dueReport()).isPresent();
    now = now.plus(Report.INTERVAL).minusMillis(1);
    assertThat(run.dueReport()).isEmpty();
    now = now.plusMillis(1);
    assertThat(run.dueReport()).isPresent();
  }

  @Test
  void pauseGrowsToItsLimitAndFutileWorkWaitsAsLongAsItTook() {
    assertThat(Failures.pause(BUSY, 0, Duration.ZERO)).hasMillis(250);
    assertThat(Failures.pause(BUSY, 100, Duration.ofHours(1))).hasSeconds(5);
    assertThat(Failures.pause(DENIED, 100, Duration.ZERO)).hasSeconds(10);
    assertThat(Failures.pause(DENIED, 1, Duration.ofSeconds(90))).hasSeconds(90);
    assertThat(Failures.pause(DENIED, 1, Duration.ofHours(1))).hasMinutes(5);
  }

  private Worker start(Worker.OwnerCheck owner, Job job) {
    return new Worker(task(job), owner, run(job), clock);
  }

  private Run run(Job job) {
    return new Run(
        task(job),
        new AgentMeters(new SimpleMeterRegistry(), Agent.APPLY, META),
        new RunHistory(task(job), "test", history::add, any -> {}),
        new CrashPoints(Optional.empty()),
        RemedyCommands.PLAIN,
        clock);
  }

  private static Task task(Job job) {
    return new Task(Agent.APPLY, META, null, List.of(), job);
  }
}
