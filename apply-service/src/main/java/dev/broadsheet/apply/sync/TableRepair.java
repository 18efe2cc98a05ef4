package dev.broadsheet.apply.sync;

import dev.broadsheet.apply.lifecycle.Check;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.share.Share;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.snapshot.ChangeWindow;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.apply.snapshot.WindowReader;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.apply.validate.ComparedTable;
import dev.broadsheet.apply.validate.Comparison;
import dev.broadsheet.apply.validate.Findings;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.SubscriberView;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.runtime.work.Background;
import dev.broadsheet.runtime.work.ByteBudget;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/**
 * Compares a session's tables with one snapshot, and corrects them.
 *
 * <p>The session goes on applying commands until it has passed the snapshot's position. It then
 * stands still, and the snapshot's rows are brought forward to where it is. A table that the
 * snapshot cannot serve is left for another.
 */
public final class TableRepair {
  private final PublicationTopics source;
  private final TableSink sink;
  private final ApplySession session;
  private final LifecycleStore lifecycle;
  private final ByteBudget.Lease lease;
  private final Reporter reporter;
  private final Clock clock;

  public TableRepair(
      PublicationTopics source,
      TableSink sink,
      ByteBudget.Lease lease,
      Reporter reporter,
      Clock clock) {
    this.source = source;
    this.sink = sink;
    this.session = sink.session();
    this.lifecycle = session.lifecycle();
    this.lease = lease;
    this.reporter = reporter;
    this.clock = clock;
  }

  public void run(Sync sync, LifecycleRunner.Commands commands) throws InterruptedException {
    Optional<Check> check = lifecycle.state().running().filter(Check::repair);
    List<TableName> stale = lifecycle.tables().needing(it -> it == TableStates.Need.RESYNC);
    reporter.doing(
        lifecycle.session(),
        check.isPresent() || stale.isEmpty()
            ? "Repairing."
            : "Resynchronising "
                + stale.get(0)
                + (stale.size() > 1 ? " and other tables" : "")
                + ", whose changes the log does not have whole.");
    try (SnapshotFeed feed = new SnapshotFeed(source, sync.order());
        Background<SnapshotFeed.Opening> opening =
            new Background<>("snapshot", () -> feed.open(() -> {}))) {
      commands.applyUntil(
          () ->
              opening.isDone()
                  && !opening.get().position().isAfter(session.durable().position())
                  && lifecycle.tables().catchingUp().stream()
                      .noneMatch(it -> it.highest().isAfter(session.durable().position())));
      SnapshotFeed.Opening snapshot = opening.get();
      List<ComparedTable> wanted =
          snapshot.articles().stream()
              .filter(it -> !it.parts().isEmpty())
              .map(
                  it ->
                      ComparedTable.of(
                          it,
                          sink.mapping(),
                          check.filter(asked -> asked.covers(it.name())).isPresent()))
              .toList();
      try (ChangeWindow window =
          new ChangeWindow(wanted.stream().flatMap(it -> it.parts().stream()).toList(), true)) {
        Bookmark at = session.durable();
        new WindowReader(window, snapshot.position(), at.position())
            .read(source, feed.order(), at.offset());
        List<ComparedTable> tables =
            wanted.stream()
                .filter(it -> window.isComplete(it.name()))
                .flatMap(it -> prepare(it).stream())
                .toList();
        session.commit(at, "prepared");
        try (Findings findings = new Findings(tables, true)) {
          List<Share> shares;
          try (SubscriberView view = sink.subscriber().view()) {
            // Whoever has rows in the view has made its claim by now.
            shares = shares(tables);
            new Comparison(feed, snapshot, window, tables, lease)
                .run(view, shares, findings, reporter);
          }
          correct(tables, shares, findings);
          conclude(sync, snapshot, check, findings);
        }
      }
    }
  }

  /** Brings a table to the snapshot's layout, unless it needs a copy. */
  private Optional<ComparedTable> prepare(ComparedTable table) {
    TableName name = table.name();
    if (!sink.subscriber().schema().exists(table.target().name())
        || (sink.known().knowsAllArticles() && !sink.known().owns(name))) {
      lifecycle.require(List.of(name), TableStates.Need.COPY);
    }
    // Its layout is about to say that it is up to date.
    lifecycle.require(List.of(name), TableStates.Need.RESYNC);
    if (!lifecycle.tables().need(name).equals(Optional.of(TableStates.Need.RESYNC))) {
      return Optional.empty();
    }
    List<String> before = storedColumns(table);
    sink.schemas().align(table.layout());
    if (table.counted()) {
      sink.shares().takeOver(name);
    }
    return Optional.of(
        table.withAdded(storedColumns(table).stream().filter(it -> !before.contains(it)).toList()));
  }

  private List<String> storedColumns(ComparedTable table) {
    return sink.subscriber().schema().describe(table.target().name()).stream()
        .map(Column::name)
        .toList();
  }

  private List<Share> shares(List<ComparedTable> tables) {
    return tables.stream().map(it -> sink.shares().of(it.name())).toList();
  }

  private void correct(List<ComparedTable> tables, List<Share> shares, Findings findings) {
    findings.withDoubtfulOverwritten().stream()
        .flatMap(it -> sink.shares().keyTaken(it).stream())
        .findFirst()
        .ifPresent(
            fault -> {
              throw fault.exception();
            });
    Corrections corrections =
        new Corrections(sink, tables, findings.rows(), session.durable().position());
    if (corrections.recordsAny()) {
      // Created in the long transaction, it would hold up the stream's first conflict.
      sink.conflicts().createTable();
      session.commit();
      requireSame(shares, tables);
    }
    try {
      corrections.write(true);
    } catch (Corrections.ValuesHaveMoved e) {
      session.rollback();
      requireSame(shares, tables);
      corrections.write(false);
    }
  }

  /** Each transaction relies on the other subscriptions' claims anew. */
  private void requireSame(List<Share> compared, List<ComparedTable> tables) {
    if (!shares(tables).equals(compared)) {
      throw Shares.changed().exception();
    }
  }

  /** The corrected rows, the tables' states and the result all commit together. */
  private void conclude(
      Sync sync, SnapshotFeed.Opening snapshot, Optional<Check> check, Findings findings) {
    findings.tell(sink.shares());
    List<TableName> gone =
        lifecycle.tables().needing(it -> it == TableStates.Need.RESYNC).stream()
            .filter(
                table ->
                    sync.covers(table)
                        && snapshot.articles().stream()
                            .noneMatch(it -> it.name().equals(table) && !it.parts().isEmpty()))
            .toList();
    gone.forEach(sink.known()::lapse);
    lifecycle.update(
        it ->
            it.without(table -> gone.contains(table) || findings.finished().contains(table))
                .doing(null));
    check.ifPresent(
        it ->
            lifecycle.store(
                lifecycle
                    .state()
                    .with(
                        findings.addTo(
                            it, snapshot, session.durable().position(), clock.instant()))));
    session.commit(session.durable(), "repaired");
  }
}
