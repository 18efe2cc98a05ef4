package dev.broadsheet.sqlserver.log.live;

import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.sqlserver.capture.Gaps;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.log.record.Assembler;
import dev.broadsheet.sqlserver.log.record.Committed;
import dev.broadsheet.sqlserver.log.record.LogRecord;
import dev.broadsheet.sqlserver.log.record.Undecodable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Iterator;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Reads the log from just before some work, up to the marker that the work ends with. */
record Search(FnDblog server) {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Lsn NO_ANCHOR = new Lsn(-1, 0);

  /**
   * Returns the marker's transaction, as a place to resume from.
   *
   * @param work returns the marker's token, once that has committed
   * @param others takes each replicated transaction before it
   */
  ServerLog.Resume run(Supplier<UUID> work, Consumer<Committed> others) {
    Lsn from = server.lastCheckpoint();
    byte[] token = stored(work.get());
    ServerLog.Bounds bounds = server.bounds();
    try (Follower follower =
        new Follower(
            server,
            new ServerLog.Resume(from, NO_ANCHOR, from),
            from,
            new Assembler(
                record -> record.isReplicated() || record.changesAFragment(),
                LogStream.HELD_BYTES))) {
      for (Instant deadline = Instant.now().plus(TIMEOUT); Instant.now().isBefore(deadline); ) {
        if (follower.fetch()) {
          deadline =
              follower.hasRead(bounds.end()) || follower.fetched().isAfter(bounds.end())
                  ? deadline
                  : Instant.now().plus(TIMEOUT);
        } else {
          Pause.of(Duration.ofMillis(100));
        }
        for (Committed next = follower.next(); next != null; next = follower.next()) {
          try (Committed transaction = next) {
            if (has(transaction, token)) {
              return new ServerLog.Resume(transaction.lsn(), transaction.begin(), bounds.first());
            }
            others.accept(transaction);
          }
        }
      }
    } catch (Undecodable e) {
      throw Gaps.unreadable("a log that cannot be decoded: " + e.getMessage());
    }
    throw Gaps.unreadable("no replicated record of a row that was written to broadsheet.marker");
  }

  private static boolean has(Committed transaction, byte[] token) {
    Iterator<LogRecord> records = transaction.records();
    LogRecord first = records.hasNext() ? records.next() : null;
    // The token is the marker's only column, and its insert is its transaction's first change.
    return first != null
        && first.operation() == LogRecord.INSERT
        && first.element(0).length >= 20
        && Arrays.equals(first.element(0), 4, 20, token, 0, 16);
  }

  private static byte[] stored(UUID token) {
    long high = token.getMostSignificantBits();
    return ByteBuffer.allocate(16)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt((int) (high >>> 32))
        .putShort((short) (high >>> 16))
        .putShort((short) high)
        .putLong(Long.reverseBytes(token.getLeastSignificantBits()))
        .array();
  }
}
