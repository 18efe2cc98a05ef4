package dev.broadsheet.jdbc.queue;

import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.jdbc.ClockProbe;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Table;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Seals what has been queued, and passes on each batch as one transaction. A position is a batch's
 * number.
 */
public final class QueueStream implements ChangeStream {
  private static final int STEPS_PER_READ = 256;

  /** Sealing and trimming are writes to the publisher, so a trickle gets few of them. */
  private static final long SEAL_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  private static final long TRIM_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Clock clock;
  private final TriggerQueue queue;
  private final Checkpoint start;
  private TriggerQueue.@Nullable Batch batch;
  private long read;
  private long released;
  private long trimmed;
  private long lastSeal = System.nanoTime() - SEAL_NANOS;
  private long lastTrim = System.nanoTime() - TRIM_NANOS;
  private Instant asOf = Instant.EPOCH;
  private Passed sealed = new Passed(Position.START, Instant.EPOCH);
  private final ClockProbe probe = new ClockProbe();

  public QueueStream(TriggerQueue queue, Checkpoint start, Clock clock) {
    this.clock = clock;
    this.queue = queue;
    this.start = start;
    this.read = start.position().number();
  }

  @Override
  public Checkpoint start() {
    return start;
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    TriggerQueue.Batch open = batch;
    if (open == null) {
      trim();
      if (!isNextSealed()) {
        Pause.of(wait);
        return false;
      }
      open = queue.open(read + 1);
      batch = open;
      sink.begin(new Transaction(Position.of(read + 1), clock.instant()));
    }
    for (int step = 0; step < STEPS_PER_READ; step++) {
      if (!open.next(sink)) {
        sink.commit();
        batch = null;
        read++;
        asOf = sealed.position().number() == read ? sealed.asOf() : asOf;
        break;
      }
    }
    return true;
  }

  private boolean isNextSealed() {
    Pause.of(Duration.ofNanos(Math.max(0, lastSeal + SEAL_NANOS - System.nanoTime())));
    Instant now = clock.instant();
    TriggerQueue.State state = queue.state();
    if (state.trimmed() > read) {
      throw Reason.LogGap.fault(
              "The publisher's queue has been trimmed up to "
                  + Position.of(state.trimmed())
                  + ", and Kafka holds changes only up to "
                  + Position.of(read)
                  + ", so changes are missing.",
              Remedies.START_AGAIN)
          .exception();
    }
    if (state.sealed() > read) {
      return true;
    }
    if (!state.waiting()) {
      asOf = now;
      return false;
    }
    sealed = new Passed(Position.of(queue.seal()), now);
    lastSeal = System.nanoTime();
    return true;
  }

  private void trim() {
    if (released > trimmed && System.nanoTime() - lastTrim >= TRIM_NANOS) {
      queue.trim(released);
      trimmed = released;
      lastTrim = System.nanoTime();
    }
  }

  @Override
  public void probe() {
    probe.start(clock.instant());
  }

  @Override
  public Optional<Passed> passed() {
    return probe.passed(read, asOf);
  }

  @Override
  public void release(Position stored) {
    released = stored.number();
  }

  @Override
  public void settle() {
    lastTrim = System.nanoTime() - TRIM_NANOS;
    trim();
  }

  @Override
  public List<String> audit() {
    return queue.audit();
  }

  @Override
  public DefinitionSource definitions() {
    return queue.definitions();
  }

  @Override
  public boolean hasVerified() {
    return queue.hasVerified();
  }

  @Override
  public List<Table> layouts() {
    return queue.layouts();
  }
}
