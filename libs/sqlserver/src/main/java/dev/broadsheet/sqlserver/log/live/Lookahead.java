package dev.broadsheet.sqlserver.log.live;

import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.log.record.Committed;
import dev.broadsheet.sqlserver.log.record.LogRecord;
import dev.broadsheet.sqlserver.log.row.ReplacedValues;
import dev.broadsheet.sqlserver.log.row.RowEdits;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Reads the log ahead of the stream, to prove that a value which was fetched from its table is the
 * one that a transaction wrote.
 *
 * <p>A fetch sees only changes that have committed, and their records are on disk by then. So the
 * value is right if no record up to the log's end, as it is after the fetch, has replaced it. A
 * record that is later rolled back counts too, which costs only a needless resynchronisation.
 */
final class Lookahead {
  private static final int MOST_POINTERS = 100_000;

  private final ServerLog server;
  private final Layouts layouts;

  /** The records after the transaction's commit, up to the cursor. */
  private final Replacements later = new Replacements();

  private Replacements own = new Replacements();
  private Lsn commit = Lsn.ZERO;
  private Lsn cursor = Lsn.ZERO;

  /** The last of some records that replaced each value, or that may have. */
  private final class Replacements {
    /** By a pointer's checksum, in the log's order. */
    final Map<Long, Lsn> pointers = new LinkedHashMap<>();

    /** By table, for records that do not tell which values they replace. */
    final Map<Integer, Lsn> tables = new HashMap<>();

    Lsn ddl = Lsn.ZERO;

    void take(LogRecord record) {
      if (!record.isReplicated()) {
        return;
      }
      if (record.operation() == LogRecord.COMMAND) {
        ddl = record.lsn();
      }
      Layouts.Source source = record.changesARow() ? layouts.find(record.partition()) : null;
      if (source == null) {
        return;
      }
      Optional<List<byte[]>> replaced = ReplacedValues.of(record, source.stored());
      if (replaced.isEmpty() || pointers.size() >= MOST_POINTERS) {
        tables.put(source.enrolment().id(), record.lsn());
        return;
      }
      for (byte[] pointer : replaced.get()) {
        pointers.remove(checksum(pointer));
        pointers.put(checksum(pointer), record.lsn());
      }
    }

    boolean has(int table, RowEdits.CutValue value) {
      return Stream.of(
              ddl,
              tables.getOrDefault(table, Lsn.ZERO),
              pointers.getOrDefault(checksum(value.pointer()), Lsn.ZERO))
          .anyMatch(it -> it.isAfter(value.written()));
    }

    void forgetUpTo(Lsn lsn) {
      Iterator<Lsn> oldest = pointers.values().iterator();
      while (oldest.hasNext() && !oldest.next().isAfter(lsn)) {
        oldest.remove();
      }
    }
  }

  Lookahead(ServerLog server, Layouts layouts) {
    this.server = server;
    this.layouts = layouts;
  }

  /** To be asked after the fetch, and for transactions in commit order. */
  boolean isUnchanged(Committed transaction, Layouts.Source source, RowEdits.CutValue value) {
    if (!transaction.lsn().equals(commit)) {
      commit = transaction.lsn();
      cursor = cursor.isAfter(commit) ? cursor : commit;
      later.forgetUpTo(commit);
      own = new Replacements();
      transaction.records().forEachRemaining(own::take);
    }
    int table = source.enrolment().id();
    return !own.has(table, value) && readToEnd() && !later.has(table, value);
  }

  /** Returns false if the log no longer has the cursor's record. */
  private boolean readToEnd() {
    Lsn end = server.bounds().end();
    while (true) {
      Lsn from = cursor;
      List<LogRecord> page = server.read(from);
      if (page.isEmpty() || !page.get(0).lsn().equals(from)) {
        return false;
      }
      for (LogRecord record : page.subList(1, page.size())) {
        if (!end.isAfter(record.lsn())) {
          return true;
        }
        later.take(record);
        cursor = record.lsn();
      }
      if (cursor.equals(from)) {
        return true;
      }
    }
  }

  private static long checksum(byte[] pointer) {
    CRC32C sum = new CRC32C();
    sum.update(pointer);
    return sum.getValue();
  }
}
