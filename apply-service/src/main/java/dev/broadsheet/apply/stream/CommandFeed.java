package dev.broadsheet.apply.stream;

import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.frame.Frame;
import dev.broadsheet.protocol.frame.Numbering;
import dev.broadsheet.runtime.kafka.StoredFrames;
import dev.broadsheet.runtime.kafka.TopicReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;

/**
 * Feeds the commands topic to an applier, committing whatever each poll brought as one group.
 *
 * <p>The bookmark's offset is only a hint. If it does not lead to the next frame, the topic is read
 * once from its start, and the numbers decide.
 */
public final class CommandFeed {
  private static final Duration POLL = Duration.ofSeconds(5);

  /** How long a half-sent transaction may hold the subscriber's locks. */
  private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final TopicReader reader;
  private final Applier applier;
  private final Listener listener;
  private boolean searchedFromStart;
  private long lastRecord = System.nanoTime();

  /** Hears how the commands are getting on. */
  public interface Listener {
    /** Takes when distribution stored the frame that is about to be applied. */
    void next(Instant stored);

    void applied(long rows, long bytes);

    /** Called whenever it is getting on well. */
    void healthy();
  }

  public CommandFeed(TopicReader reader, Applier applier, Listener listener) {
    this.reader = reader;
    this.applier = applier;
    this.listener = listener;
  }

  /**
   * Runs until a condition holds between transactions. It is asked at least as often as the wait,
   * but not before a replay has got on: a new applier would not know which command had failed.
   */
  public void follow(BooleanSupplier done, Supplier<Duration> wait) throws InterruptedException {
    Bookmark first = applier.durable();
    long backlogEnd = reader.end();
    reader.seek(first.offset());
    Bookmark asked = first;
    boolean replaying = false;
    while (!Thread.interrupted()) {
      replaying &= applier.durable().equals(asked);
      if (!applier.inRun() && !replaying) {
        if (done.getAsBoolean()) {
          return;
        }
        asked = applier.durable();
      }
      // Having connected proves little: the command that failed last time may be next.
      if (applier.durable().offset() != first.offset()
          || applier.durable().command() != first.command()
          || (reader.position() == backlogEnd && !applier.inRun())) {
        listener.healthy();
      }
      try {
        step(wait.get());
      } catch (Replay e) {
        replaying = true;
        rewind(applier.durable().offset());
      } catch (OffsetOutOfRangeException e) {
        searchFromStart();
      }
    }
    throw new InterruptedException();
  }

  /** Not at a place past the topic's end, which the next poll names as a loss. */
  public boolean hasReached(long offset) {
    return reader.position() >= offset && reader.position() <= reader.end();
  }

  private void step(Duration wait) {
    List<ConsumerRecord<byte[], byte[]>> records = reader.poll(wait);
    long rows = 0;
    long bytes = 0;
    for (ConsumerRecord<byte[], byte[]> record : records) {
      Frame frame = parse(record);
      listener.next(Instant.ofEpochMilli(record.timestamp()));
      Applier.Outcome outcome =
          applier.offer(record.offset(), Numbering.parse(record.key()), frame);
      if (outcome == Applier.Outcome.GAP) {
        applier.commit();
        searchFromStart();
        return;
      } else if (outcome == Applier.Outcome.TAKEN) {
        rows += frame.header().commands();
        bytes += record.value().length;
      }
    }
    applier.commit();
    listener.applied(rows, bytes);
    if (!records.isEmpty()) {
      lastRecord = System.nanoTime();
    } else if (applier.inRun() && System.nanoTime() - lastRecord > SILENCE_NANOS) {
      applier.rollback();
      while (reader.poll(POLL).isEmpty()) {
        listener.healthy();
      }
      rewind(applier.durable().offset());
    }
  }

  /** The frames before one that is refused are applied all the same. */
  private Frame parse(ConsumerRecord<byte[], byte[]> record) {
    try {
      return StoredFrames.parse(record);
    } catch (ReplicationException e) {
      applier.commit();
      throw e;
    }
  }

  private void searchFromStart() {
    Bookmark at = applier.durable();
    // With no frame taken yet there is no number to search for.
    if (searchedFromStart || at.frame() == 0) {
      throw Reason.CommandsMissing.fault(
              "The subscriber is at command "
                  + at.command()
                  + " and "
                  + at.position()
                  + ", and Kafka no longer holds what follows.",
              applier.remedyForLostCommands())
          .exception();
    }
    searchedFromStart = true;
    rewind(reader.start());
  }

  private void rewind(long offset) {
    applier.rollback();
    reader.seek(offset);
  }
}
