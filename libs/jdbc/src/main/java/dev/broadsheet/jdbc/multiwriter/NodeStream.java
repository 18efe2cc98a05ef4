package dev.broadsheet.jdbc.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.jdbc.ClockProbe;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.multiwriter.VersionedRow;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the rows that have been written since the last batch, as one snapshot has them, and as
 * one transaction. A position is a batch's number.
 *
 * <p>Entries get their batch only after their rows have been read, so a slow reader holds no lock.
 * A batch that never reached its reader is simply part of the next.
 */
final class NodeStream implements ChangeStream {
  private static final int ROWS_PER_READ = 256;
  private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
  private static final long UPKEEP_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final NodeSetup setup;
  private final NodeSql reader;
  private final NodeState state;
  private final NodeArticles nodeArticles;
  private final Trimmer trimmer;
  private final Checkpoint start;
  private final List<TableReader> tables;
  private final Deque<Query> queries = new ArrayDeque<>();
  private @Nullable Open open;
  private long read;
  private long batch;
  private long released;
  private long trimmed;
  private long lastBatch = System.nanoTime() - BATCH_NANOS;
  private long lastUpkeep = System.nanoTime() - UPKEEP_NANOS;
  private OptionalLong closed = OptionalLong.empty();
  private Instant began = Instant.EPOCH;
  private Instant asOf = Instant.EPOCH;
  private final ClockProbe probe = new ClockProbe();

  private record Query(Table layout, Supplier<Supplier<@Nullable VersionedRow>> rows) {}

  private record Open(Table layout, Supplier<@Nullable VersionedRow> rows) {}

  NodeStream(
      NodeSetup setup,
      PublicationPlan plan,
      NodeArticles nodeArticles,
      List<NodeArticle> articles,
      Checkpoint start) {
    this.setup = setup;
    this.nodeArticles = nodeArticles;
    this.start = start;
    this.reader = setup.reader();
    this.state = new NodeState(reader);
    this.trimmer = new Trimmer(setup, requireNonNull(plan.node()), articles);
    Filters filters = new Filters(setup.filters());
    this.tables = articles.stream().map(it -> new TableReader(reader, plan, filters, it)).toList();
    this.read = start.position().number();
    commit();
  }

  @Override
  public Checkpoint start() {
    return start;
  }

  @Override
  public void readBy(Set<UUID> subscriptions) {
    trimmer.readBy(subscriptions);
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    if (batch == 0) {
      upkeep();
      if (!begin()) {
        Pause.of(wait);
        return false;
      }
      sink.begin(new Transaction(Position.of(batch), began, "", Position.of(read)));
    }
    for (int rows = 0; rows < ROWS_PER_READ; rows++) {
      Query next = open == null ? queries.poll() : null;
      open = next == null ? open : new Open(next.layout(), next.rows().get());
      if (open == null) {
        finish();
        sink.commit();
        break;
      }
      VersionedRow row = open.rows().get();
      if (row == null) {
        open = null;
      } else {
        sink.change(row.change(open.layout()));
      }
    }
    return true;
  }

  private boolean begin() {
    Pause.of(Duration.ofNanos(Math.max(0, lastBatch + BATCH_NANOS - System.nanoTime())));
    began = Instant.now();
    Set<Long> written =
        Set.copyOf(
            reader
                .session()
                .query(
                    "SELECT DISTINCT article FROM " + reader.table("queue") + " WHERE " + unread(),
                    row -> row.getLong(1)));
    if (state.get(NodeState.TRIMMED) > read) {
      throw Reason.LogGap.fault(
              "The node's queue has been trimmed past "
                  + Position.of(read)
                  + ", which is as far as its reader has come, so changes are missing.",
              Remedies.START_AGAIN)
          .exception();
    }
    if (written.isEmpty()) {
      // A batch that never reached its reader may have been of a table that has gone since.
      read = Math.max(read, state.get(NodeState.SEALED));
      commit();
      caughtUp();
      return false;
    }
    batch = state.get(NodeState.SEALED) + 1;
    for (TableReader table : tables) {
      if (written.contains(table.table().id())) {
        // A row that has a column more than its layout would be sent without it, and never again.
        if (!reader.describe(table.table().id()).equals(Optional.of(table.table()))) {
          throw new StreamOutdated(table.layout().name() + " has changed");
        }
        table
            .versioned(
                "v.entry IN (SELECT entry FROM "
                    + reader.table("queue")
                    + " WHERE article = "
                    + table.table().id()
                    + " AND ("
                    + unread()
                    + "))")
            .forEach(it -> queries.add(new Query(table.layout(), it)));
      }
    }
    if (!tables.stream().map(it -> it.table().id()).toList().containsAll(written)
        && !state.articles().equals(tables.stream().map(it -> it.table().id()).sorted().toList())) {
      throw new StreamOutdated("the published tables have changed");
    }
    return true;
  }

  /** If another reader has made a batch meanwhile, the first of these fails. */
  private void finish() {
    state.raise(NodeState.SEALED, batch);
    reader.mark(batch, "(" + unread() + ") AND batch < " + batch);
    commit();
    read = batch;
    batch = 0;
    lastBatch = System.nanoTime();
    caughtUp();
  }

  private String unread() {
    return "batch = 0 OR batch > " + read;
  }

  private void caughtUp() {
    asOf = began;
    closed.ifPresent(trimmer::sent);
    closed = OptionalLong.empty();
  }

  private void upkeep() {
    if (System.nanoTime() - lastUpkeep > UPKEEP_NANOS) {
      settle();
      Map<UUID, Announcement> heard = state.heard();
      commit();
      closed = trimmer.step(heard);
      lastUpkeep = System.nanoTime();
    }
  }

  private void commit() {
    reader.session().run(Connection::commit);
  }

  @Override
  public void probe() {
    probe.start(Instant.now());
  }

  @Override
  public Optional<Passed> passed() {
    return probe.passed(read, asOf);
  }

  @Override
  public void release(Position stored) {
    released = stored.number();
  }

  @Override
  public void settle() {
    if (released > trimmed) {
      new NodeState(setup.sql()).raise(NodeState.TRIMMED, released);
      for (boolean more = true; more; ) {
        more = setup.sql().deleteSome("queue", "batch BETWEEN 1 AND " + released);
      }
      trimmed = released;
    }
  }

  @Override
  public List<String> audit() {
    List<String> notices = nodeArticles.audit(tables.stream().map(TableReader::table).toList());
    if (!tables.stream().allMatch(TableReader::isCurrent)) {
      throw new StreamOutdated("a filter's column has another collation");
    }
    return Stream.concat(
            trimmer.gaps().stream().map(it -> "The mesh is incomplete. " + it), notices.stream())
        .toList();
  }

  @Override
  public List<Table> layouts() {
    return tables.stream().map(TableReader::layout).toList();
  }

  @Override
  public Optional<Announcement> announcement() {
    return Optional.of(trimmer.announcement());
  }
}
