package dev.broadsheet.sqlserver.tracking;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Change Tracking as Microsoft documents it: one entry for each key, and no values. */
final class ModelTrackedTables implements TrackedTables {
  private static final ColumnType TEXT = new ColumnType(TypeKind.TEXT, "text", 9, 0);

  /** Every row at each version. */
  final List<Map<Key, Row>> states = new ArrayList<>(List.of(Map.of()));

  long oldest;
  boolean restarted;
  final List<TableName> renewed = new ArrayList<>();

  /** Whether keys that differ in their lowest bit are near one another. */
  boolean neighbours;

  long witnessed;

  private final List<Table> tables =
      Stream.of("a", "b")
          .map(
              name ->
                  new Table(
                      "test",
                      new TableName("dbo", name),
                      List.of(new Column("id", TEXT), new Column("v", TEXT)),
                      List.of(0),
                      List.of(),
                      List.of()))
          .toList();
  private final List<Event> events = new ArrayList<>();
  private final Random random;
  private int view = -1;

  record Key(Table table, int id) {
    static Key of(Change change) {
      return new Key(change.table(), ByteBuffer.wrap(change.subject().get(0)).getInt());
    }

    Row with(byte[] value) {
      return new Row(new byte[][] {ByteBuffer.allocate(4).putInt(id).array(), value});
    }
  }

  private record Event(long version, Key key, char operation) {}

  ModelTrackedTables(Random random) {
    this.random = random;
  }

  /** With no changes, it is a commit to a table that is tracked for somebody else. */
  void transact(int changes, int keys) {
    Map<Key, Row> rows = new HashMap<>(states.get(states.size() - 1));
    for (int n = 0; n < changes; n++) {
      Key key = new Key(tables.get(random.nextInt(2)), random.nextInt(keys));
      char operation = !rows.containsKey(key) ? 'I' : random.nextBoolean() ? 'U' : 'D';
      rows.compute(
          key,
          (unused, old) ->
              operation == 'D' ? null : key.with(new byte[] {(byte) random.nextInt()}));
      events.add(new Event(states.size(), key, operation));
    }
    states.add(rows);
  }

  /** Commits some of one table's keys: an insert for each that has no row, and else a delete. */
  void toggle(int... ids) {
    Map<Key, Row> rows = new HashMap<>(states.get(states.size() - 1));
    for (int id : ids) {
      Key key = new Key(tables.get(0), id);
      events.add(new Event(states.size(), key, rows.containsKey(key) ? 'D' : 'I'));
      rows.compute(key, (unused, old) -> old == null ? key.with(new byte[1]) : null);
    }
    states.add(rows);
  }

  @Override
  public long open() {
    assertThat(view).as("the last snapshot has ended").isNegative();
    view = states.size() - 1;
    return view;
  }

  @Override
  public List<History> histories() {
    return tables.stream().map(it -> new History(it.name(), oldest, restarted)).toList();
  }

  @Override
  public void renew(List<TableName> names, long read) {
    renewed.addAll(names);
  }

  @Override
  public List<Supplier<Changes>> changed(long since) {
    return tables.stream()
        .filter(table -> !net(table, since).isEmpty())
        .<Supplier<Changes>>map(table -> () -> new Changes(table, net(table, since)::poll))
        .toList();
  }

  /** An expired version gives what is left, with no error. */
  private Queue<NetChange> net(Table table, long since) {
    Map<Key, List<Event>> byKey =
        events.stream()
            .filter(
                it ->
                    it.key().table().equals(table)
                        && it.version() > Math.max(since, oldest)
                        && it.version() <= view)
            .collect(groupingBy(Event::key));
    List<NetChange> net = new ArrayList<>();
    byKey.forEach(
        (key, history) -> {
          Row row = states.get(view).get(key);
          long created =
              history.stream()
                  .filter(it -> it.operation() == 'I')
                  .mapToLong(Event::version)
                  .max()
                  .orElse(0);
          char operation = row == null ? 'D' : history.get(0).operation() == 'I' ? 'I' : 'U';
          net.add(
              new NetChange(
                  operation,
                  created,
                  key.with(null),
                  row,
                  created > since
                      && neighbours
                      && states.get(view).containsKey(new Key(table, key.id() ^ 1))));
        });
    net.sort(Comparator.comparing(it -> "DUI".indexOf(it.operation())));
    return new ArrayDeque<>(net);
  }

  @Override
  public void close() {
    view = -1;
  }

  @Override
  public void witness(long version) {
    witnessed = version;
  }
}
