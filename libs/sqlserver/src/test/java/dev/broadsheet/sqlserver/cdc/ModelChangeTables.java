package dev.broadsheet.sqlserver.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.SplitUpdates;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * CDC as Microsoft documents it, for testing the reader's logic. Tables have twelve columns: the
 * key first, and large ones second and eleventh, so that a mask takes two bytes.
 *
 * <p>What the documents leave open goes both ways at random: command ids have holes, sequence
 * values run against them, and a deferred update's deletes and inserts may alternate or not.
 */
final class ModelChangeTables implements ChangeTables {
  static final int WIDTH = 12;
  private static final Set<Integer> LARGE = Set.of(1, 10);

  final List<CapturedTable> tables = new ArrayList<>();

  /** Every table's rows after each commit. */
  final NavigableMap<Lsn, Map<Table, List<Row>>> states = new TreeMap<>();

  final Set<String> tablesRead = new HashSet<>();
  Runnable beforeQuery = () -> {};
  Lsn witnessed = Lsn.ZERO;
  long rowsFetched;

  private final Random random;
  private final Map<Table, List<Row>> live = new HashMap<>();
  private final Map<String, NavigableMap<ChangeRow.Key, ChangeRow>> changes = new HashMap<>();
  private Lsn oldest = Lsn.ZERO;
  private Lsn commit = new Lsn(0x7FFFFFFF_FFFFFFFFL, 0xFFF0);
  private int command;
  private int nextKey = 1000;

  /** The first table has no key. */
  ModelChangeTables(Random random, int count) {
    this.random = random;
    ColumnType text = new ColumnType(TypeKind.TEXT, "text", 9, 0);
    for (int n = 0; n < count; n++) {
      Table layout =
          new Table(
              "test",
              new TableName("dbo", "t" + n),
              IntStream.range(0, WIDTH).mapToObj(i -> new Column("c" + i, text)).toList(),
              n == 0 ? List.of() : List.of(0),
              List.of(),
              List.of());
      tables.add(
          new CapturedTable(
              "i" + n,
              layout,
              IntStream.range(0, WIDTH)
                  .mapToObj(
                      i ->
                          new CapturedTable.Captured(
                              "c" + i, i + 1, LARGE.contains(i), i == 0, false))
                  .toList(),
              false));
      live.put(layout, new ArrayList<>());
      changes.put("i" + n, new TreeMap<>());
    }
    transact(0, 0);
  }

  /** Commits statements on the first few tables. With none, it is the idle job's dummy entry. */
  void transact(int statements, int busyTables) {
    for (int step = random.nextInt(3); step >= 0; step--) {
      commit = commit.next();
    }
    command = 0;
    for (int i = 0; i < statements; i++) {
      CapturedTable table = tables.get(random.nextInt(busyTables));
      switch (random.nextInt(7)) {
        case 0, 1 -> insert(table);
        case 2 -> delete(table);
        case 3, 4 -> update(table);
        default -> deferredUpdate(table);
      }
    }
    Map<Table, List<Row>> state = new HashMap<>();
    live.forEach((table, rows) -> state.put(table, List.copyOf(rows)));
    states.put(commit, state);
  }

  /** Clean-up's first step. */
  void raiseMinimum(Lsn mark) {
    oldest = mark;
  }

  /** Its second, which takes many statements. */
  void deleteSomePurged() {
    changes
        .values()
        .forEach(
            rows ->
                rows.keySet()
                    .removeIf(key -> oldest.isAfter(key.commit()) && random.nextBoolean()));
  }

  long rowsStored() {
    return changes.values().stream().mapToLong(Map::size).sum();
  }

  private void insert(CapturedTable table) {
    for (int n = random.nextInt(5); n >= 0; n--) {
      byte[][] values = new byte[WIDTH][];
      Arrays.setAll(values, i -> table.layout().key().isEmpty() && i > 1 ? null : value());
      values[0] = bytes(table.layout().key().isEmpty() ? random.nextInt(2) : random.nextInt(12));
      Row row = new Row(values);
      List<Row> rows = live.get(table.layout());
      if (table.layout().key().isEmpty()
          || rows.stream().noneMatch(it -> it.agrees(row, new int[] {0}))) {
        rows.add(row);
        log(table, nextCommand(), sequence(), ChangeRow.INSERT, mask(i -> true), row);
      }
    }
  }

  private void delete(CapturedTable table) {
    for (Row row : takeSome(table)) {
      log(table, nextCommand(), sequence(), ChangeRow.DELETE, mask(i -> true), row);
    }
  }

  private void update(CapturedTable table) {
    Set<Integer> set =
        new HashSet<>(List.of(1 + random.nextInt(WIDTH - 1), 1 + random.nextInt(WIDTH - 1)));
    for (Row old : takeSome(table)) {
      Row row = with(old, i -> set.contains(i) ? value() : old.get(i));
      live.get(table.layout()).add(row);
      int id = nextCommand();
      Lsn sequence = sequence();
      Row logged = with(old, i -> LARGE.contains(i) && !set.contains(i) ? null : old.get(i));
      log(table, id, sequence, ChangeRow.BEFORE, mask(set::contains), logged);
      log(table, id, sequence, ChangeRow.AFTER, mask(set::contains), row);
    }
  }

  /** One statement that keeps its rows' keys, passes them round, or gives them new ones. */
  private void deferredUpdate(CapturedTable table) {
    List<Row> before = takeSome(table);
    List<byte[]> keys = new ArrayList<>(before.stream().map(row -> row.get(0)).toList());
    Collections.rotate(keys, random.nextInt(2));
    keys.replaceAll(key -> random.nextInt(3) == 0 ? bytes(nextKey++) : key);
    boolean alternate = random.nextBoolean();
    List<Runnable> inserts = new ArrayList<>();
    for (int n = 0; n < before.size(); n++) {
      Row old = before.get(n);
      byte[] key = keys.get(n);
      // It tells the rows apart: two that differ only in their keys could be in either order.
      Row row = with(old, i -> i == 0 ? key : i == 2 ? bytes(nextKey++) : old.get(i));
      Lsn went = sequence();
      Lsn came = before.size() == 1 ? went : sequence();
      live.get(table.layout()).add(row);
      log(table, nextCommand(), went, ChangeRow.DELETE, mask(i -> true), old);
      inserts.add(() -> log(table, nextCommand(), came, ChangeRow.INSERT, mask(i -> true), row));
      if (alternate) {
        inserts.remove(0).run();
      }
    }
    inserts.forEach(Runnable::run);
  }

  private List<Row> takeSome(CapturedTable table) {
    List<Row> rows = live.get(table.layout());
    Collections.shuffle(rows, random);
    List<Row> some = rows.subList(0, Math.min(rows.size(), 1 + random.nextInt(4)));
    List<Row> taken = List.copyOf(some);
    some.clear();
    return taken;
  }

  private void log(CapturedTable table, int id, Lsn sequence, int operation, byte[] mask, Row row) {
    ChangeRow.Key key = new ChangeRow.Key(commit, id, sequence, operation);
    changes.get(table.instance()).put(key, new ChangeRow(key, mask, row));
  }

  /** The first column is the lowest bit of the last byte. */
  private static byte[] mask(IntPredicate set) {
    int bits = IntStream.range(0, WIDTH).filter(set).map(i -> 1 << i).sum();
    return new byte[] {(byte) (bits >> 8), (byte) bits};
  }

  private int nextCommand() {
    command += 1 + random.nextInt(3);
    return command;
  }

  private Lsn sequence() {
    return new Lsn(random.nextLong(), 0);
  }

  private byte[] value() {
    return switch (random.nextInt(4)) {
      case 0 -> null;
      case 1 -> new byte[0];
      default -> bytes(random.nextInt(3));
    };
  }

  private static byte[] bytes(int number) {
    return Integer.toString(number).getBytes(UTF_8);
  }

  private static Row with(Row row, IntFunction<byte[]> value) {
    return new Row(IntStream.range(0, row.size()).mapToObj(value).toArray(byte[][]::new));
  }

  @Override
  public List<Commit> commits(Lsn after, int limit) {
    beforeQuery.run();
    return states.tailMap(after, false).keySet().stream()
        .filter(lsn -> !oldest.isAfter(lsn))
        .limit(limit)
        .map(lsn -> new Commit(lsn, Instant.EPOCH))
        .toList();
  }

  @Override
  public List<CapturedTable> changed(Lsn after, Lsn through) {
    beforeQuery.run();
    return tables.stream()
        .filter(
            table ->
                changes.get(table.instance()).keySet().stream()
                    .anyMatch(key -> key.commit().isAfter(after) && !key.commit().isAfter(through)))
        .toList();
  }

  @Override
  public Page rows(
      CapturedTable table, ChangeRow.Key after, Reach reach, Lsn through, int limit, long bytes) {
    beforeQuery.run();
    tablesRead.add(table.instance());
    Predicate<ChangeRow.Key> wanted =
        switch (reach) {
          case SAME_COMMAND ->
              key -> key.commit().equals(after.commit()) && key.command() == after.command();
          case SAME_COMMIT ->
              key -> key.commit().equals(after.commit()) && key.command() > after.command();
          case LATER_COMMITS ->
              key -> key.commit().isAfter(after.commit()) && !key.commit().isAfter(through);
        };
    List<ChangeRow> page = new ArrayList<>();
    long weight = 0;
    for (ChangeRow row : changes.get(table.instance()).tailMap(after, false).values()) {
      if (wanted.test(row.key())) {
        page.add(row);
        rowsFetched++;
        weight += SplitUpdates.weight(row.values());
        if (page.size() == limit || weight > bytes) {
          return new Page(page, false);
        }
      }
    }
    return new Page(page, true);
  }

  @Override
  public Optional<Purged> purged(Lsn needed) {
    beforeQuery.run();
    return oldest.isAfter(needed)
        ? Optional.of(new Purged(tables.get(0).layout().name(), oldest))
        : Optional.empty();
  }

  @Override
  public void witness(Lsn through) {
    witnessed = through;
  }
}
