package dev.broadsheet.apply.validate;

import static java.util.stream.Collectors.toMap;

import dev.broadsheet.apply.report.PassCounter;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.share.Share;
import dev.broadsheet.apply.snapshot.ChangeWindow;
import dev.broadsheet.apply.snapshot.ColumnOrder;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.compare.RangeChecksums;
import dev.broadsheet.compare.RowDiff;
import dev.broadsheet.compare.RowFile;
import dev.broadsheet.compare.RowHashes;
import dev.broadsheet.engine.subscriber.SubscriberView;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.progress.Pass;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.Background;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Compares a snapshot, brought forward to the subscriber's position, with the subscriber.
 *
 * <p>Each side is first summed up as a checksum for each range of keys. Only the rows of ranges
 * that differ are read again and compared. Where the snapshot has only some of a table's keys, the
 * others are left out on both sides.
 */
public final class Comparison {
  private final SnapshotFeed feed;
  private final SnapshotFeed.Opening opening;
  private final OrderedKeys keys;
  private final ChangeWindow window;
  private final List<ComparedTable> tables;
  private final ByteBudget.Lease lease;
  private final Map<TableName, Sums> sums = new LinkedHashMap<>();
  private final RangeChecksums publishedRanges = new RangeChecksums();
  private final RangeChecksums storedRanges = new RangeChecksums();

  /** One side's rows of a table, summed up. For one thread at a time. */
  private static final class Sum {
    final RowHashes hashes;
    final Predicate<Row> ordered;
    final RangeChecksums ranges;
    long total;
    long rows;

    Sum(RowHashes hashes, Predicate<Row> ordered, RangeChecksums ranges) {
      this.hashes = hashes;
      this.ordered = ordered;
      this.ranges = ranges;
    }

    void add(Row row) {
      if (ordered.test(row)) {
        long values = hashes.ofValues(row);
        total += values;
        rows++;
        ranges.add(hashes.ofKey(row), values);
      }
    }
  }

  /** Both sides of one table. */
  private final class Sums {
    final int index;
    final ComparedTable table;
    final StoredRows storedRows;
    final Sum published;
    final Sum stored;
    final int[] earlierColumns;
    final boolean served;
    final Map<TableName, Long> started = new HashMap<>();
    final Set<TableName> finished = new HashSet<>();
    final IdentityHashMap<Table, UnaryOperator<Row>> orders = new IdentityHashMap<>();

    Sums(int index, ComparedTable table, SubscriberView view, Share share) {
      this.earlierColumns = table.earlierColumns();
      this.index = index;
      this.table = table;
      this.storedRows = new StoredRows(view.table(table.target()), share);
      this.published = sum(publishedRanges);
      this.stored = sum(storedRanges);
      this.served = keys.serve(table, storedRows.table());
    }

    private Sum sum(RangeChecksums ranges) {
      return new Sum(
          new RowHashes(index, table.layout(), storedRows.table()),
          keys.of(table.layout()),
          ranges);
    }

    void keepIf(LongPredicate differs, Row row, RowFile.Side side, RowFile entries) {
      Sum own = side == RowFile.Side.PUBLISHER ? published : stored;
      RowHashes prints = own.hashes;
      long key = prints.ofKey(row);
      if (differs.test(key) && own.ordered.test(row)) {
        if (row.firstUnread() >= 0) {
          throw RowLimit.atSubscriber(table.layout(), row).exception();
        }
        entries.add(new RowFile.Entry(index, side, key, prints.ofValues(row), row));
        if (side == RowFile.Side.PUBLISHER && earlierColumns.length < row.size()) {
          entries.add(
              new RowFile.Entry(
                  index,
                  RowFile.Side.UNFILLED,
                  key,
                  prints.ofValues(row.only(earlierColumns)),
                  new Row(new byte[0][])));
        }
      }
    }
  }

  public Comparison(
      SnapshotFeed feed,
      SnapshotFeed.Opening opening,
      ChangeWindow window,
      List<ComparedTable> tables,
      ByteBudget.Lease lease) {
    this.feed = feed;
    this.opening = opening;
    this.keys = new OrderedKeys(feed.order().checksumming());
    this.window = window;
    this.tables = tables;
    this.lease = lease;
  }

  /**
   * Takes the share of each table, in their order. A table that the snapshot cannot serve is left
   * out of the findings.
   */
  public void run(SubscriberView view, List<Share> shares, Findings findings, Reporter reporter) {
    tables.forEach(
        it -> sums.put(it.name(), new Sums(sums.size(), it, view, shares.get(sums.size()))));
    sums.values().removeIf(it -> !it.served || !window.isComplete(it.table.name()));
    if (sums.isEmpty()) {
      return;
    }
    try (PassCounter passCounter =
            reporter.countPass(
                findings.corrects() ? Pass.Kind.Repair : Pass.Kind.Validation,
                sums.keySet().stream().collect(toMap(it -> it, it -> it)),
                opening.estimates());
        Background<Boolean> subscriber = readStored((table, row, side) -> table.stored.add(row))) {
      long end = read(Long.MAX_VALUE, (table, message) -> sum(table, message, passCounter));
      window.replay(keys::of);
      sums.values()
          .removeIf(
              it ->
                  !window.isComplete(it.table.name())
                      || !it.table.parts().stream()
                          .map(Table::storage)
                          .allMatch(it.finished::contains));
      if (sums.isEmpty()) {
        return;
      }
      forEachResult((table, row) -> table.published.add(row));
      subscriber.get();
      for (Sums table : sums.values()) {
        long rows = table.published.rows;
        findings.finish(table.table, keys.rowsOf(table.table.name()).orElse(rows));
        passCounter.count(table.table.name(), rows, true);
      }
      passCounter.show();
      sums.values().removeIf(it -> it.published.total == it.stored.total);
      if (!sums.isEmpty()) {
        findRows(end, findings);
      }
    }
  }

  @FunctionalInterface
  private interface StoredRow {
    void take(Sums table, Row row, RowFile.Side side);
  }

  /** Goes through the subscriber's rows while this thread goes through the snapshot's. */
  private Background<Boolean> readStored(StoredRow each) {
    List<Sums> all = List.copyOf(sums.values());
    return new Background<>(
        "subscriber's rows",
        () -> {
          all.forEach(it -> it.storedRows.read((row, side) -> each.take(it, row, side)));
          return true;
        });
  }

  private void findRows(long end, Findings findings) {
    LongPredicate differs = publishedRanges.differingFrom(storedRanges);
    try (RowFile entries = new RowFile();
        RowFile stored = new RowFile();
        Background<Boolean> subscriber =
            readStored((table, row, side) -> table.keepIf(differs, row, side, stored))) {
      BiConsumer<Sums, Row> published =
          (table, row) -> table.keepIf(differs, row, RowFile.Side.PUBLISHER, entries);
      read(
          end,
          (table, message) -> {
            rows(table, message, row -> published.accept(table, row), row -> {});
            return true;
          });
      forEachResult(published);
      subscriber.get();
      stored.forEach(entries::add);
      stored.close();
      new RowDiff(tables.stream().map(ComparedTable::layout).toList(), RowDiff.USUAL, findings)
          .find(entries, lease::await);
    }
  }

  /** Returns false once capture has had to go on from a later position. */
  private boolean sum(Sums table, SnapshotMessage.OfTable message, PassCounter passCounter) {
    TableName part = message.table().storage();
    if (message instanceof SnapshotMessage.Started started) {
      return started.position().equals(opening.position())
          && table.started.putIfAbsent(part, 0L) == null;
    }
    rows(table, message, table.published::add, row -> window.withhold(message.table(), row));
    long count = table.started.merge(part, (long) message.rowCount(), Long::sum);
    passCounter.count(table.table.name(), table.published.rows, false);
    if (message instanceof SnapshotMessage.Finished finished) {
      finished.require(count);
      table.finished.add(part);
    }
    return !(message instanceof SnapshotMessage.Resumed);
  }

  private void rows(
      Sums table, SnapshotMessage.OfTable message, Consumer<Row> unchanged, Consumer<Row> touched) {
    if (message instanceof SnapshotMessage.Rows some) {
      Predicate<Row> touches = window.touches(some.table());
      UnaryOperator<Row> columns = ColumnOrder.between(some.table(), table.table.layout());
      for (Row row : some.rows()) {
        if (touches.test(row)) {
          touched.accept(row);
        } else {
          unchanged.accept(columns.apply(row));
        }
      }
    }
  }

  private void forEachResult(BiConsumer<Sums, Row> rows) {
    window.forEachResult(
        (part, row) ->
            Optional.ofNullable(sums.get(part.name()))
                .ifPresent(
                    it ->
                        rows.accept(
                            it,
                            it.orders
                                .computeIfAbsent(
                                    part, unused -> ColumnOrder.between(part, it.table.layout()))
                                .apply(row))));
  }

  /**
   * Passes on the tables' messages before an offset until one is declined, and returns the offset
   * that it came to.
   */
  private long read(long end, BiPredicate<Sums, SnapshotMessage.OfTable> messages) {
    return feed.read(
        opening.offset(),
        lease,
        2,
        (message, next) ->
            next <= end
                && (!(message instanceof SnapshotMessage.OfTable part)
                    || !sums.containsKey(part.table().name())
                    || messages.test(sums.get(part.table().name()), part)),
        bytes -> {});
  }
}
