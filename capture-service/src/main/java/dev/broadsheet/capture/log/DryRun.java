package dev.broadsheet.capture.log;

import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.filter.SelectingSink;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.skip.RowScreen;
import dev.broadsheet.engine.skip.ScreeningSink;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.plan.PublicationPlan;

/**
 * Reads the transaction that capture stopped in without storing any of it, to see whether it would
 * stop there again. Otherwise each attempt would add its first part to Kafka once more.
 */
final class DryRun implements ChangeSink {
  private boolean changed;
  private boolean over;

  /**
   * Returns once the first transaction with a change has been read, or there is none. Nothing is
   * released, so the next stream has it again.
   */
  static void run(ChangeStream stream, PublicationPlan plan, Filters filters, RowScreen screen)
      throws InterruptedException {
    DryRun rehearsal = new DryRun();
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
