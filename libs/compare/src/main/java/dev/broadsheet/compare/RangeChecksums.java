package dev.broadsheet.compare;

import java.util.BitSet;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * A checksum for each range of keys, of one side's rows. Ranges are of the keys' hashes, which no
 * collation or engine orders differently.
 */
public final class RangeChecksums {
  /** So many that most stay equal even when a row in a hundred differs among millions. */
  private static final int BITS = 19;

  /** The sums outgrow a processor's cache, which fetches them side by side in a short loop. */
  private static final int ADDED_AT_ONCE = 256;

  private final long[] sums = new long[1 << BITS];
  private final int[] waitingRanges = new int[ADDED_AT_ONCE];
  private final long[] waitingValues = new long[ADDED_AT_ONCE];
  private int waiting;

  public void add(long key, long values) {
    waitingRanges[waiting] = index(key);
    waitingValues[waiting] = values;
    if (++waiting == ADDED_AT_ONCE) {
      addWaiting();
    }
  }

  /** Tells the keys of the ranges in which the other side's checksums are not the same. */
  public LongPredicate differingFrom(RangeChecksums other) {
    addWaiting();
    other.addWaiting();
    BitSet ranges = new BitSet(sums.length);
    IntStream.range(0, sums.length).filter(i -> sums[i] != other.sums[i]).forEach(ranges::set);
    return key -> ranges.get(index(key));
  }

  private void addWaiting() {
    for (int i = 0; i < waiting; i++) {
      sums[waitingRanges[i]] += waitingValues[i];
    }
    waiting = 0;
  }

  /** {@link RowFile#inParts} divides keys by their lowest bits. */
  private static int index(long key) {
    return (int) (key >>> (Long.SIZE - BITS));
  }
}
