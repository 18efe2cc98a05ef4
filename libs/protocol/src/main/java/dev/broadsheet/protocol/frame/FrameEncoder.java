package dev.broadsheet.protocol.frame;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.binary.ByteWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Table;
import java.time.Instant;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Packs transactions into frames.
 *
 * <p>A transaction is held back until it commits, and then joins the frame being filled. One that
 * outgrows a frame by itself becomes a run of fragments instead, cut at any byte, so memory is
 * bounded by two frames and one row.
 */
public final class FrameEncoder implements ChangeSink {
  private final BiConsumer<FrameHeader, byte[]> frames;
  private final LongSupplier runIds;
  private final int limit;

  private final ByteWriter frame = new ByteWriter();
  private final Set<Table> definedInFrame = identitySet();
  private int frameTransactions;
  private int frameCommands;

  private final ByteWriter held = new ByteWriter();
  private final Set<Table> usedByHeld = identitySet();
  private int heldCommands;
  private boolean heldDescription;
  private boolean heldOmission;

  private final IdentityHashMap<Table, Integer> ids = new IdentityHashMap<>();
  private Checkpoint sent;
  private @Nullable Transaction lastInFrame;
  private @Nullable Transaction open;
  private long run;
  private int nextFragment = -1;

  /**
   * Starts a sequence of frames.
   *
   * @param after the end of the last whole frame before them
   * @param limit the most bytes in a body, up to {@link Envelope#BODY_BYTES}
   */
  public FrameEncoder(
      Checkpoint after, int limit, LongSupplier runIds, BiConsumer<FrameHeader, byte[]> frames) {
    this.sent = after;
    this.limit = limit;
    this.runIds = runIds;
    this.frames = frames;
  }

  /** The end of the last whole frame handed on. */
  public Position sent() {
    return sent.position();
  }

  @Override
  public void begin(Transaction transaction) {
    Position last = lastInFrame == null ? sent() : lastInFrame.position();
    if (!transaction.position().isAfter(last)) {
      throw Reason.PublisherRewound.fault(
              "The publisher sent a transaction at "
                  + transaction.position()
                  + " after "
                  + last
                  + ".",
              Remedies.START_AGAIN)
          .exception();
    }
    open = transaction;
    int start = Entry.open(held, Entry.BEGIN);
    held.putText(transaction.position().text());
    held.putInstant(transaction.committedAt()).putText(transaction.origin());
    Position since = transaction.mergedSince();
    if (since != null) {
      held.putText(since.text());
    }
    Entry.close(held, start);
  }

  @Override
  public void change(Change change) {
    long weight = change.weight();
    if (weight > RowLimit.bytes()) {
      throw RowLimit.exceeded().exception();
    }
    held.reserve((int) weight);
    int start;
    if (change instanceof Change.Insert insert) {
      start = openChange(Entry.INSERT, change);
      held.putRow(insert.row());
    } else if (change instanceof Change.Update update) {
      Row before = update.before();
      start = openChange(before == null ? Entry.UPDATE : Entry.UPDATE_WITH_BEFORE, change);
      if (before != null) {
        held.putRow(before);
      }
      held.putRow(update.after());
    } else if (change instanceof Change.Delete delete) {
      start = openChange(Entry.DELETE, change);
      held.putRow(delete.before());
    } else if (change instanceof Change.Discard discard) {
      start = openChange(Entry.DISCARD, change);
      held.putRow(discard.key());
    } else {
      start = openChange(Entry.TRUNCATE, change);
    }
    Entry.close(held, start);
    heldCommands++;
    if (held.size() >= limit) {
      spill();
    }
  }

  @Override
  public void commit() {
    if (nextFragment < 0 && heldCommands == 0 && !heldDescription) {
      // The checkpoint has to name the last transaction that the publisher would send again.
      lastInFrame = heldOmission ? current() : lastInFrame;
      heldOmission = false;
      held.clear();
      open = null;
      return;
    }
    Entry.close(held, Entry.open(held, Entry.COMMIT));
    if (nextFragment >= 0 || !joinFrame()) {
      spill();
      sendFragment(true);
    }
    open = null;
  }

  @Override
  public void omitted() {
    heldOmission = true;
  }

  @Override
  public void describe(Table layout) {
    int start = Entry.open(held, Entry.DESCRIBE);
    TableCodec.write(layout, held);
    Entry.close(held, start);
    heldDescription = true;
    if (held.size() >= limit) {
      spill();
    }
  }

  /** Between transactions, sends entries in frames of their own that do not move the position. */
  public void send(CatalogEntries entries, Instant asOf) {
    flush();
    for (ByteWriter entry : entries.all()) {
      if (frame.size() + entry.size() > limit) {
        sendWhole(sent, asOf);
      }
      frame.put(entry.array(), 0, entry.size());
    }
    sendWhole(sent, asOf);
  }

  /** Hands on the whole transactions that are waiting, if any. */
  public void flush() {
    if (lastInFrame != null) {
      sendWhole(sent.after(lastInFrame), lastInFrame.committedAt());
    }
  }

  /** Sends a frame that only moves the position, unless a transaction is under way. */
  public void heartbeat(Position passed, Instant now) {
    if (open == null) {
      flush();
      sendWhole(passed.isAfter(sent()) ? sent.at(passed) : sent, now);
    }
  }

  /** Adds the held transaction to a frame of whole ones, unless it is too large for any. */
  private boolean joinFrame() {
    ByteWriter definitions = missingDefinitions();
    if (frame.size() + definitions.size() + held.size() > limit) {
      flush();
      definitions = missingDefinitions();
      if (definitions.size() + held.size() > limit) {
        return false;
      }
    }
    frame.put(definitions.array(), 0, definitions.size()).put(held.array(), 0, held.size());
    frameTransactions++;
    frameCommands += heldCommands;
    lastInFrame = current();
    releaseHeld();
    return true;
  }

  /** Moves what is held of the open transaction into its run of fragments. */
  private void spill() {
    if (nextFragment < 0) {
      flush();
      run = runIds.getAsLong();
      nextFragment = 0;
    }
    cut(missingDefinitions());
    cut(held);
    frameCommands += heldCommands;
    releaseHeld();
  }

  private void cut(ByteWriter source) {
    for (int at = 0; at < source.size(); ) {
      if (frame.size() == limit) {
        sendFragment(false);
      }
      int length = Math.min(source.size() - at, limit - frame.size());
      frame.put(source.array(), at, length);
      at += length;
    }
  }

  private void releaseHeld() {
    definedInFrame.addAll(usedByHeld);
    usedByHeld.clear();
    held.clear();
    heldCommands = 0;
    heldDescription = false;
    heldOmission = false;
  }

  private void sendWhole(Checkpoint end, Instant asOf) {
    send(new FrameHeader(sent(), end, frameTransactions, frameCommands, asOf, null));
  }

  private void sendFragment(boolean last) {
    Transaction transaction = current();
    FrameHeader.Fragment fragment = new FrameHeader.Fragment(run, nextFragment, last);
    nextFragment = last ? -1 : nextFragment + 1;
    Checkpoint end = last ? sent.after(transaction) : sent.at(transaction.position());
    send(
        new FrameHeader(
            sent(), end, last ? 1 : 0, frameCommands, transaction.committedAt(), fragment));
  }

  private void send(FrameHeader header) {
    frames.accept(header, Frame.seal(header, frame));
    frame.clear();
    frameTransactions = 0;
    frameCommands = 0;
    lastInFrame = null;
    if (header.endsWhole()) {
      sent = header.end();
      definedInFrame.clear();
      if (usedByHeld.isEmpty()) {
        ids.clear();
      }
    }
  }

  private ByteWriter missingDefinitions() {
    ByteWriter out = new ByteWriter();
    for (Table table : usedByHeld) {
      if (!definedInFrame.contains(table)) {
        int start = Entry.open(out, Entry.TABLE);
        TableCodec.write(table, out.putNumber(id(table)));
        Entry.close(out, start);
      }
    }
    return out;
  }

  private int openChange(int kind, Change change) {
    usedByHeld.add(change.table());
    int start = Entry.open(held, kind);
    held.putNumber(id(change.table()));
    return start;
  }

  private int id(Table table) {
    return ids.computeIfAbsent(table, unused -> ids.size());
  }

  private Transaction current() {
    return requireNonNull(open, "no transaction is open");
  }

  private static Set<Table> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>(4));
  }
}
