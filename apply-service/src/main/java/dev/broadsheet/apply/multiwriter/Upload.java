package dev.broadsheet.apply.multiwriter;

import dev.broadsheet.apply.stream.Replay;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.engine.skip.RowScreen;
import dev.broadsheet.engine.skip.ScreeningSink;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Run;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a site's writes to its hub, each batch of whole transactions as one. They wait at the site
 * until the hub has committed.
 */
final class Upload implements ChangeSink, AutoCloseable {
  private static final Duration AUDIT = Duration.ofSeconds(10);

  private static final int DRAIN_BATCHES = 100;

  private final Supplier<Publisher> site;
  private final Hub hub;
  private final boolean forwarded;
  private final Run run;
  private final Clock clock;
  private final MergeCommands intake;
  private @Nullable Publisher publisher;
  private @Nullable ChangeStream stream;
  private Transaction transaction = new Transaction(Position.START, Instant.EPOCH);
  private Instant audited = Instant.EPOCH;
  private long announced = -1;
  private long commands;
  private long batches;
  private boolean open;

  /**
   * Takes whether the site's triggers have made the writes at the hub already, which leaves only
   * its rounds to tell.
   */
  Upload(
      Supplier<Publisher> site,
      Hub hub,
      boolean forwarded,
      ByteBudget.Lease lease,
      Run run,
      Clock clock) {
    this.clock = clock;
    this.site = site;
    this.hub = hub;
    this.forwarded = forwarded;
    this.run = run;
    this.intake =
        new MergeCommands(
            hub.merger(), Position.START, layout -> {}, lease, new WriteRetries(clock));
  }

  /** Gives the site its triggers, unless it has them. */
  ChangeStream stream() {
    if (stream == null) {
      publisher = run.connect(site.get());
      stream = publisher.stream(hub.sent().through());
    }
    return stream;
  }

  /** Sends one batch, and returns whether there may be another. */
  boolean step() {
    try {
      ChangeStream writes = stream();
      if (audited.plus(AUDIT).isBefore(clock.instant())) {
        run.writeNotices(writes.audit());
        audited = clock.instant();
      }
      announce(writes);
      ChangeSink sink =
          forwarded
              ? this
              : new ScreeningSink(
                  new RowScreen(SkippedRows.NONE, false, RowLimit.bytes(), run::warn), this);
      boolean any = writes.read(sink, Duration.ZERO);
      while (open) {
        writes.read(sink, Duration.ZERO);
      }
      boolean news = announce(writes);
      if (!any) {
        writes.settle();
      }
      return any || news;
    } catch (Replay | StreamOutdated e) {
      close();
      return true;
    } catch (SnapshotNeeded e) {
      close();
      throw e;
    }
  }

  /**
   * Sends batches until there is none, or enough to show that the site is still being written. The
   * first has all that was committed before the call.
   */
  void drain() {
    long enough = batches + DRAIN_BATCHES;
    for (boolean more = true; more && batches < enough; ) {
      more = step();
    }
  }

  /** A stream says 0 until it knows better, which is news only to a hub that has heard nothing. */
  private boolean announce(ChangeStream writes) {
    long round = writes.announcement().map(Announcement::round).orElse(0L);
    boolean news = round > announced;
    if (news) {
      hub.hear(round);
      announced = round;
    }
    return news;
  }

  @Override
  public void begin(Transaction next) {
    transaction = next;
    open = true;
  }

  @Override
  public void change(Change change) {
    if (!forwarded) {
      intake.write(change, ++commands, transaction);
    }
  }

  @Override
  public void commit() {
    intake.flush();
    hub.commit(stream().start().at(transaction.position()));
    intake.committed(commands);
    stream().release(transaction.position());
    commands = 0;
    batches++;
    open = false;
  }

  /** Drops the batch that is under way. The next step starts afresh. */
  @Override
  public void close() {
    if (publisher != null) {
      run.disconnect(publisher);
    }
    publisher = null;
    stream = null;
    commands = 0;
    if (open) {
      open = false;
      hub.rollback();
      intake.abandon();
    }
  }
}
