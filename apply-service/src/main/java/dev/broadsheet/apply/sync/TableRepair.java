package dev.broadsheet.apply.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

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
import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.engine.subscriber.SubscriberView;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.runtime.work.Background;
import dev.broadsheet.runtime.work.ByteBudget;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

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
    List<String> partitions = requireNonNull(sync.order()).partitions();
    Optional<Check> check =
        lifecycle.state().running().filter(it -> it.repair() && partitions.isEmpty());
    List<TableName> stale = lifecycle.tables().needing(it -> it == TableStates.Need.RESYNC);
    reporter.doing(
        lifecycle.session(),
        !partitions.isEmpty()
            ? "Comparing a partition that has been attached or rewritten."
            : check.isPresent() || stale.isEmpty()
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
                      !partitions.isEmpty()
                          ? ComparedTable.ofPartition(it, sink.mapping())
                          : ComparedTable.of(
                              it,
                              sink.mapping(),
                              check.filter(asked -> asked.covers(it.name())).isPresent()))
              .toList();
      try (ChangeWindow window =
          new ChangeWindow(wanted.stream().flatMap(it -> it.parts().stream()).toList(), true)
              .confined(!partitions.isEmpty())) {
        Bookmark at = session.durable();
        new WindowReader(window, snapshot.position(), at.position(), source.view())
            .read(source, feed.order(), at.offset());
        List<ComparedTable> tables =
            prepare(
                wanted.stream().filter(it -> window.isComplete(it.name())).toList(),
                snapshot,
                !partitions.isEmpty());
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

  private List<ComparedTable> prepare(
      List<ComparedTable> tables, SnapshotFeed.Opening snapshot, boolean confined) {
    Map<TableName, TableDefinition> articles =
        snapshot.articles().stream().collect(toMap(TableDefinition::name, it -> it));
    Function<ComparedTable, TableDefinition> article =
        it -> requireNonNull(articles.get(it.name()));
    if (confined) {
      return tables.stream().filter(it -> preparePartition(it, article.apply(it))).toList();
    }
    sink.snapshots().name(tables.stream().map(article).toList());
    Set<TableName> together = tables.stream().map(ComparedTable::name).collect(toSet());
    // A parent's columns change in its children too.
    Map<TableName, List<Column>> before =
        tables.stream().collect(toMap(ComparedTable::name, this::storedColumns));
    return tables.stream()
        .filter(it -> align(it, article.apply(it), snapshot.position(), together))
        .map(it -> withAdded(it, requireNonNull(before.get(it.name()))))
        .toList();
  }

  /** A table that has been altered meanwhile has to be compared whole. */
  private boolean preparePartition(ComparedTable table, TableDefinition article) {
    if (!sink.known().hasColumnsOf(table.layout()) || !sink.snapshots().isAt(article)) {
      sink.schemas().resynchronize(table.name());
    }
    if (lifecycle.tables().need(table.name()).isPresent()) {
      return false;
    }
    // Making a writer creates the partition.
    sink.mapping().writer(table.layout());
    return true;
  }

  /** Brings a table to the snapshot's layout, unless it needs a copy or another snapshot. */
  private boolean align(
      ComparedTable table, TableDefinition article, Position position, Set<TableName> together) {
    TableName name = table.name();
    if (!sink.subscriber().schema().exists(table.target().name())
        || (sink.known().knowsAllArticles() && !sink.known().owns(name))) {
      lifecycle.require(List.of(name), TableStates.Need.COPY);
    }
    // Its layout is about to say that it is up to date.
    lifecycle.require(List.of(name), TableStates.Need.RESYNC);
    if (!lifecycle.tables().need(name).equals(Optional.of(TableStates.Need.RESYNC))
        || !sink.snapshots().align(article, position, together)) {
      return false;
    }
    if (table.counted()) {
      sink.shares().takeOver(name);
    }
    return true;
  }

  private ComparedTable withAdded(ComparedTable table, List<Column> before) {
    return table.withAdded(
        storedColumns(table).stream()
            .filter(
                it ->
                    before.stream()
                        .noneMatch(
                            old -> old.name().equals(it.name()) && it.type().holds(old.type())))
            .map(Column::name)
            .toList());
  }

  private List<Column> storedColumns(ComparedTable table) {
    SubscriberSchema schema = sink.subscriber().schema();
    return schema.exists(table.target().name())
        ? schema.describe(table.target().name())
        : List.of();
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

  /** One that the snapshot lacks is gone again, unless its whole table has another name by now. */
  private void concludePartitions(
      List<String> asked, SnapshotFeed.Opening snapshot, Findings findings) {
    Set<TableName> unserved =
        snapshot.articles().stream()
            .filter(it -> !it.parts().isEmpty() && !findings.finished().contains(it.name()))
            .map(TableDefinition::name)
            .collect(toSet());
    lifecycle.tables().attached().stream()
        .filter(one -> asked.contains(one.partition()))
        .map(TableStates.Attached::table)
        .filter(table -> snapshot.articles().stream().noneMatch(it -> it.name().equals(table)))
        .forEach(sink.known()::lapse);
    lifecycle.update(
        it ->
            it.withAttached(
                    it.attached().stream()
                        .filter(
                            one ->
                                !asked.contains(one.partition()) || unserved.contains(one.table()))
                        .toList())
                .doing(null));
    session.commit(session.durable(), "repaired");
  }

  /** The corrected rows, the tables' states and the result all commit together. */
  private void conclude(
      Sync sync, SnapshotFeed.Opening snapshot, Optional<Check> check, Findings findings) {
    List<String> partitions = requireNonNull(sync.order()).partitions();
    if (!partitions.isEmpty()) {
      findings
          .finished()
          .forEach(
              it ->
                  noteUnasked(
                      "A partition of " + it + ", attached or rewritten,",
                      findings.differingIn(it)));
      findings.finished().forEach(session.activity()::loseCount);
      concludePartitions(partitions, snapshot, findings);
      return;
    }
    findings.tell(sink.shares());
    findings.tell(session.activity(), any -> null, clock.instant());
    findings.finished().stream()
        .filter(table -> check.filter(it -> it.covers(table)).isEmpty())
        .forEach(
            it ->
                noteUnasked(
                    it + ", whose changes the log did not have whole,", findings.differingIn(it)));
    sink.attachments().review();
    findings.finished().forEach(sink.snapshots()::complete);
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

  private void noteUnasked(String what, long corrected) {
    session
        .activity()
        .note(
            OperationRecord.Type.Resynchronised,
            String.format(
                Locale.ROOT,
                "%s has been compared with the publisher's. Rows corrected: %,d.",
                what,
                corrected));
  }
}
