package dev.broadsheet.capture.log;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.engine.ChangeStream;
import dev.broadsheet.model.engine.PublicationPlan;
import dev.broadsheet.model.filter.Filters;
import dev.broadsheet.model.filter.SelectingSink;
import dev.broadsheet.model.skip.RowScreen;
import dev.broadsheet.model.skip.ScreeningSink;

/**
 * Reads the transaction that capture stopped in without storing any of it, to see whether it would
 * stop there again. Otherwise each attempt would add its first part to Kafka once more.
 */
final class Rehearsal implements ChangeSink {
  private boolean changed;
  private boolean over;

  /**
   * Returns once the first transaction with a change has been read, or there is none. Nothing is
   * released, so the next stream has it again.
   */
  static void run(ChangeStream stream, PublicationPlan plan, Filters filters, RowScreen screen)
      throws InterruptedException {
    Rehearsal rehearsal = new Rehearsal();
    SelectingSink sink = new SelectingSink(plan, filters, new ScreeningSink(screen, rehearsal));
    stream.audit();
    stream.probe();
    while (!rehearsal.over) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      boolean got = stream.read(sink, stream.idleWait());
      sink.flush();
      if (!got && !rehearsal.changed && stream.passed().isPresent()) {
        return;
      }
    }
  }

  @Override
  public void begin(Transaction transaction) {}

  @Override
  public void change(Change change) {
    changed = true;
  }

  @Override
  public void omitted() {
    changed = true;
  }

  @Override
  public void commit() {
    over = changed;
  }
}
