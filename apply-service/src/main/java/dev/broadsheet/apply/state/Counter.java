package dev.broadsheet.apply.state;

import dev.broadsheet.protocol.catalog.PublicationEntry;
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

  public void add(StateRecords records, int session, long more) {
    if (more > 0) {
      records.put(StateRecords.ofSession(record, session), of(records, session) + more);
    }
  }

  public long total(StateRecords records) {
    return IntStream.range(0, PublicationEntry.COPIERS).mapToLong(it -> of(records, it)).sum();
  }

  private long of(StateRecords records, int session) {
    return records.get(StateRecords.ofSession(record, session), Long.class).orElse(0L);
  }
}
