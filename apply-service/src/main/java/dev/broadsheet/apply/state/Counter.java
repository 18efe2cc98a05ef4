package dev.broadsheet.apply.state;

import dev.broadsheet.runtime.catalog.PublicationEntry;
import java.util.stream.IntStream;

/** What a subscription counts over its whole life. Each session adds to a record of its own. */
public enum Counter {
  CONFLICTS("conflicts"),
  DELETED_ROWS("deleted"),
  OVERWRITTEN_ROWS("overwritten");

  private final String record;

  Counter(String record) {
    this.record = record;
  }

  public void add(Ledger ledger, int session, long more) {
    if (more > 0) {
      ledger.put(Ledger.ofSession(record, session), of(ledger, session) + more);
    }
  }

  public long total(Ledger ledger) {
    return IntStream.range(0, PublicationEntry.COPIERS).mapToLong(it -> of(ledger, it)).sum();
  }

  private long of(Ledger ledger, int session) {
    return ledger.get(Ledger.ofSession(record, session), Long.class).orElse(0L);
  }
}
