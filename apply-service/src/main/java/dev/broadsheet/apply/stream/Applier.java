package dev.broadsheet.apply.stream;

import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.StartPositions;
import dev.broadsheet.apply.lifecycle.TakenTables;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.ComputedView;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.frame.Frame;
import dev.broadsheet.protocol.frame.FrameDecoder;
import dev.broadsheet.protocol.frame.FrameHeader;
import dev.broadsheet.protocol.frame.Numbering;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies frames to a subscriber exactly once.
 *
 * <p>Rows commit only together with a bookmark, and only between transactions. A large transaction
 * has the subscriber's open transaction to itself, so that it can be rolled back alone when a new
 * run voids it.
 */
public final class Applier {
  private final ApplySession session;
  private final LifecycleStore lifecycle;

  private final CommandWriter writer;
  private final TakenTables tables;
  private final FrameDecoder decoder;
  private final Commands commands = new Commands();
  private final Runs runs = new Runs();

  private Position earliest = Position.START;
  private List<StartPositions> starts = List.of();
  private StartFilter filter = new StartFilter(starts);
  private @Nullable Bookmark pending;
  private Cursor cursor;
  private @Nullable Long run;

  /** What came of offering a frame. */
  enum Outcome {
    DROPPED,
    TAKEN,
    /** Earlier frames are needed first. */
    GAP
  }

  /** Takes which tables the subscription subscribes to. */
  public Applier(
      ApplySession session, CommandWriter writer, Predicate<TableName> taken, ComputedView view) {
    this.decoder = new FrameDecoder(view);
    this.tables = new TakenTables(session.records(), session.lifecycle(), taken);
    this.session = session;
    this.lifecycle = session.lifecycle();
    this.cursor = Cursor.of(durable());
    this.writer = writer;
  }

  /** For a subscriber that came with its own rows: its first frame cannot be from before this. */
  public void startAfter(Position position) {
    earliest = position;
  }

  Bookmark durable() {
    return session.durable();
  }

  /** Whether part of a large transaction has been taken, and the rest is awaited. */
  boolean inRun() {
    return run != null;
  }

  /** Takes the record at an offset of the commands topic. May throw {@link Replay}. */
  Outcome offer(long offset, Numbering numbers, Frame frame) {
    FrameHeader header = frame.header();
    if (cursor.frame() == 0 && earliest.isAfter(header.previous())) {
      return Outcome.DROPPED;
    }
    switch (cursor.judge(numbers, header)) {
      case DROP -> {
        return Outcome.DROPPED;
      }
      case GAP -> {
        return Outcome.GAP;
      }
      case FOREIGN -> throw foreign(numbers, header);
      case TAKE -> take(offset, numbers, frame);
    }
    return Outcome.TAKEN;
  }

  private void take(long offset, Numbering numbers, Frame frame) {
    FrameHeader header = frame.header();
    writer.at(offset);
    if (header.startsWhole()) {
      if (run != null) {
        session.rollback();
        writer.abandon();
        if (runs.voided(run)) {
          writer.forgetFailures();
        }
      } else if (header.fragment() != null) {
        commit();
      }
      if (!starts.equals(lifecycle.tables().catchingUp())) {
        starts = lifecycle.tables().catchingUp();
        filter = new StartFilter(starts);
      }
      commands.start(
          offset, numbers, header, cursor.frame() == 0 ? Position.START : cursor.position());
    }
    FrameHeader.Fragment fragment = header.fragment();
    if (fragment == null) {
      decoder.decode(frame, commands);
    } else {
      decodeFragment(frame, fragment);
    }
    cursor = cursor.after(numbers, header);
    run = fragment == null || fragment.last() ? null : fragment.run();
    if (run != null) {
      return;
    }

    if (commands.number != cursor.command()) {
      throw FormatFaults.damaged(
          "it ends at command " + commands.number + " and is numbered to " + cursor.command());
    }
    pending = bookmark(cursor, offset + 1, header.asOf());
    if (writer.wantsCommit() || header.fragment() != null) {
      commit();
    }
  }

  private void decodeFragment(Frame frame, FrameHeader.Fragment fragment) {
    if (!runs.isPassedOver(fragment.run())) {
      try {
        decoder.decode(frame, commands);
        writer.reserve(decoder.unfinishedBytes());
        return;
      } catch (Replay e) {
        session.rollback();
        writer.abandon();
      }
    } else if (!fragment.last()) {
      return;
    }
    if (runs.failed(fragment)) {
      throw new Replay();
    }
  }

  /** Commits the whole transactions taken so far. May throw {@link Replay}. */
  void commit() {
    Bookmark next = pending;
    if (next != null) {
      writer.flush();
      if (!starts.isEmpty() && next.frame() > 0) {
        lifecycle.update(it -> it.passing(next.position()));
      }
      session.commit(next);
      writer.committed(next.command());
      runs.committed();
      pending = null;
    }
  }

  /** Undoes all since the last commit. Frames must then be offered from the durable offset. */
  void rollback() {
    session.rollback();
    writer.abandon();
    pending = null;
    cursor = Cursor.of(durable());
    run = null;
  }

  private Bookmark bookmark(Cursor at, long offset, Instant asOf) {

    return new Bookmark(
        durable().publication(), at.frame(), at.command(), at.position(), offset, asOf, null);
  }

  private ReplicationException foreign(Numbering numbers, FrameHeader header) {
    return Reason.HistoryDiffers.fault(
            "The subscriber is at command "
                + cursor.command()
                + " and "
                + cursor.position()
                + ", but Kafka's next frame follows command "
                + numbers.commandsBefore()
                + " and "
                + header.previous()
                + ".",
            remedyForLostCommands())
        .exception();
  }

  /** Numbers the commands of a frame or run, and passes on those that the subscriber lacks. */
  private final class Commands implements ChangeSink {
    private long number;
    private long offset;
    private long frameBefore;
    private boolean whole;
    private Position applied = Position.START;
    private Transaction transaction = new Transaction(Position.START, Instant.EPOCH);
    private boolean wanted;
    private boolean alone;
    private boolean open;
    private Position previous = Position.START;

    void start(long frameOffset, Numbering numbers, FrameHeader header, Position alreadyApplied) {
      number = numbers.commandsBefore();
      offset = frameOffset;
      frameBefore = numbers.sequence() - 1;
      whole = header.fragment() == null;
      applied = alreadyApplied;
      previous = header.previous();
      open = false;
    }

    @Override
    public void begin(Transaction next) {
      transaction = next;
      open = true;
      wanted = next.position().isAfter(applied);
      alone = wanted && whole && writer.commitsAlone(number + 1);
    }

    @Override
    public void change(Change change) {
      number++;
      if (!wanted) {
        return;
      }
      Table layout = change.table();
      if (lifecycle.handles(layout.name())
          && tables.takes(layout.name())
          && filter.pass(
              change, transaction, needed -> writer.write(needed, number, transaction))) {
        session.activity().count(writer.counted(change), transaction.committedAt());
      } else {
        writer.catalog().passOver(layout);
      }
    }

    @Override
    public void describe(Table layout) {
      if (!lifecycle.handles(layout.name())) {
        return;
      }
      if (!tables.takes(layout.name())) {
        tables.passOver(List.of(layout.name()));
        writer.catalog().passOver(layout);
      } else if (layout.hasNearKeys()) {
        if (wanted && filter.replaces(layout, transaction)) {
          writer.replacesNearKeys(layout);
        }
      } else if (filter.start(layout).isAfter(open ? transaction.position() : previous)) {
        writer.catalog().hear(layout);
      } else if (wanted || !open) {
        writer.describe(layout);
      }
    }

    @Override
    public void announce(Announcement announcement) {
      writer.announce(announcement);
    }

    /** One from before a table's copy has been overtaken by the copy's own. */
    @Override
    public void define(TableDefinition table, boolean reached) {
      if (!lifecycle.handles(table.name()) || !TakenTables.takes(tables.taken(), table)) {
        return;
      }
      if (reached && table.parts().stream().anyMatch(it -> filter.start(it).isAfter(previous))) {
        writer.catalog().overtaken(table);
      } else {
        writer.catalog().define(table, reached ? previous : null);
      }
    }

    @Override
    public void definitionsRead(boolean all) {
      writer.catalog().definitionsRead();
    }

    @Override
    public void tableIds(Set<String> ids) {
      writer.catalog().tableIds(ids, previous);
    }

    @Override
    public void sequences(Map<String, BigInteger> values) {
      writer.catalog().sequences(values);
    }

    @Override
    public void define(SchemaObject object) {
      writer.catalog().define(object);
    }

    @Override
    public void objects(List<UUID> order) {
      writer.catalog().objects(order);
    }

    @Override
    public void allDescribed(int articles) {
      writer.catalog().allDescribed(articles - tables.passedOver().size());
    }

    @Override
    public void commit() {
      open = false;
      writer.transactionEnded();
      if (alone) {
        // This commit ends inside the frame.
        pending =
            bookmark(
                new Cursor(frameBefore, number, transaction.position()),
                offset,
                transaction.committedAt());
        Applier.this.commit();
      }
    }
  }

  String remedyForLostCommands() {
    return writer.remedyForLostCommands();
  }
}
