package dev.broadsheet.model.change;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Table;

/**
 * How large a row may be, which follows from a service's heap.
 *
 * <p>A service holds a row several times over: as it arrives, as values, and as it is sent on. An
 * eighth of the heap leaves room for that, and for the other streams.
 */
public final class RowLimit {
  private static final int MIB = 1 << 20;
  private static final int SHARE = 8;

  /** The limit of the smallest service. */
  public static final int LEAST = 32 * MIB;

  /** PostgreSQL's messages end at 1 GiB, and a binary value takes twice its size in them. */
  private static final int MOST_MIB = 512;

  /** How to raise the limit, as part of a sentence. */
  public static final String MORE_MEMORY =
      "more memory (--memory, or the JVM's -Xmx); a row may take an eighth of it, up to "
          + MOST_MIB
          + " MiB";

  private static int own;

  private RowLimit() {}

  /**
   * The most that the values of one change may take, its old and new rows together. It is no
   * constant, since a native build would fix that by the builder's heap.
   */
  public static int bytes() {
    if (own == 0) {
      own = forHeap(Runtime.getRuntime().maxMemory());
    }
    return own;
  }

  /** Rounded up to 8 MiB, since the JVM reports a little less heap than it was given. */
  public static int forHeap(long heapBytes) {
    long steps = (heapBytes / SHARE + 8 * MIB - 1) / (8 * MIB);
    return Math.max(LEAST, (int) Math.min(MOST_MIB, 8 * steps) * MIB);
  }

  /** For a row that a service with more memory has stored in Kafka. */
  public static Fault stored(long size) {
    return Reason.RowTooLarge.fault(
        "Kafka holds a row of "
            + size / MIB
            + " MiB, and this service's memory allows rows of "
            + bytes() / MIB
            + " MiB.",
        "Give it as much memory as capture has, with --memory or the JVM's -Xmx. It then goes on.");
  }

  /** For a subscriber's row that differs, and has a value that was not read. */
  public static Fault atSubscriber(Table table, Row row) {
    int column = row.firstUnread();
    boolean large = row.get(column) == Row.TOO_LARGE;
    String what =
        " for "
            + table.name()
            + " cannot be compared: its column "
            + table.columns().get(column).name()
            + (large
                ? " is larger than the limit of " + bytes() / MIB + " MiB."
                : " has a character with no Unicode form.");
    return (large ? Reason.RowTooLarge : Reason.ValueNotCarried)
        .fault(
            "The subscriber's row " + RowText.key(table, row) + what,
            "A row of the subscriber's" + what,
            "Change or delete it there" + (large ? ", or give apply " + MORE_MEMORY : "") + ".");
  }

  /** For a row that cannot be stored or written, where its table is not known. */
  public static Fault exceeded() {
    return Reason.RowTooLarge.fault(
        "A row is larger than this service's limit of " + bytes() / MIB + " MiB.",
        "Shrink or delete the row, or give the service " + MORE_MEMORY + ".");
  }

  /** The same for a value that was not read. */
  static Fault unread(byte[] marker) {
    return marker == Row.NOT_TEXT
        ? Reason.ValueNotCarried.fault(
            "A row has a character that its database cannot convert to Unicode.",
            "Correct the value, or delete the row.")
        : exceeded();
  }
}
