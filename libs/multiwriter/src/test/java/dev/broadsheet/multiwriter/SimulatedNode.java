package dev.broadsheet.multiwriter;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.plan.NodePlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;

/**
 * A database with its triggers, its capture and its trimming, around the real rules. Beside each
 * row it keeps what its writer had really seen, which the rules know nothing of.
 */
final class SimulatedNode {
  static final int COLUMNS = 6;
  static final int[] KEY = {0};

  final int id;
  final NodePlan.Role role;
  final Map<Integer, Cell> cells = new TreeMap<>();
  final Map<SimulatedNode, Deque<Object>> inboxes = new LinkedHashMap<>();
  final List<SimulatedNode> readers = new ArrayList<>();
  final BitSet received = new BitSet();
  private final Map<SimulatedNode, Long> heard = new HashMap<>();
  private final boolean byColumn;
  long round;
  long clock;
  private long announced = -1;

  /** A write, all that it was made on top of, and all that had reached its node. */
  record Lineage(int write, BitSet earlier, BitSet received) {
    boolean knew(Lineage other) {
      return earlier.get(other.write) || received.get(other.write);
    }
  }

  record Sent(int key, VersionedRow row, Lineage lineage) {}

  /** A row, which may be missing, and its record, which may be too. */
  static final class Cell {
    Row row;
    RowVersion version;
    long stamp;
    boolean own;
    boolean queued;
    Lineage lineage = new Lineage(0, new BitSet(), new BitSet());
  }

  SimulatedNode(int id, NodePlan.Role role, boolean byColumn) {
    this.id = id;
    this.role = role;
    this.byColumn = byColumn;
  }

  static Row row(int key, IntUnaryOperator values) {
    byte[][] all = new byte[COLUMNS][];
    Arrays.setAll(
        all, i -> Integer.toString(i == 0 ? key : values.applyAsInt(i)).getBytes(US_ASCII));
    return new Row(all);
  }

  static int value(Row row, int column) {
    return Integer.parseInt(new String(row.get(column), US_ASCII));
  }

  void follow(SimulatedNode source) {
    inboxes.put(source, new ArrayDeque<>());
    source.readers.add(this);
  }

  Cell cell(int key) {
    return cells.computeIfAbsent(key, unused -> new Cell());
  }

  VersionedRow held(int key) {
    Cell cell = cell(key);
    RowVersion version = cell.version;
    if (cell.row == null) {
      return new VersionedRow(
          row(key, any -> 0).only(KEY),
          false,
          version == null
              ? null
              : version
                  .as(
                      role == NodePlan.Role.SITE
                              && cell.own
                              && version.kind() == RowVersion.Kind.Insert
                          ? RowVersion.Kind.Retraction
                          : RowVersion.Kind.Delete)
                  .withEdits(List.of()));
    }
    return new VersionedRow(
        cell.row,
        true,
        version != null && byColumn && version.edits().isEmpty()
            ? version.withEdits(Collections.nCopies(COLUMNS, WriteId.NONE))
            : version);
  }

  /** What a trigger does. Null deletes. */
  Lineage write(int key, Row next, int number) {
    Cell cell = cell(key);
    RowVersion before = held(key).version();
    cell.stamp = Math.max(clock, cell.stamp + 1);
    WriteId dot = new WriteId(id, cell.stamp);
    List<WriteId> edits = new ArrayList<>();
    for (int i = 0; byColumn && next != null && i < COLUMNS; i++) {
      boolean same = cell.row != null && value(cell.row, i) == value(next, i);
      edits.add(!same ? dot : before == null ? WriteId.NONE : before.edits().get(i));
    }
    RowVersion.Kind kind =
        cell.own
            ? cell.version.kind()
            : cell.row == null ? RowVersion.Kind.Insert : RowVersion.Kind.Update;
    cell.version = RowVersion.written(cell.version, dot, round, kind).withEdits(edits);
    cell.row = next;
    cell.own = true;
    cell.queued = true;
    BitSet earlier = (BitSet) cell.lineage.earlier().clone();
    earlier.set(cell.lineage.write());
    received.set(number);
    cell.lineage = new Lineage(number, earlier, (BitSet) received.clone());
    return cell.lineage;
  }

  /** Stores what a rule has decided on. */
  void take(Sent arrival, ConflictRule.Verdict verdict) {
    VersionedRow next = verdict.next();
    Cell cell = cell(arrival.key());
    cell.row = next.exists() ? next.row() : null;
    cell.version = RowVersion.parse(next.version().text());
    cell.stamp = Math.max(cell.stamp, next.version().highest());
    cell.own = false;
    cell.queued = role == NodePlan.Role.HUB;
    cell.lineage =
        verdict.conflict() == ConflictRule.Conflict.ARRIVAL_LOST ? cell.lineage : arrival.lineage();
  }

  void hear(SimulatedNode source, long itsRound) {
    heard.put(source, itsRound);
  }

  /** Sends the rows that are queued and then its round. Returns whether it sent anything. */
  boolean capture() {
    List<Object> news = new ArrayList<>();
    cells.forEach(
        (key, cell) -> {
          if (cell.queued) {
            news.add(new Sent(key, held(key), cell.lineage));
            cell.queued = false;
          }
        });
    if (announced != round) {
      announced = round;
      news.add(round);
    }
    readers.forEach(it -> it.inboxes.get(this).addAll(news));
    return !news.isEmpty();
  }

  void upkeep() {
    if (round != announced || heard.size() < inboxes.size()) {
      return;
    }
    long through = Rounds.trimmable(round, role);
    for (Cell cell : cells.values()) {
      if (cell.version != null && cell.version.round() <= through && cell.stamp < clock) {
        cell.version = null;
        cell.stamp = 0;
        cell.own = false;
        cell.queued = false;
      }
    }
    round =
        Rounds.next(
            round,
            heard.values(),
            cells.values().stream()
                .anyMatch(it -> it.version != null && it.version.round() > through));
  }
}
