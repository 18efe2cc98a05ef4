package dev.broadsheet.apply.sink.table;

import dev.broadsheet.apply.fold.Batch;
import dev.broadsheet.apply.fold.OrderedBatches;
import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The changes that have been taken and not yet written, which are all to be written in one way. */
final class HeldChanges {
  private static final int PARTS = 16;

  /** Fewer are not worth a savepoint. */
  private static final int FEWEST_IN_PART = 4;

  private final Style style;
  private final boolean suspect;
  private final OrderedBatches batches = new OrderedBatches();
  private final List<Numbered> all = new ArrayList<>();
  private long bytes;

  /** How they reach their tables. */
  enum Style {
    FOLDED,
    IN_ORDER
  }

  /** A change, with what names it and what orders it. */
  record Numbered(
      Change change, long command, Transaction transaction, LiveForeignKeys foreignKeys) {}

  /** Takes whether they are of a batch that has failed. */
  HeldChanges(Style style, boolean suspect) {
    this.style = style;
    this.suspect = suspect;
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  boolean isSuspect() {
    return suspect;
  }

  /** An estimate of the memory that they take. */
  long bytes() {
    return bytes;
  }

  Numbered first() {
    return all.get(0);
  }

  Numbered last() {
    return all.get(all.size() - 1);
  }

  /** False if those that it has must be written before such a change. */
  boolean accepts(Table layout, Style wanted, boolean isSuspect) {
    return style == wanted && suspect == isSuspect && batches.accepts(layout);
  }

  void add(Numbered next) {
    if (style == Style.FOLDED && !suspect && all.size() == 2) {
      // Only the first and the last are asked for again.
      all.remove(1);
    }
    all.add(next);
    if (style == Style.FOLDED) {
      batches.add(next.change(), next.foreignKeys());
    }
    bytes += Batch.bytes(next.change());
  }

  /** Returns false if a row is refused or not found. What it has written must then be undone. */
  boolean writeTo(Function<Table, TableWriter> writers) {
    try {
      return style == Style.FOLDED ? batches.writeTo(writers) : writeInOrder(writers);
    } catch (ReplicationException e) {
      if (e.fault().severity() != Fault.Severity.ROW) {
        throw e;
      }
      return false;
    }
  }

  private boolean writeInOrder(Function<Table, TableWriter> writers) {
    for (int next = 0; next < all.size(); ) {
      Table layout = all.get(next).change().table();
      List<Change> run = new ArrayList<>();
      for (; next < all.size() && layout.equals(all.get(next).change().table()); next++) {
        run.add(all.get(next).change());
      }
      if (!writers.apply(layout).writeInOrder(run)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Writes them in parts, each under a savepoint, and divides a part that fails. So only the
   * changes next to a conflict go by themselves.
   */
  void narrow(
      Subscriber subscriber, Function<Table, TableWriter> writers, Consumer<Numbered> alone) {
    if (all.size() <= FEWEST_IN_PART) {
      all.forEach(alone);
      return;
    }
    int size = Math.max(FEWEST_IN_PART, (all.size() + PARTS - 1) / PARTS);
    for (int from = 0; from < all.size(); from += size) {
      HeldChanges part = new HeldChanges(style, true);
      all.subList(from, Math.min(all.size(), from + size)).forEach(part::add);
      if (!subscriber.attempt(() -> part.writeTo(writers))) {
        part.narrow(subscriber, writers, alone);
      }
    }
  }
}
