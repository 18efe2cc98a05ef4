package dev.broadsheet.apply.validate;

import static java.util.stream.Collectors.toMap;

import dev.broadsheet.apply.report.PassCounter;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.share.Share;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.compare.RangeHashes;
import dev.broadsheet.engine.subscriber.SubscriberView;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.KeyRanges;
import dev.broadsheet.protocol.progress.Pass;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * Compares a snapshot's checksums with the subscriber's, while capture is still making them.
 *
 * <p>Nothing is brought forward. A range that is equal was right at the snapshot's position, and
 * one that has changed since differs like one that is wrong. Only its rows can tell which.
 */
final class ChecksumComparison {
  private static final int COUNTED_EVERY = 1024;

  private final SnapshotFeed feed;
  private final SnapshotFeed.Opening opening;
  private final String engine;
  private final Findings findings;
  private final Map<TableName, Stored> stored = new HashMap<>();
  private final Map<String, KeyRanges> differing = new HashMap<>();

  /**
   * The subscriber's side of a table.
   *
   * @param keepsRanges whether its rows can be compared range by range
   */
  private record Stored(ComparedTable table, List<Long> sums, boolean keepsRanges) {}

  ChecksumComparison(
      SnapshotFeed feed, SnapshotFeed.Opening opening, String engine, Findings findings) {
    this.feed = feed;
    this.opening = opening;
    this.engine = engine;
    this.findings = findings;
  }

  /** Takes the share of each table, in their order. Only those that are equal are finished. */
  void run(
      List<ComparedTable> tables,
      SubscriberView view,
      List<Share> shares,
      ByteBudget.Lease lease,
      Reporter reporter) {
    ToIntFunction<TableName> counts = RangeHashes.counts(opening.estimates());
    try (PassCounter counter =
        reporter.countPass(
            Pass.Kind.Validation,
            tables.stream().collect(toMap(ComparedTable::name, ComparedTable::name)),
            opening.estimates())) {
      for (int i = 0; i < tables.size(); i++) {
        ComparedTable table = tables.get(i);
        if (table.hashesAs(RangeHashes.digest(table.layout()))) {
          stored.put(
              table.name(),
              sum(
                  table,
                  view.table(table.target()),
                  shares.get(i),
                  counts.applyAsInt(table.name()),
                  counter));
        }
      }
      feed.read(
          opening.offset(),
          lease,
          2,
          (message, next) -> {
            if (message instanceof SnapshotMessage.Checksums checksums
                && !checksums.sums().isEmpty()) {
              compare(checksums, counter);
            }
            return true;
          },
          bytes -> {});
    }
    findings.leave(differing);
  }

  private Stored sum(
      ComparedTable table,
      SubscriberView.Stored source,
      Share share,
      int count,
      PassCounter counter) {
    RangeHashes hashes = new RangeHashes(table.layout(), engine);
    long[] sums = new long[count];
    AtomicLong rows = new AtomicLong();
    new StoredRows(source, share)
        .read(
            (row, side) -> {
              sums[hashes.rangeOf(row, count)] += hashes.ofValues(row);
              if (rows.incrementAndGet() % COUNTED_EVERY == 0) {
                counter.count(table.name(), rows.get(), false);
              }
            });
    counter.count(table.name(), rows.get(), false);
    return new Stored(table, Arrays.stream(sums).boxed().toList(), hashes.keepsRanges(source));
  }

  /** After a fault, capture may have read another layout, or divided it otherwise. */
  private void compare(SnapshotMessage.Checksums published, PassCounter counter) {
    Stored own = stored.remove(published.table().name());
    String layout = RangeHashes.digest(published.table());
    int count = published.sums().size();
    if (own == null || own.sums().size() != count || !own.table().hashesAs(layout)) {
      return;
    }
    BitSet ranges = new BitSet();
    IntStream.range(0, count)
        .filter(i -> !own.sums().get(i).equals(published.sums().get(i)))
        .forEach(ranges::set);
    counter.count(own.table().name(), published.rows(), true);
    if (ranges.isEmpty()) {
      findings.finish(own.table(), published.rows());
    } else if (own.keepsRanges() && ranges.cardinality() < count) {
      differing.put(
          own.table().name().toString(), KeyRanges.of(layout, count, ranges, published.rows()));
    }
  }
}
