package dev.broadsheet.capture.log;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.runtime.work.ByteBudget;
import java.time.Instant;

/** Counts what goes into the encoder, and makes a large row wait for its share of memory. */
final class MeteredSink implements ChangeSink {
  private final ChangeSink encoder;
  private final ByteBudget.Lease lease;
  private int changes;
  private boolean inTransaction;
  private Instant lastCommitTime;

  MeteredSink(ChangeSink encoder, ByteBudget.Lease lease, Instant opened) {
    this.lastCommitTime = opened;
    this.encoder = encoder;
    this.lease = lease;
  }

  /** The changes and commits since the count was last reset. */
  int changes() {
    return changes;
  }

  void resetChanges() {
    changes = 0;
  }

  boolean inTransaction() {
    return inTransaction;
  }

  Instant lastCommitTime() {
    return lastCommitTime;
  }

  @Override
  public void begin(Transaction transaction) {
    inTransaction = true;
    lastCommitTime = transaction.committedAt();
    encoder.begin(transaction);
  }

  @Override
  public void change(Change change) {
    // The driver's message, the row, and the encoder's copy.
    lease.await(3 * change.weight());
    encoder.change(change);
    lease.close();
    changes++;
  }

  @Override
  public void omitted() {
    encoder.omitted();
    changes++;
  }

  @Override
  public void describe(Table layout) {
    encoder.describe(layout);
  }

  @Override
  public void commit() {
    encoder.commit();
    inTransaction = false;
    changes++;
  }
}
