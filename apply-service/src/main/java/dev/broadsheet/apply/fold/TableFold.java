package dev.broadsheet.apply.fold;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowKey;
import dev.broadsheet.model.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of a series of changes on one table.
 *
 * <p>It follows rows, not keys: a row whose key changes stays one update, which keeps its unchanged
 * large values and the subscriber's own columns, and a key that is deleted and inserted again is
 * two rows. Without a key, all of a row's values stand in for one, and equal rows stack up.
 *
 * <p>The result is right when applied as: deletes, discards, all updates at once, inserts.
 */
final class TableFold {
  private final Table table;
  private final int[] identity;
  private final List<Lineage> rows = new ArrayList<>();
  private final Map<RowKey, Lineage> living = new HashMap<>();
  private final List<Row> discards = new ArrayList<>();
  private final List<Row> vacated = new ArrayList<>();

  /** Inserted rows are not indexed until something looks one up, which a bulk load never does. */
  private int indexed;

  /** One row, from how the subscriber has it (null if not at all) to how it ends (null if gone). */
  private static final class Lineage {
    final @Nullable Row original;
    @Nullable Row current;
    @Nullable Lineage equalRow;

    Lineage(@Nullable Row original, @Nullable Row current) {
      this.original = original;
      this.current = current;
    }
  }

  TableFold(Table table) {
    this.table = table;
    this.identity = table.identity();
  }

  Table table() {
    return table;
  }

  void add(Change change) {
    if (change instanceof Change.Insert insert) {
      rows.add(new Lineage(null, insert.row()));
    } else if (change instanceof Change.Update update) {
      Lineage row = take(update.subject());
      if (row.current != null && !row.current.agrees(update.after(), identity)) {
        vacate(row.current);
      }
      row.current = row.current == null ? update.after() : update.after().over(row.current);
      index(row);
    } else if (change instanceof Change.Delete delete) {
      Lineage row = take(delete.before());
      vacate(row.current);
      row.current = null;
    } else if (change instanceof Change.Discard discard) {
      Lineage row = takeMet(discard.key());
      if (row == null) {
        discards.add(discard.key());
      } else {
        vacate(row.current);
        row.current = null;
      }
    } else {
      throw new IllegalArgumentException("a truncation is not folded");
    }
  }

  List<Row> deletes() {
    List<Row> deletes = new ArrayList<>();
    for (Lineage row : rows) {
      if (row.original != null && row.current == null) {
        deletes.add(row.original);
      }
    }
    return deletes;
  }

  /** Keys whose rows are to be deleted if the subscriber has them. */
  List<Row> discards() {
    return discards;
  }

  /**
   * The keys that a row took and left again, and that no row had before. They are never written, so
   * a stray row of the subscriber's with such a key has to be looked for.
   */
  List<Row> transientKeys() {
    if (vacated.isEmpty()) {
      return List.of();
    }
    Map<RowKey, Row> keys = new LinkedHashMap<>();
    vacated.forEach(row -> keys.put(new RowKey(row, identity), row));
    for (Lineage row : rows) {
      if (row.original != null) {
        keys.remove(new RowKey(row.original, identity));
      }
    }
    return List.copyOf(keys.values());
  }

  List<Change.Update> updates() {
    List<Change.Update> updates = new ArrayList<>();
    for (Lineage row : rows) {
      if (row.original != null && row.current != null) {
        updates.add(new Change.Update(table, row.original, row.current));
      }
    }

    return updates;
  }

  List<Row> inserts() {
    List<Row> inserts = new ArrayList<>();
    for (Lineage row : rows) {
      if (row.original == null && row.current != null) {
        inserts.add(row.current);
      }
    }
    return inserts;
  }

  /** The row that has this identity now: one met earlier, or else one that the subscriber holds. */
  private Lineage take(Row subject) {
    Lineage row = takeMet(subject);
    if (row == null) {
      row = new Lineage(subject, null);
      rows.add(row);
      indexed++;
    }
    return row;
  }

  private @Nullable Lineage takeMet(Row subject) {
    while (indexed < rows.size()) {
      index(rows.get(indexed++));
    }
    RowKey key = new RowKey(subject, identity);
    Lineage row = living.remove(key);
    if (row != null && row.equalRow != null) {
      living.put(key, row.equalRow);
    }
    return row;
  }

  private void index(Lineage row) {
    row.equalRow = living.put(new RowKey(requireNonNull(row.current), identity), row);
  }

  private void vacate(@Nullable Row row) {
    if (row != null && !table.key().isEmpty()) {
      vacated.add(row.only(identity));
    }
  }
}
