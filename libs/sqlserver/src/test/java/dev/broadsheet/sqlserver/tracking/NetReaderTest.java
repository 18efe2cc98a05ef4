package dev.broadsheet.sqlserver.tracking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NetReaderTest implements ChangeSink {
  private final List<Table> described = new ArrayList<>();
  private ModelTrackedTables server;
  private Map<ModelTrackedTables.Key, Row> copy;
  private long committed;
  private long open;

  @Test
  void everyCommitIsOneVersionOfAllTablesDespiteWritersAndRestarts() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      NetReader reader = start(random);
      int keys = seed % 10 == 0 ? 600 : 6;
      for (int step = 0; step < 30; step++) {
        for (int n = random.nextInt(4); n > 0; n--) {
          server.transact(random.nextInt(keys), keys);
        }
        reader.read(this);
        if (random.nextInt(5) == 0) {
          server.close();
          copy = new HashMap<>(server.states.get((int) committed));
          reader = new NetReader(server, committed);
        }
      }
      boolean more = true;
      while (more) {
        more = reader.read(this);
      }
      assertThat(reader.version()).as("seed " + seed).isEqualTo(server.states.size() - 1);
      assertThat(copy).isEqualTo(server.states.get(server.states.size() - 1));
    }
  }

  /** Scenario 13. */
  @Test
  void expiredVersionIsAGapAndNothingIsPassedOn() {
    NetReader reader = start(new Random(1));
    server.transact(5, 9);
    server.transact(5, 9);
    server.oldest = 1;

    assertThatThrownBy(() -> reader.read(this))
        .hasMessageContainingAll("LogGap", "dbo.a", "from version 1", "up to 0");
    assertThat(copy).isEmpty();
  }

  @Test
  void truncatedTableGetsANewCapturePeriodBeforeAnythingIsPassedOn() {
    NetReader reader = start(new Random(1));
    server.transact(5, 9);
    server.restarted = true;
    server.oldest = 1;

    assertThatThrownBy(() -> reader.read(this)).isInstanceOf(StreamOutdated.class);
    assertThat(server.renewed).extracting(TableName::name).containsExactly("a", "b");
    assertThat(copy).isEmpty();
  }

  /** Scenario 12. */
  @Test
  void quietPublicationKeepsAheadOfCleanUp() {
    NetReader reader = start(new Random(1));
    server.transact(0, 9);
    assertThat(reader.read(this)).isFalse();
    server.oldest = 1;
    server.transact(5, 9);

    assertThat(reader.read(this)).isTrue();
    assertThat(committed).isEqualTo(2);
  }

  @Test
  void keyThatCameAndWentBesideANearOneHasItsTableMendedAndOneThatStaysIsAnnounced() {
    NetReader reader = start(new Random(1));
    server.neighbours = true;
    server.toggle(0, 2, 4, 4);
    reader.read(this);
    assertThat(described).isEmpty();

    server.toggle(1, 1, 3, 3);
    reader.read(this);
    server.toggle(1);
    reader.read(this);

    assertThat(described)
        .extracting(it -> it.version().capturePeriod(), Table::hasNearKeys)
        .containsExactly(tuple(TableVersion.BROKEN, false), tuple(TableVersion.BROKEN, true));
  }

  @Override
  public void describe(Table layout) {
    described.add(layout);
  }

  private NetReader start(Random random) {
    server = new ModelTrackedTables(random);
    copy = new HashMap<>();
    committed = 0;
    return new NetReader(server, 0);
  }

  @Override
  public void begin(Transaction transaction) {
    open = Long.parseLong(transaction.position().text());
    assertThat(open).isGreaterThan(committed).isLessThanOrEqualTo(server.witnessed);
    assertThat(server.states.get(Integer.parseInt(transaction.mergedSince().text())))
        .isEqualTo(copy);
  }

  @Override
  public void change(Change change) {
    ModelTrackedTables.Key key = ModelTrackedTables.Key.of(change);
    Row old = copy.remove(key);
    if (!(change instanceof Change.Discard)) {
      assertThat(old == null).isEqualTo(change instanceof Change.Insert);
    }
    if (change instanceof Change.Insert || change instanceof Change.Update) {
      copy.put(key, change.subject());
    }
  }

  @Override
  public void commit() {
    committed = open;
    assertThat(copy).isEqualTo(server.states.get((int) committed));
  }
}
