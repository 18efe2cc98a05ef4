package dev.broadsheet.sqlserver.log.live;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.change.WholeRows;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.capture.Gaps;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.SplitUpdates;
import dev.broadsheet.sqlserver.log.record.Assembler;
import dev.broadsheet.sqlserver.log.record.Committed;
import dev.broadsheet.sqlserver.log.record.Undecodable;
import dev.broadsheet.sqlserver.log.row.RowEdit;
import dev.broadsheet.sqlserver.log.row.RowEdits;
import dev.broadsheet.sqlserver.log.row.StoredTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns the log's replicated transactions into changes. A position is a commit's LSN.
 *
 * <p>Where the log does not have a change whole, as for a large value that fn_dblog cuts and that
 * has changed again since, the table is resynchronised. Whatever is not understood stops the
 * stream.
 */
final class LogStream implements ChangeStream {
  static final long HELD_BYTES = 8 << 20;

  private static final int STEPS_PER_READ = 256;
  private static final long RELEASE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final ServerLog server;
  private final Layouts layouts;
  private final Bookkeeper books;
  private final Checkpoint start;
  private final Follower follower;
  private final Lookahead lookahead;
  private final IdentityHashMap<StoredTable, Layouts.Source> sources = new IdentityHashMap<>();
  private final Set<Table> broken = new LinkedHashSet<>();
  private @Nullable Open open;
  private @Nullable Probe probe;
  private Lsn witnessed = Lsn.ZERO;
  private @Nullable Position released;
  private long lastRelease = System.nanoTime() - RELEASE_NANOS;

  /** The stream's writes to the registry. */
  interface Bookkeeper {
    /** Puts a replicated transaction into the log. */
    void mark();

    /** To be called before anything up to a position is passed on. */
    void witness(Lsn position);
  }

  private record Open(Committed transaction, RowEdits edits, SplitUpdates reunion) {}

  private record Probe(Lsn end, Instant at) {}

  LogStream(
      ServerLog server,
      ServerLog.Resume resume,
      Layouts layouts,
      Bookkeeper books,
      Checkpoint start) {
    this.server = server;
    this.layouts = layouts;
    this.books = books;
    this.start = start;
    this.lookahead = new Lookahead(server, layouts);
    this.follower =
        new Follower(
            server,
            resume,
            Lsn.of(start.position()),
            new Assembler(
                record ->
                    record.isReplicated()
                        || (record.changesAFragment() && layouts.knows(record.partition())),
                HELD_BYTES));
  }

  @Override
  public Checkpoint start() {
    return start;
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    try {
      if (open == null && follower.needsMore()) {
        if (!follower.fetch()) {
          Pause.of(wait);
          return false;
        }
        witnessed = Lsn.ZERO;
      }
      for (int step = 0; step < STEPS_PER_READ && (open != null || begin(sink)); step++) {
        pass(requireNonNull(open), sink);
      }
      return true;
    } catch (Undecodable e) {
      throw Gaps.unreadable("a log that cannot be decoded: " + e.getMessage());
    }
  }

  private boolean begin(ChangeSink sink) {
    Committed transaction = follower.next();
    if (transaction == null) {
      return false;
    }
    if (!transaction.counted()) {
      transaction.close();
      throw Gaps.gap(
          "The log does not have all the records of the transaction that committed at "
              + transaction.lsn());
    }
    if (transaction.lsn().isAfter(witnessed)) {
      // Once for all that was fetched together.
      layouts.refresh();
      witnessed = follower.fetched();
      books.witness(witnessed);
    }
    Position position = transaction.lsn().position();
    if (transaction.alters()) {
      // SWITCH moves rows without a record of them.
      broken.addAll(layouts.alteredAround(transaction.time()));
    }
    sources.clear();
    open =
        new Open(
            transaction,
            new RowEdits(
                transaction,
                (partition, lsn) -> table(partition, position),
                value -> fetch(transaction, value)),
            new SplitUpdates(sink, HELD_BYTES));
    sink.begin(new Transaction(position, follower.timeOf(transaction)));
    sink.omitted();
    return true;
  }

  /**
   * The table has the latest value, which must not reach subscribers before its own transaction.
   */
  private byte @Nullable [] fetch(Committed transaction, RowEdits.CutValue value) {
    Layouts.Source source = requireNonNull(sources.get(value.table()));
    byte[] latest = layouts.fetch(source, value.row(), value.column());
    return latest != null && lookahead.isUnchanged(transaction, source, value) ? latest : null;
  }

  private @Nullable StoredTable table(long partition, Position position) {
    Layouts.Source source = layouts.find(partition);
    if (source == null || !source.enrolment().covers(position)) {
      broken.addAll(source == null ? layouts.suspects(partition) : List.of(source.layout()));
      return null;
    }
    sources.put(source.stored(), source);
    return source.stored();
  }

  private void pass(Open current, ChangeSink sink) {
    RowEdit edit = current.edits().next();
    SplitUpdates reunion = current.reunion();
    if (edit == null) {
      reunion.flush();
      broken.forEach(table -> sink.describe(table.broken()));
      broken.clear();
      sink.commit();
      current.transaction().close();
      open = null;
      return;
    }
    if (!edit.patches().isEmpty()) {
      throw new Undecodable(
          "the update at " + edit.source().lsn() + " is not logged with its whole rows");
    }
    Layouts.Source source = requireNonNull(sources.get(edit.table()));
    Row before = edit.before();
    Row after = edit.after();
    if (!edit.whole()
        || (before != null
            && Arrays.stream(source.layout().identity()).anyMatch(before::isUnchanged))) {
      reunion.flush();
      // At once, since the table's next change may be to this row.
      sink.describe(source.layout().broken());
    } else if (source.layout().key().isEmpty() || (before != null && after != null)) {
      reunion.flush();
      sink.change(WholeRows.change(source.layout(), before, after, source.filtered()));
    } else if (before != null) {
      reunion.delete(source, before, edit.source().lsn());
    } else {
      reunion.insert(source, requireNonNull(after), edit.source().lsn());
    }
  }

  @Override
  public void probe() {
    if (probe == null) {
      Instant now = Instant.now();
      books.mark();
      probe = new Probe(server.bounds().end(), now);
    }
  }

  @Override
  public Optional<Passed> passed() {
    Probe awaited = probe;
    if (awaited == null || open != null || !follower.hasRead(awaited.end())) {
      return Optional.empty();
    }
    probe = null;
    return Optional.of(new Passed(follower.position().position(), awaited.at()));
  }

  /** What is left out here goes with a later heartbeat. */
  @Override
  public void release(Position stored) {
    released = stored;
    if (System.nanoTime() - lastRelease >= RELEASE_NANOS && follower.release(Lsn.of(stored))) {
      lastRelease = System.nanoTime();
    }
  }

  @Override
  public void settle() {
    if (released != null) {
      follower.release(Lsn.of(released));
    }
  }

  @Override
  public List<String> audit() {
    try {
      return layouts.audit();
    } catch (Undecodable e) {
      throw Gaps.unreadable("a table that cannot be decoded: " + e.getMessage());
    }
  }

  @Override
  public DefinitionSource definitions() {
    return layouts.definitions();
  }

  @Override
  public List<Table> layouts() {
    return layouts.all();
  }

  /** Frees the scratch files. */
  @Override
  public void close() {
    follower.close();
    if (open != null) {
      open.transaction().close();
    }
  }
}
