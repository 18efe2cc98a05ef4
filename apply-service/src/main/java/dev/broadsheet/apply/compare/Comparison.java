package dev.broadsheet.apply.compare;

import dev.broadsheet.apply.share.Share;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.engine.SubscriberView;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.runtime.compare.Fingerprints;
import dev.broadsheet.runtime.compare.Ranges;
import dev.broadsheet.runtime.compare.Sieve;
import dev.broadsheet.runtime.compare.Spill;
import dev.broadsheet.runtime.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Tally;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Compares a snapshot with a subscriber that is at its position.
 *
 * <p>Each side is first summed up as a checksum for each range of keys. Only the rows of ranges
 * that differ are read again and compared.
 */
final class Comparison {

  private final SnapshotFeed feed;
  private final SnapshotFeed.Opening opening;
  private final List<Subject> subjects;
  private final ByteBudget.Lease lease;
  private final Tally tally;
  private final Map<TableName, Sums> sums = new LinkedHashMap<>();
  private final Ranges ranges = new Ranges();

  /** What the publisher's rows of one subject add, and the subscriber's take away. */
  private final class Sums {
    final int index;
    final Subject subject;
    final SubscriberView.Stored stored;
    final Share share;
    final Fingerprints prints;
    final int[] earlierColumns;
    long total;
    long rows;
    final Map<TableName, Long> started = new HashMap<>();
    final Set<TableName> finished = new HashSet<>();

    Sums(int index, Subject subject, SubscriberView view, Share share) {
      this.share = share;
      this.earlierColumns = subject.earlierColumns();
      this.index = index;
      this.subject = subject;
      this.stored = view.table(subject.target());
      this.prints = new Fingerprints(index, subject.layout(), stored);
    }

    /** Reads the subscriber's rows, other than those that are known to be other subscriptions'. */
    void readStored(BiConsumer<Row, Spill.Side> each) {
      Optional.ofNullable(share.own())
          .map(stored.rows())
          .ifPresent(it -> it.read(row -> each.accept(row, Spill.Side.SUBSCRIBER)));
      Optional.ofNullable(share.doubtful())
          .map(stored.rows())
          .ifPresent(it -> it.read(row -> each.accept(row, Spill.Side.PROTECTED)));
    }

    void add(Row row, int sign) {
      long values = sign * prints.ofValues(row);
      total += values;
      ranges.add(prints.ofKey(row), values);
    }

    void keepIfDiffering(Row row, Spill.Side side, Spill entries) {
      long key = prints.ofKey(row);
      if (ranges.differsAt(key)) {
        if (row.firstUnread() >= 0) {
          throw RowLimit.atSubscriber(subject.layout(), row).exception();
        }
        entries.add(new Spill.Entry(index, side, key, prints.ofValues(row), row));
        if (side == Spill.Side.PUBLISHER && earlierColumns.length < row.size()) {
          long unfilled = prints.ofValues(row.only(earlierColumns));
          entries.add(
              new Spill.Entry(index, Spill.Side.UNFILLED, key, unfilled, new Row(new byte[0][])));
        }
      }
    }
  }

  Comparison(
      SnapshotFeed feed,
      SnapshotFeed.Opening opening,
      List<Subject> subjects,
      ByteBudget.Lease lease,
      Tally tally) {
    this.tally = tally;
    this.feed = feed;
    this.opening = opening;
    this.subjects = subjects;
    this.lease = lease;
  }

  /**
   * Takes the share of each subject, and the keys whose net changes reach across the position, both
   * by the subjects' indexes.
   */
  void run(SubscriberView view, List<Share> shares, Spill inFlight, Findings findings) {
    subjects.forEach(
        subject ->
            sums.put(
                subject.name(), new Sums(sums.size(), subject, view, shares.get(sums.size()))));
    List<Sums> byIndex = List.copyOf(sums.values());
    long end = read(Long.MAX_VALUE, this::sum);
    sums.values()
        .removeIf(
            it -> !it.subject.parts().stream().map(Table::storage).allMatch(it.finished::contains));
    for (Sums table : sums.values()) {
      table.readStored((row, side) -> table.add(row, -1));
      findings.finish(table.subject, table.rows);
      tally.count(table.subject.name(), table.rows, true);
    }
    tally.show();
    sums.values().removeIf(it -> it.total == 0);
    if (sums.isEmpty()) {
      return;
    }
    try (Spill entries = new Spill()) {
      read(
          end,
          (table, message) -> {
            rows(table, message, row -> table.keepIfDiffering(row, Spill.Side.PUBLISHER, entries));
            return true;
          });
      sums.values()
          .forEach(
              table -> table.readStored((row, side) -> table.keepIfDiffering(row, side, entries)));
      inFlight.forEach(
          entry ->
              byIndex
                  .get(entry.subject())
                  .keepIfDiffering(entry.row(), Spill.Side.IN_FLIGHT, entries));
      new Sieve(subjects.stream().map(Subject::layout).toList(), Sieve.USUAL, findings)
          .sift(entries, lease);
    }
  }

  /**
   * Returns false once capture has had to go on from a later position, or to start a table again.
   */
  private boolean sum(Sums table, SnapshotMessage.OfTable message) {
    TableName part = message.table().storage();
    if (message instanceof SnapshotMessage.Started started) {
      return started.position().equals(opening.position())
          && table.started.putIfAbsent(part, 0L) == null;
    }
    rows(table, message, row -> table.add(row, 1));
    long count = table.started.merge(part, (long) message.rowCount(), Long::sum);
    table.rows += message.rowCount();
    tally.count(table.subject.name(), table.rows, false);
    if (message instanceof SnapshotMessage.Finished finished) {
      finished.require(count);
      table.finished.add(part);
    }
    return true;
  }

  private static void rows(Sums table, SnapshotMessage.OfTable message, Consumer<Row> rows) {
    if (message instanceof SnapshotMessage.Rows some) {
      some.rows().stream().map(table.subject.from(some.table())).forEach(rows);
    }
  }

  /**
   * Passes on the subjects' messages until one is declined, and returns the offset that it came to.
   */
  private long read(long end, BiPredicate<Sums, SnapshotMessage.OfTable> messages) {

    feed.seek(opening.offset());
    while (true) {
      for (ConsumerRecord<byte[], byte[]> record : feed.poll()) {
        if (record.offset() >= end) {
          return end;
        }
        SnapshotMessage message = feed.decode(record, lease, 2);
        boolean last = SnapshotFeed.isEnd(message);
        if (message instanceof SnapshotMessage.OfTable part) {
          Sums table = sums.get(part.table().name());
          last = table != null && !messages.test(table, part);
        }
        lease.close();
        if (last) {
          return record.offset();
        }
      }
    }
  }
}
