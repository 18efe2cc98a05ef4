package dev.broadsheet.compare;

/**
 * A checksum for each range of keys, to which one side's rows add and from which the other's take
 * away. Ranges are of the keys' hashes, which no collation or engine orders differently.
 */
public final class RangeChecksums {
  /** So many that most stay equal even when a row in a hundred differs among millions. */
  private static final int BITS = 19;

  private final long[] sums = new long[1 << BITS];

  public void add(long key, long values) {
    sums[index(key)] += values;
  }

  public boolean differsAt(long key) {
    return sums[index(key)] != 0;
  }

  /** {@link RowFile#inParts} divides keys by their lowest bits. */
  private static int index(long key) {
    return (int) (key >>> (Long.SIZE - BITS));
  }
}
