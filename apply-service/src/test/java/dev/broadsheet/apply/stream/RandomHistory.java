package dev.broadsheet.apply.stream;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.protocol.frame.CatalogEntries;
import dev.broadsheet.protocol.frame.Frame;
import dev.broadsheet.protocol.frame.FrameEncoder;
import dev.broadsheet.protocol.frame.Numbering;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A publisher's transactions, the states they lead through, and a commands topic that holds them.
 */
public final class RandomHistory {
  /** A record of the commands topic. */
  public record Stored(Numbering numbers, Frame frame) {}

  public final Table table;
  public final List<Stored> topic = new ArrayList<>();
  public final TreeMap<Position, List<Row>> states =
      new TreeMap<>(Map.of(Position.START, List.of()));

  private final Random random;
  private final List<Row> rows = new ArrayList<>();
  private Numbering last = new Numbering(0, 0, 0, 0);
  private long whole;

  /** Capture is killed now and then, which leaves void runs in the topic. */
  public RandomHistory(Random random, boolean keyed, int frameBytes) {
    this.random = random;
    ColumnType text = new ColumnType(TypeKind.TEXT, "text", 9, 0);
    table =
        new Table(
            "test",
            new TableName("s", "t"),
            List.of(new Column("id", text), new Column("v", text)),
            keyed ? List.of(0) : List.of(),
            List.of(),
            List.of());
    FrameEncoder encoder = encoder(Position.START, frameBytes);
    encoder.heartbeat(position(0), Instant.EPOCH);
    for (int n = 1; n <= 40; n++) {
      List<Change> changes =
          Stream.generate(this::change)
              .limit(1 + random.nextInt(random.nextInt(6) == 0 ? 60 : 5))
              .toList();
      Transaction transaction = new Transaction(position(n), Instant.EPOCH);
      if (random.nextInt(4) == 0) {
        encoder.flush();
        encoder.begin(transaction);
        changes.forEach(encoder::change);
        encoder = encoder(encoder.sent(), frameBytes);
      }
      encoder.begin(transaction);
      changes.forEach(encoder::change);
      encoder.commit();
      states.put(position(n), List.copyOf(rows));
    }
    encoder.flush();
  }

  /** Makes the topic one transaction, in one frame. */
  void replaceWith(Change... changes) {
    FrameEncoder encoder = clear();
    encoder.begin(new Transaction(position(1), Instant.EPOCH));
    List.of(changes).forEach(encoder::change);
    encoder.commit();
    encoder.flush();
  }

  /**
   * Makes the topic one transaction of net changes from the first position to the third, which
   * describes a layout.
   */
  void replaceWithNetLayout(Table layout) {
    FrameEncoder encoder = clear();
    encoder.begin(new Transaction(position(3), Instant.EPOCH, "", position(1)));
    encoder.describe(layout);
    encoder.commit();
    encoder.flush();
  }

  /**
   * Makes the topic one transaction of inserts, which capture abandons and then sends with other
   * rows.
   */
  void replaceWithVoidRun(List<Row> abandoned, List<Row> sent) {
    Transaction transaction = new Transaction(position(1), Instant.EPOCH);
    FrameEncoder first = clear();
    first.begin(transaction);
    abandoned.forEach(row -> first.change(new Change.Insert(table, row)));
    FrameEncoder second = encoder(first.sent(), 300);
    second.begin(transaction);
    sent.forEach(row -> second.change(new Change.Insert(table, row)));
    second.commit();
    second.flush();
  }

  /** Makes the topic a definition, as it is found and as it is reached, at the first position. */
  void replaceWithDefinition(TableDefinition definition) {
    FrameEncoder encoder = clear();
    encoder.send(new CatalogEntries().definition(definition, false), Instant.EPOCH);
    encoder.send(new CatalogEntries().definition(definition, true), Instant.EPOCH);
    encoder.flush();
  }

  private FrameEncoder clear() {
    topic.clear();
    last = new Numbering(0, 0, 0, 0);
    whole = 0;
    FrameEncoder encoder = encoder(Position.START, 300);
    encoder.heartbeat(position(0), Instant.EPOCH);
    encoder.flush();
    return encoder;
  }

  public static Position position(int n) {
    return new Position("%03d".formatted(n));
  }

  private FrameEncoder encoder(Position after, int frameBytes) {
    return new FrameEncoder(
        new Checkpoint("db", "1", after),
        frameBytes,
        random::nextLong,
        (header, record) -> store(record));
  }

  private void store(byte[] record) {
    Frame frame = Frame.parse(record);
    long through =
        (frame.header().startsWhole() ? whole : last.commandsThrough()) + frame.header().commands();
    last = new Numbering(last.sequence() + 1, whole, through, 0);
    whole = frame.header().endsWhole() ? through : whole;
    topic.add(new Stored(last, frame));
  }

  private Change change() {
    boolean keyed = !table.key().isEmpty();
    byte[] id = {(byte) ('0' + random.nextInt(keyed ? 9 : 3))};
    byte[] value = random.nextInt(4) == 0 ? null : new byte[] {(byte) ('a' + random.nextInt(3))};
    boolean taken = keyed && rows.stream().anyMatch(row -> Arrays.equals(row.get(0), id));
    int kind = random.nextInt(100);
    if (kind == 0) {
      rows.clear();
      return new Change.Truncate(table);
    }
    if (rows.isEmpty() || (kind < 45 && !taken)) {
      rows.add(new Row(new byte[][] {id, value}));
      return new Change.Insert(table, rows.get(rows.size() - 1));
    }
    Row old = rows.remove(random.nextInt(rows.size()));
    Row identity = keyed ? new Row(new byte[][] {old.get(0), null}) : old;
    if (kind > 80) {
      return new Change.Delete(table, identity);
    }
    Row after =
        new Row(
            new byte[][] {
              taken ? old.get(0) : id, keyed && random.nextBoolean() ? Row.UNCHANGED : value
            });
    rows.add(after.over(old));
    return new Change.Update(table, taken ? null : identity, after);
  }
}
