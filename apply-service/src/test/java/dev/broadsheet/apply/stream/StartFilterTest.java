package dev.broadsheet.apply.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.apply.fold.Batch;
import dev.broadsheet.apply.lifecycle.StartPositions;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Net changes, which may reach across the position of a table's snapshot. */
class StartFilterTest {
  @Test
  void netChangesLeadFromAnySnapshotInsideThemToTheirEnd() {
    int straddled = 0;
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      RandomHistory history = new RandomHistory(random, true, 1000);
      int copied = random.nextInt(40);
      Bookmark loaded = Bookmark.unplaced(UUID.randomUUID(), 0);
      MemorySubscriber subscriber = new MemorySubscriber(true, loaded);
      subscriber.insert(state(history, copied));
      StartFilter filter =
          new StartFilter(List.of(StartPositions.of(null, position(copied), List.of())));
      for (int since = 0, through; since < 40; since = through) {
        through = Math.min(40, since + 1 + random.nextInt(8));
        straddled += since < copied && copied < through ? 1 : 0;
        Transaction merged = new Transaction(position(through), Instant.EPOCH, "", position(since));
        Batch batch = new Batch();
        net(history, since, through).forEach(change -> filter.pass(change, merged, batch::add));

        assertThat(batch.writeTo(subscriber::writer)).as("seed " + seed).isTrue();
        subscriber.commit(loaded);
        assertThat(subscriber.committed())
            .as("seed " + seed)
            .containsExactlyInAnyOrderElementsOf(state(history, Math.max(copied, through)));
      }
    }
    assertThat(straddled).isGreaterThan(100);
  }

  /** One change for each key whose row was not the same throughout. */
  private static List<Change> net(RandomHistory history, int since, int through) {
    List<Change> changes = new ArrayList<>();
    for (byte id = '0'; id <= '9'; id++) {
      Row key = new Row(new byte[][] {{id}, null});
      List<Optional<Row>> rows =
          IntStream.rangeClosed(since, through)
              .mapToObj(
                  n ->
                      state(history, n).stream()
                          .filter(row -> row.agrees(key, new int[] {0}))
                          .findAny())
              .toList();
      boolean had = rows.get(0).isPresent();
      Row now = rows.get(rows.size() - 1).orElse(null);
      if (Set.copyOf(rows).size() == 1) {
        continue;
      } else if (now == null) {
        changes.add(
            had ? new Change.Delete(history.table, key) : new Change.Discard(history.table, key));
      } else {
        changes.add(
            had
                ? new Change.Update(history.table, null, now)
                : new Change.Insert(history.table, now));
      }
    }
    return changes;
  }

  private static List<Row> state(RandomHistory history, int n) {
    return history.states.floorEntry(position(n)).getValue();
  }

  private static Position position(int n) {
    return RandomHistory.position(n);
  }
}
