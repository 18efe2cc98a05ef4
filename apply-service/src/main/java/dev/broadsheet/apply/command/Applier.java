package dev.broadsheet.apply.command;

import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.frame.Envelope;
import dev.broadsheet.model.frame.Frame;
import dev.broadsheet.model.frame.FrameDecoder;
import dev.broadsheet.model.frame.FrameHeader;
import dev.broadsheet.model.frame.Numbering;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.runtime.work.ByteBudget;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies frames to a subscriber exactly once.
 *
 * <p>Rows commit only together with a bookmark, and only between transactions. A large transaction
 * has the subscriber's open transaction to itself, so that it can be rolled back alone when a new
 * run voids it.
 */
public final class Applier {
  private final Destination destination;
  private final Seam seam;

  private final Group group;
  private final FrameDecoder decoder = new FrameDecoder();
  private final Commands commands = new Commands();
  private final Runs runs = new Runs();

  private Position earliest = Position.START;
  private @Nullable Barrier barrier;
  private boolean reached;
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

  private record Barrier(Position position, Consumer<Change> inFlight) {}

  /** Leaves a frame at the barrier. */
  private static final class Reached extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Reached() {
      super(null, null, false, false);
    }
  }

  public Applier(Destination destination, ByteBudget.Lease lease) {
    this(destination, new GroupWriter(destination, lease));
  }

  public Applier(Destination destination, Group group) {
    this.destination = destination;
    this.seam = new Seam(durable());
    this.cursor = Cursor.of(durable());
    this.group = group;
  }

  /**
   * Has it apply what committed up to a position and nothing later, after which it is of no more
   * use.
   *
   * @param inFlight takes the net changes that reach across the position, which are not applied
   */
  public void stopAt(Position position, Consumer<Change> inFlight) {
    barrier = new Barrier(position, inFlight);
  }

  public boolean isAtBarrier() {
    return reached || (barrier != null && !barrier.position().isAfter(durable().position()));
  }

  /** For a subscriber that came with its own rows: its first frame cannot be from before this. */
  public void startAfter(Position position) {
    earliest = position;
  }

  Bookmark durable() {
    return destination.durable();
  }

  /** Whether part of a large transaction has been taken, and the rest is awaited. */
  boolean inRun() {
    return run != null;
  }

  /** Takes the record at an offset of the commands topic. May throw {@link Replay}. */
  Outcome offer(long offset, Numbering numbers, Frame frame) {
    FrameHeader header = frame.header();
    if (reached || (cursor.frame() == 0 && earliest.isAfter(header.previous()))) {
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
      case TAKE -> {
        try {
          take(offset, numbers, frame);
        } catch (Reached e) {
          commit();
          rollback();
          reached = true;
        }
      }
    }
    return Outcome.TAKEN;
  }

  private void take(long offset, Numbering numbers, Frame frame) {
    FrameHeader header = frame.header();
    if (header.startsWhole()) {
      if (run != null) {
        destination.rollback();
        group.abandon();
        if (runs.voided(run)) {
          group.forgetFailures();
        }
      } else if (header.fragment() != null) {
        commit();
      }
      if (barrier != null && !barrier.position().isAfter(header.previous())) {
        throw new Reached();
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
    if (barrier != null && header.end().position().isAfter(barrier.position())) {
      throw commands.stop();
    }
    if (commands.number != cursor.command()) {
      throw Envelope.damaged(
          "it ends at command " + commands.number + " and is numbered to " + cursor.command());
    }
    pending = bookmark(cursor, offset + 1, header.asOf());
    if (group.overflowed() || header.fragment() != null) {
      commit();
    }
  }

  private void decodeFragment(Frame frame, FrameHeader.Fragment fragment) {
    if (!runs.isPassedOver(fragment.run())) {
      try {
        decoder.decode(frame, commands);
        group.reserve(decoder.unfinishedBytes());
        return;
      } catch (Replay e) {
        destination.rollback();
        group.abandon();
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
      group.flush();
      destination.commit(next);
      group.committed(next.command());
      runs.committed();
      pending = null;
    }
  }

  /** Undoes all since the last commit. Frames must then be offered from the durable offset. */
  void rollback() {
    destination.rollback();
    group.abandon();
    pending = null;
    cursor = Cursor.of(durable());
    run = null;
  }

  private Bookmark bookmark(Cursor at, long offset, Instant asOf) {
    String initialization = seam.isPassedAt(at.position()) ? null : durable().initialization();
    return new Bookmark(
        durable().publication(),
        at.frame(),
        at.command(),
        at.position(),
        offset,
        asOf,
        initialization);
  }

  private ReplicationException foreign(Numbering numbers, FrameHeader header) {
    return Fault.stop(
            "HistoryDiffers",
            "The subscriber is at command "
                + cursor.command()
                + " and "
                + cursor.position()
                + ", but Kafka's next frame follows command "
                + numbers.commandsBefore()
                + " and "
                + header.previous()
                + ".",
            resynchronize())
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
    private @Nullable Barrier across;
    private @Nullable Cursor done;
    private Instant doneAt = Instant.EPOCH;

    void start(long frameOffset, Numbering numbers, FrameHeader header, Position alreadyApplied) {
      number = numbers.commandsBefore();
      offset = frameOffset;
      frameBefore = numbers.sequence() - 1;
      whole = header.fragment() == null;
      applied = alreadyApplied;
      previous = header.previous();
      open = false;
      across = null;
      done = null;
    }

    @Override
    public void begin(Transaction next) {
      transaction = next;
      open = true;
      if (barrier != null && next.position().isAfter(barrier.position())) {
        Position since = next.mergedSince();
        if (since == null || !barrier.position().isAfter(since)) {
          throw stop();
        }
        across = barrier;
      }
      wanted = across == null && next.position().isAfter(applied);
      alone = wanted && whole && group.commitsAlone(number + 1);
    }

    @Override
    public void change(Change change) {
      number++;
      if (across != null) {
        across.inFlight().accept(change);
      } else if (wanted) {
        seam.pass(change, transaction, needed -> group.write(needed, number, transaction));
      }
    }

    @Override
    public void describe(Table layout) {
      if (layout.hasNearKeys()) {
        // Anywhere else the second key is refused. Here it would take the first one's place.
        if (wanted && seam.replaces(layout, transaction) && destination.keys().cutsTimes(layout)) {
          group.describe(layout.broken());
        }
      } else if (seam.copied(layout).isAfter(open ? transaction.position() : previous)) {
        destination.schemas().hear(layout);
      } else if (wanted || !open) {
        group.describe(layout);
      }
    }

    @Override
    public void define(SchemaObject object) {
      destination.objects().define(object);
    }

    @Override
    public void objects(List<UUID> order) {
      destination.objects().order(order);
    }

    @Override
    public void roster(int articles) {
      destination.schemas().roster(articles);
    }

    @Override
    public void commit() {
      open = false;
      if (across != null) {
        throw stop();
      }
      if (wanted && whole) {
        done = new Cursor(frameBefore, number, transaction.position());
        doneAt = transaction.committedAt();
      }
      if (alone) {
        markDone();
        Applier.this.commit();
      }
    }

    Reached stop() {
      markDone();
      return new Reached();
    }

    /** Has the next commit end inside this frame. */
    private void markDone() {
      if (done != null) {
        pending = bookmark(done, offset, doneAt);
      }
    }
  }

  /** The remedy for commands that are gone. A subscriber that writes too cannot be repaired. */
  String resynchronize() {
    return destination.subscription().writes() ? Remedies.REINITIALIZE : Remedies.RESYNCHRONIZE;
  }
}
