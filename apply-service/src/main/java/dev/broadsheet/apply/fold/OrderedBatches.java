package dev.broadsheet.apply.fold;

import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Folds a series of changes into batches of one table each, in an order that the subscriber's live
 * foreign keys allow.
 *
 * <p>A change joins its table's latest batch if it can overtake all that have been started since.
 * It can overtake a table that no key ties it to. A row may arrive or be updated before its
 * children's earlier changes, and may go before its parents'. So any number of orders with their
 * lines are two batches, and so are their deletes.
 *
 * <p>That is wrong for an update of a column, other than the key, that children refer to. The
 * subscriber then refuses the batch, and its changes go one by one.
 */
public final class OrderedBatches {
  private final List<Batch> batches = new ArrayList<>();
  private final Map<Long, Related> tables = new HashMap<>();
  private final Set<TableName> stored = new HashSet<>();
  private final IdentityHashMap<Table, Related> byLayout = new IdentityHashMap<>();

  /** One of the subscriber's tables. */
  private static final class Related {
    final List<Related> parents = new ArrayList<>();
    final List<Related> children = new ArrayList<>();

    /** The index of its latest batch, or -1. */
    int latest = -1;

    boolean isAfter(List<Related> others) {
      for (int i = 0; i < others.size(); i++) {
        if (others.get(i).latest > latest) {
          return false;
        }
      }
      return true;
    }
  }

  /** False if there are rows of this table in another layout, which must be written first. */
  public boolean accepts(Table layout) {
    return byLayout.containsKey(layout) || !stored.contains(layout.storage());
  }

  /** Takes the keys of the change's table. */
  public void add(Change change, LiveForeignKeys keys) {
    Related table = byLayout.get(change.table());
    if (table == null) {
      table = relate(keys);
      byLayout.put(change.table(), table);
      stored.add(change.table().storage());
    }
    if (table.latest < 0
        || !(table.isAfter(table.parents) || change instanceof Change.Delete)
        || !(table.isAfter(table.children) || freesNoKey(change))) {
      table.latest = batches.size();
      batches.add(new Batch());
    }
    batches.get(table.latest).add(change);
  }

  /** Returns false as soon as {@linkplain Batch#writeTo a batch} does. */
  public boolean writeTo(Function<Table, TableWriter> writers) {
    return batches.stream().allMatch(it -> it.writeTo(writers));
  }

  private static boolean freesNoKey(Change change) {
    return change instanceof Change.Insert
        || (change instanceof Change.Update update
            && update.subject().agrees(update.after(), update.table().identity()));
  }

  private Related relate(LiveForeignKeys keys) {
    Related table = table(keys.table());
    keys.parents().forEach(it -> tie(table(it), table));
    keys.children().forEach(it -> tie(table, table(it)));
    return table;
  }

  private Related table(long id) {
    return tables.computeIfAbsent(id, unused -> new Related());
  }

  private static void tie(Related parent, Related child) {
    if (!child.parents.contains(parent)) {
      child.parents.add(parent);
      parent.children.add(child);
    }
  }
}
