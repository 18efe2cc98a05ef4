package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.multiwriter.ConflictRule;
import dev.broadsheet.multiwriter.Node;
import dev.broadsheet.multiwriter.VersionedRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes sets of versioned rows to a node, in its subscription's open transaction. */
final class Merger {
  /** A delete is small, and the row that it finds may not be. */
  private static final int DELETES_AT_ONCE = 200;

  private final TableSink sink;
  private final Node node;
  private final Resolver resolver;
  private final Map<Table, Table> unwrapped = new HashMap<>();
  private boolean open;
  private long round;

  /** A row, and the command that brought it. */
  record Arrival(VersionedRow row, CommandName name) {}

  Merger(TableSink sink, Node node, Resolver resolver) {
    this.sink = sink;
    this.node = node;
    this.resolver = resolver;
  }

  Node node() {
    return node;
  }

  /** Takes rows with distinct keys, and the layout that they travel in. */
  void merge(Table wrapped, Collection<Arrival> arrivals) {
    Table layout = begin(wrapped);
    List<Arrival> deletes = arrivals.stream().filter(it -> !it.row().exists()).toList();
    for (int from = 0; from < deletes.size(); from += DELETES_AT_ONCE) {
      settle(
          wrapped, layout, deletes.subList(from, Math.min(deletes.size(), from + DELETES_AT_ONCE)));
    }
    settle(wrapped, layout, arrivals.stream().filter(it -> it.row().exists()).toList());
  }

  /**
   * The same for a snapshot's rows. Most are here already or fill a gap, and neither takes a
   * record.
   */
  void load(Table wrapped, List<Arrival> arrivals) {
    Table layout = begin(wrapped);
    resolver.expect(layout, arrivals.stream().map(Arrival::row).toList());
    List<VersionedRow> held = hold(layout, arrivals, false);
    List<Arrival> gaps = new ArrayList<>();
    List<Arrival> others = new ArrayList<>();
    for (int i = 0; i < held.size(); i++) {
      Arrival arrival = arrivals.get(i);
      ConflictRule.Verdict verdict = resolver.judge(layout, held.get(i), arrival.row(), round);
      if (verdict.next() != null || verdict.conflict() != ConflictRule.Conflict.NONE) {
        (arrival.row().version() == null && held.get(i).version() == null && !held.get(i).exists()
                ? gaps
                : others)
            .add(arrival);
      }
    }
    merge(wrapped, others);
    if (!gaps.isEmpty()) {
      sink.mapping().writer(layout).insert(gaps.stream().map(it -> it.row().row()).toList());
      // The application may have inserted and deleted one since the first look.
      require(hold(layout, gaps, false).stream().allMatch(it -> it.version() == null), layout);
    }
  }

  /** Throws if what has been written leaves a row without its parent. */
  void checkReferences() {
    if (open) {
      node.checkReferences(false);
    }
  }

  /** To be called after each commit or rollback. */
  void ended() {
    open = false;
  }

  private Table begin(Table wrapped) {
    if (!open) {
      node.begin();
      round = node.round();
      open = true;
    }
    Table layout = unwrapped.computeIfAbsent(wrapped, VersionedRow::unwrap);
    resolver.admit(layout);
    return layout;
  }

  private List<VersionedRow> hold(Table layout, List<Arrival> arrivals, boolean lock) {
    return arrivals.isEmpty()
        ? List.of()
        : node.hold(layout, arrivals.stream().map(it -> it.row().row()).toList(), lock);
  }

  private void settle(Table wrapped, Table layout, List<Arrival> arrivals) {
    resolver.expect(layout, arrivals.stream().map(Arrival::row).toList());
    List<VersionedRow> held = hold(layout, arrivals, true);
    List<Row> deletes = new ArrayList<>();
    List<Change.Update> updates = new ArrayList<>();
    List<Row> inserts = new ArrayList<>();
    List<VersionedRow> records = new ArrayList<>();
    boolean contested = false;
    for (int i = 0; i < held.size(); i++) {
      VersionedRow was = held.get(i);
      Arrival arrival = arrivals.get(i);
      ConflictRule.Verdict verdict = resolver.judge(layout, was, arrival.row(), round);
      contested |= note(wrapped, layout, verdict.conflict(), was, arrival);
      VersionedRow next = verdict.next();
      if (next == null) {
        continue;
      }
      if (!was.exists() && next.exists()) {
        inserts.add(next.row());
      } else if (was.exists() && !next.exists()) {
        deletes.add(was.row());
      } else if (was.exists() && !was.row().equals(next.row())) {
        // The database may take two spellings for one key.
        boolean respelt =
            !was.row().only(layout.identity()).equals(next.row().only(layout.identity()));
        updates.add(new Change.Update(layout, respelt ? was.row() : null, next.row()));
      }
      if (next.version() != null) {
        records.add(next);
      }
    }
    // A winner without a column that has just been added would leave a part of the loser.
    if (contested && !node.isCurrent(layout.name())) {
      throw Reason.TableAltered.fault(
              layout.name() + " has just been altered.", "It will be tried again.")
          .exception();
    }
    require(deletes.isEmpty() || sink.mapping().writer(layout).delete(deletes), layout);
    require(updates.isEmpty() || sink.mapping().writer(layout).update(updates), layout);
    if (!inserts.isEmpty()) {
      sink.mapping().writer(layout).insert(inserts);
    }
    if (!records.isEmpty()) {
      node.record(layout, records);
    }
  }

  /** Returns whether there was a conflict. */
  private boolean note(
      Table wrapped,
      Table layout,
      ConflictRule.Conflict conflict,
      VersionedRow held,
      Arrival arrival) {
    if (conflict == ConflictRule.Conflict.UNSETTLED) {
      String what =
          "Node "
              + requireNonNull(arrival.row().version()).node()
              + " and node "
              + requireNonNull(held.version()).node()
              + " have both written a row of "
              + layout.name();
      String type = WriteConflicts.type(arrival.row().kind(), held.kind());
      throw Reason.UpdateUpdate.fault(
              what
                  + " "
                  + RowText.key(layout, held.row())
                  + ", at "
                  + arrival.name().position()
                  + ".",
              what + ", at " + arrival.name().position() + ".",
              "To settle it, set conflictPolicy to LastWriterWins or HighestNodeWins on every node's Publication. It can be Stop again afterwards.")
          .named(type)
          .exception();
    }
    if (conflict != ConflictRule.Conflict.NONE) {
      WriteConflicts.record(
          sink.conflicts(),
          wrapped,
          arrival.name(),
          conflict == ConflictRule.Conflict.ARRIVAL_WON
              ? ConflictLog.Resolution.Overwritten
              : ConflictLog.Resolution.Skipped,
          arrival.row(),
          held);
    }
    return conflict != ConflictRule.Conflict.NONE;
  }

  /**
   * A database may also take two arrivals' keys for one, which it never does within a transaction.
   */
  private static void require(boolean asExpected, Table layout) {
    if (!asExpected) {
      throw Reason.DatabaseBusy.fault(
              "A row of " + layout.name() + " was not as it had been found.",
              "It will be tried again.")
          .exception();
    }
  }
}
