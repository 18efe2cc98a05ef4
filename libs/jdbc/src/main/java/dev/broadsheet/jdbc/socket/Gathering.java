package dev.broadsheet.jdbc.socket;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets a server's messages gather when it sends a flood of them one by one, as PostgreSQL does each
 * row of a transaction. A reader that keeps up costs both sides a system call and a wake-up for
 * each, which is more than the row's own work. For the socket's one reader.
 */
final class Gathering {
  private static final int SMALL_BYTES = 4 << 10;
  private static final int SMALL_READS = 16;
  private static final long FLOOD_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final int SHORTEST_MILLIS = 2;
  private static final int LONGEST_MILLIS = 32;

  /** What a server that never rests sends in a millisecond, at least. */
  private static final int BYTES_PER_MILLI = 4 << 10;

  private int smallReads;
  private long since;
  private int pauseMillis = SHORTEST_MILLIS;

  /** How much came between the last pause and the first small read after it. */
  private long gathered;

  private boolean draining;

  /**
   * Takes what a read has got, and pauses if that is due. Pauses grow while the server fills them,
   * since its writes are cheapest once they queue behind one another.
   */
  void read(int bytes) {
    draining &= bytes >= SMALL_BYTES;
    if (bytes >= SMALL_BYTES) {
      gathered += draining ? bytes : 0;
      smallReads = 0;
    } else if (smallReads++ == 0) {
      since = System.nanoTime();
    } else if (smallReads == SMALL_READS) {
      smallReads = 0;
      boolean filled = gathered >= (long) pauseMillis * BYTES_PER_MILLI;
      pauseMillis = filled ? Math.min(2 * pauseMillis, LONGEST_MILLIS) : SHORTEST_MILLIS;
      gathered = 0;
      if (System.nanoTime() - since < FLOOD_NANOS) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
        draining = true;
      }
    }
  }

  /** What follows is an answer, which somebody waits for. */
  void wrote() {
    smallReads = 0;
  }
}
