package dev.broadsheet.apply.fold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Orders, their lines and the lines' notes: each row has an id and its parent's. */
class OrderedBatchesTest {
  private static final ColumnType TEXT = new ColumnType(TypeKind.TEXT, "text", 9, 0);
  private static final List<Table> TABLES =
      Stream.of("orders", "lines", "notes")
          .map(
              name ->
                  new Table(
                      "test",
                      new TableName("s", name),
                      List.of(new Column("id", TEXT), new Column("parent", TEXT)),
                      List.of(0),
                      List.of(),
                      List.of()))
          .toList();

  /** Checks its keys after each statement. */
  private static final class Database {
    final List<Map<String, String>> parents =
        List.of(new HashMap<>(), new HashMap<>(), new HashMap<>());
    int statements;

    boolean keysHold() {
      return IntStream.of(1, 2)
          .allMatch(i -> parents.get(i - 1).keySet().containsAll(parents.get(i).values()));
    }

    /** Returns false, having changed nothing, if a row is missing or a key refuses. */
    boolean run(Table table, List<Row> old, List<Row> now) {
      statements++;
      Map<String, String> rows = parents.get(TABLES.indexOf(table));
      Map<String, String> before = Map.copyOf(rows);
      boolean done =
          old.stream().allMatch(it -> rows.remove(text(it, 0)) != null)
              && now.stream().allMatch(it -> rows.put(text(it, 0), text(it, 1)) == null)
              && keysHold();
      if (!done) {
        rows.clear();
        rows.putAll(before);
      }
      return done;
    }

    TableWriter writer(Table table) {
      return new TableWriter() {
        @Override
        public void insert(List<Row> rows) {
          if (!run(table, List.of(), rows)) {
            throw new IllegalStateException("refused");
          }
        }

        @Override
        public boolean update(List<Change.Update> updates) {
          return run(
              table,
              updates.stream().map(Change.Update::subject).toList(),
              updates.stream().map(Change.Update::after).toList());
        }

        @Override
        public boolean delete(List<Row> rows) {
          return run(table, rows, List.of());
        }

        @Override
        public boolean hasAny(List<Row> keys) {
          return keys.stream()
              .anyMatch(it -> parents.get(TABLES.indexOf(table)).containsKey(text(it, 0)));
        }

        @Override
        public boolean seesEveryChange() {
          return false;
        }

        @Override
        public LiveForeignKeys foreignKeys() {
          return keys(table, true, true);
        }

        @Override
        public List<Row> find(Row row) {
          throw new UnsupportedOperationException();
        }

        @Override
        public long truncate(RowSet rows) {
          throw new UnsupportedOperationException();
        }
      };
    }
  }

  @Test
  void ordersWithTheirLinesComeAndGoInAStatementForEachTable() {
    Database subscriber = new Database();
    OrderedBatches inserts = new OrderedBatches();
    OrderedBatches deletes = new OrderedBatches();
    for (int id = 0; id < 50; id++) {
      for (int i = 0; i < 3; i++) {
        inserts.add(new Change.Insert(TABLES.get(i), row(id, id)), keys(TABLES.get(i), true, true));
        deletes.add(
            new Change.Delete(TABLES.get(2 - i), row(id, id)), keys(TABLES.get(2 - i), true, true));
      }
    }

    assertThat(inserts.writeTo(subscriber::writer)).isTrue();
    assertThat(subscriber.parents).allMatch(it -> it.size() == 50);
    assertThat(deletes.writeTo(subscriber::writer)).isTrue();
    assertThat(subscriber.parents).allMatch(Map::isEmpty);
    assertThat(subscriber.statements).isEqualTo(6);
  }

  /** Keys are never used again, as with an identity column. */
  @Test
  void anyHistoryKeepsTheKeysWhicheverEndKnowsThem() {
    int made = 0;
    int statements = 0;
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      Database publisher = new Database();
      Database subscriber = new Database();
      for (int group = 0; group < 4; group++) {
        OrderedBatches batches = new OrderedBatches();
        for (int i = 0; i < 60; i++) {
          Change change = change(random, publisher, 60 * group + i);
          if (change != null) {
            made++;
            batches.add(change, keys(change.table(), seed % 3 != 0, seed % 3 != 1));
          }
        }
        assertThat(batches.writeTo(subscriber::writer)).as("seed " + seed).isTrue();
        assertThat(subscriber.parents).as("seed " + seed).isEqualTo(publisher.parents);
      }
      statements += subscriber.statements;
    }
    assertThat(made).isGreaterThan(40_000);
    assertThat(statements).isLessThan(made * 3 / 4);
  }

  /** Null if the publisher refuses it. */
  private static Change change(Random random, Database publisher, int unused) {
    int level = random.nextInt(3);
    Table table = TABLES.get(level);
    int parent = level == 0 ? 0 : any(random, publisher.parents.get(level - 1));
    int id = any(random, publisher.parents.get(level));
    Row old = row(id, 0);
    Row now = row(random.nextBoolean() ? id : unused, parent);
    return switch (random.nextInt(4)) {
      case 0 ->
          publisher.run(table, List.of(old), List.of()) ? new Change.Delete(table, old) : null;
      case 1 ->
          publisher.run(table, List.of(old), List.of(now))
              ? new Change.Update(table, old, now)
              : null;
      default ->
          publisher.run(table, List.of(), List.of(row(unused, parent)))
              ? new Change.Insert(table, row(unused, parent))
              : null;
    };
  }

  private static int any(Random random, Map<String, String> rows) {
    return rows.isEmpty()
        ? -1
        : Integer.parseInt(List.copyOf(rows.keySet()).get(random.nextInt(rows.size())));
  }

  private static LiveForeignKeys keys(Table table, boolean knowsParent, boolean knowsChild) {
    long id = TABLES.indexOf(table);
    return new LiveForeignKeys(
        id,
        knowsParent && id > 0 ? Set.of(id - 1) : Set.of(),
        knowsChild && id < 2 ? Set.of(id + 1) : Set.of());
  }

  private static Row row(int id, int parent) {
    return new Row(new byte[][] {("" + id).getBytes(UTF_8), ("" + parent).getBytes(UTF_8)});
  }

  private static String text(Row row, int column) {
    return new String(row.get(column), UTF_8);
  }
}
