package dev.broadsheet.jdbc.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueueStreamTest {
  private static final Table TABLE =
      new Table("test", new TableName("s", "t"), List.of(), List.of(), List.of(), List.of());

  private final Queue queue = new Queue();
  private final List<String> events = new ArrayList<>();
  private final ChangeSink sink =
      new ChangeSink() {
        @Override
        public void begin(Transaction transaction) {
          events.add("begin " + transaction.position().number());
        }

        @Override
        public void change(Change change) {
          events.add("change");
        }

        @Override
        public void commit() {
          events.add("commit");
        }
      };

  @Test
  void batchesThatWereSealedBeforeARestartComeAgainEachAsOneTransaction() {
    queue.batches.addAll(List.of(5, 1, 2));
    drain(from(1));
    assertThat(events)
        .containsExactly("begin 2", "change", "commit", "begin 3", "change", "change", "commit");
    assertThat(queue.batches).hasSize(3);
  }

  @Test
  void largeBatchTakesSeveralReadsAndOneCommit() {
    queue.waiting = 1000;
    QueueStream stream = from(0);
    stream.read(sink, Duration.ZERO);
    assertThat(events).contains("begin 1").doesNotContain("commit");
    drain(stream);
    assertThat(events).hasSize(1002).containsOnlyOnce("begin 1", "commit").endsWith("commit");
  }

  @Test
  void nothingIsTrimmedBeforeItIsReleased() {
    queue.batches.addAll(List.of(1, 1, 1));
    QueueStream stream = from(0);
    drain(stream);
    stream.settle();
    assertThat(queue.trimmed).isZero();
    stream.release(Position.of(2));
    stream.settle();
    assertThat(queue.trimmed).isEqualTo(2);
  }

  @Test
  void queueThatWasTrimmedPastTheCheckpointIsAGap() {
    queue.batches.addAll(List.of(1, 1, 1));
    queue.trimmed = 2;
    assertThatThrownBy(() -> drain(from(1)))
        .isInstanceOfSatisfying(
            ReplicationException.class, e -> assertThat(e.fault().reason()).isEqualTo("LogGap"));
    assertThat(events).isEmpty();
  }

  @Test
  void probeIsPassedOnlyOnceAllThatWasQueuedBeforeItHasBeenRead() {
    queue.batches.add(1);
    queue.waiting = 1;
    QueueStream stream = from(0);
    stream.probe();
    stream.read(sink, Duration.ZERO);
    assertThat(stream.passed()).isEmpty();
    stream.read(sink, Duration.ZERO);
    assertThat(stream.passed().orElseThrow().position()).isEqualTo(Position.of(2));
    assertThat(stream.passed()).isEmpty();
  }

  private QueueStream from(long batch) {
    return new QueueStream(
        queue,
        new Checkpoint("db", "Trigger", Position.of(batch)),
        Clock.fixed(Instant.parse("2030-01-01T00:00:00Z"), ZoneOffset.UTC));
  }

  private void drain(QueueStream stream) {
    for (boolean more = true; more; ) {
      more = stream.read(sink, Duration.ZERO);
    }
  }

  /** Has each batch as the number of its changes. */
  private static final class Queue implements TriggerQueue {
    @Override
    public DefinitionSource definitions() {
      return null;
    }

    final List<Integer> batches = new ArrayList<>();
    int waiting;
    long trimmed;

    @Override
    public State state() {
      return new State(batches.size(), trimmed, waiting > 0);
    }

    @Override
    public long seal() {
      batches.add(waiting);
      waiting = 0;
      return batches.size();
    }

    @Override
    public Batch open(long batch) {
      int[] left = {batches.get((int) batch - 1)};
      return to -> {
        if (left[0]-- == 0) {
          return false;
        }
        to.change(new Change.Truncate(TABLE));
        return true;
      };
    }

    @Override
    public void trim(long through) {
      trimmed = through;
    }

    @Override
    public List<String> audit() {
      return List.of();
    }

    @Override
    public List<Table> layouts() {
      return List.of(TABLE);
    }
  }
}
