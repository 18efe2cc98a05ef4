package dev.broadsheet.apply.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.apply.lifecycle.CopyProgress;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.StartPositions;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.lifecycle.TakenTables;
import dev.broadsheet.apply.report.PassCounter;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.sink.Sink;
import dev.broadsheet.apply.sink.SnapshotLoader;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Pass;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Copies one snapshot into a sink. Each step commits with a record of itself, so a restart goes on
 * from the last.
 *
 * <p>A table without rows is written as its rows arrive. One that has rows keeps them until Kafka
 * has the whole snapshot; they are then replaced in one transaction, so a reload that fails leaves
 * them.
 */
public final class SnapshotCopy {
  private static final long COMMIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A database holds a lock on each table until the commit, and has room for only so many. */
  private static final int REPLACED_PER_COMMIT = 100;

  private final PublicationTopics source;
  private final ApplySession session;
  private final LifecycleStore lifecycle;
  private final Sink sink;
  private final ByteBudget.Lease lease;
  private final Reporter reporter;
  private final List<String> notices = new ArrayList<>();
  private long lastCommit = System.nanoTime() - COMMIT_NANOS;
  private long offset;

  public SnapshotCopy(
      PublicationTopics source,
      ApplySession session,
      Sink sink,
      ByteBudget.Lease lease,
      Reporter reporter) {
    this.source = source;
    this.session = session;
    this.lifecycle = session.lifecycle();
    this.sink = sink;
    this.lease = lease;
    this.reporter = reporter;
  }

  /**
   * Takes whether the subscription came with rows of its own, which a copy of all tables is then
   * meant to replace. May return before the copy is complete, to be run again.
   */
  public void run(Sync sync, boolean cameWithRows) {
    try (SnapshotFeed feed = new SnapshotFeed(source, sync.order())) {
      SnapshotFeed.Opening opening = feed.open(() -> say("Waiting for a snapshot."));
      // Another worker may have added tables meanwhile.
      session.records().reload();
      SnapshotLoader loader = sink.loader(opening.articles());
      CopyProgress progress = sync.progress();
      if (progress == null || !progress.snapshot().equals(opening.id()) || !loader.isPrepared()) {
        progress = prepare(sync, opening, loader, cameWithRows && sync.tables() == null);
      }
      Map<TableName, TableName> articles = new LinkedHashMap<>();
      loader
          .articles()
          .forEach(it -> it.parts().forEach(part -> articles.put(part.storage(), it.name())));
      try (PassCounter passCounter =
              reporter.countPass(Pass.Kind.Snapshot, articles, opening.estimates());
          PartLoads loads =
              new PartLoads(source, feed, loader, lifecycle, progress.parts(), passCounter)) {
        Set<TableName> replaced = Set.copyOf(progress.replaced());
        CopyProgress done =
            loadNew(
                feed,
                progress,
                loads,
                table -> articles.containsValue(table) && !replaced.contains(table),
                passCounter);
        if (replace(feed, opening, done, loader, loads)) {
          say("Building indexes.");
          loader.finish();
          noteCopied(passCounter.finishedArticles());
          complete(sync, opening, feed.order(), loads.parts());
        }
      }
    }
  }

  private CopyProgress prepare(
      Sync sync, SnapshotFeed.Opening opening, SnapshotLoader loader, boolean replacesAll) {
    List<TableName> names = loader.articles().stream().map(TableDefinition::name).toList();
    sink.known().checkTargets(names);
    new TakenTables(session.records(), lifecycle, source.taken()).passOver(opening.others());
    lifecycle.update(it -> it.doing(new Sync(Sync.Kind.COPY, sync.order(), null)));
    TableStates before = lifecycle.tables();
    List<TableName> replaced =
        loader.prepare(
            opening.position(),
            table ->
                replacesAll || before.need(table).equals(Optional.of(TableStates.Need.RELOAD)));
    for (TableName asked : requireNonNullElse(sync.tables(), before.needing(any -> true))) {
      if (!names.contains(asked)) {
        sink.known().lapse(asked);
        lifecycle.update(it -> it.without(asked::equals));
        notices.add(asked + " was not copied, since it is not published.");
      }
    }
    if (sync.tables() == null) {
      sink.known().allDescribed(0);
    }
    CopyProgress progress = new CopyProgress(opening.id(), opening.offset(), List.of(), replaced);
    commit(progress, "prepared");
    reporter.notices(notices);
    return progress;
  }

  /**
   * Reads the snapshot to its end. The stored offset stays before that, so that a restart meets it
   * again.
   */
  private CopyProgress loadNew(
      SnapshotFeed feed,
      CopyProgress from,
      PartLoads loads,
      Predicate<TableName> tables,
      PassCounter passCounter) {
    Map<TableName, Boolean> wanted = new HashMap<>();
    offset = from.offset();
    long[] stored = {offset};
    feed.read(
        offset,
        lease,
        2,
        (message, next) -> {
          if (message instanceof SnapshotMessage.OfTable part
              && wanted.computeIfAbsent(part.table().name(), tables::test)) {
            loads.take(part, offset, lease);
            reporter.loaded(message.rowCount(), 0);
          } else if (message instanceof SnapshotMessage.Rows rows) {
            loads.await(rows);
          } else if (message instanceof SnapshotMessage.Definitions again) {
            loads.redefine(again.articles());
          }
          offset = next;
          return true;
        },
        bytes -> {
          reporter.loaded(0, bytes);
          if (offset > stored[0] && System.nanoTime() - lastCommit > COMMIT_NANOS) {
            stored[0] = offset;
            commit(from.at(offset, loads.parts()), "loaded");
          }
          Pass pass = passCounter.show();
          say(
              pass.finishedTables() == pass.tables()
                  ? "Waiting for capture to catch up."
                  : String.format(
                      Locale.ROOT,
                      "Loading the snapshot: %d of %d tables, %,d rows.",
                      pass.finishedTables(),
                      pass.tables(),
                      pass.rows()));
        });
    loads.requireWhole(tables);
    CopyProgress done = from.at(offset, loads.parts());
    commit(done, "loaded");
    return done;
  }

  /** Returns false if it has rolled back. The copy must then be run again, from what is stored. */
  private boolean replace(
      SnapshotFeed feed,
      SnapshotFeed.Opening opening,
      CopyProgress done,
      SnapshotLoader loader,
      PartLoads loads) {
    Deque<TableDefinition> left =
        loader.articles().stream()
            .filter(it -> done.replaced().contains(it.name()) && !loads.hasBegun(it))
            .collect(toCollection(ArrayDeque::new));
    long[] firstLeft = {opening.offset()};
    while (!left.isEmpty()) {
      say(
          "Replacing the old rows of "
              + left.element().name()
              + (left.size() > 1 ? " and other tables." : "."));
      Map<TableName, TableDefinition> batch = new HashMap<>();
      Set<TableName> unfinished = new HashSet<>();
      while (!left.isEmpty() && unfinished.size() < REPLACED_PER_COMMIT) {
        TableDefinition article = left.remove();
        if (lifecycle.tables().need(article.name()).isEmpty()) {
          batch.put(article.name(), article);
          article.parts().forEach(it -> unfinished.add(it.storage()));
          loader.clear(article.name(), opening.position());
        }
      }
      Set<TableName> later = left.stream().map(TableDefinition::name).collect(toSet());
      offset = firstLeft[0];
      firstLeft[0] = Long.MAX_VALUE;
      feed.read(
          offset,
          lease,
          2,
          (message, next) -> {
            if (message instanceof SnapshotMessage.OfTable part
                && batch.containsKey(part.table().name())) {
              loads.take(part, offset, lease);
              reporter.loaded(message.rowCount(), 0);
              if (message instanceof SnapshotMessage.Finished) {
                unfinished.remove(part.table().storage());
              }
            } else if (message instanceof SnapshotMessage.OfTable part
                && later.contains(part.table().name())) {
              firstLeft[0] = Math.min(firstLeft[0], offset);
            }
            offset = next;
            return !unfinished.isEmpty() || later.isEmpty();
          },
          bytes -> {});
      firstLeft[0] = Math.min(firstLeft[0], offset);
      List<TableName> lacking =
          batch.values().stream().filter(not(loads::isWhole)).map(TableDefinition::name).toList();
      if (!lacking.isEmpty()) {
        // They keep their old rows until another snapshot has them, or shows them unpublished.
        session.rollback();
        lifecycle.require(lacking, TableStates.Need.RELOAD);
        commit(requireNonNull(requireNonNull(lifecycle.tables().sync()).progress()), "kept");
        return false;
      }
      commit(done.at(done.offset(), loads.parts()), "replaced");
    }
    return true;
  }

  private void noteCopied(Map<TableName, Long> rows) {
    rows.forEach(session.activity()::copied);
    if (!rows.isEmpty()) {
      session
          .activity()
          .note(
              OperationRecord.Type.Copied,
              String.format(
                  Locale.ROOT,
                  "It has copied %s. Rows: %,d.",
                  rows.size() == 1 ? rows.keySet().iterator().next() : rows.size() + " tables",
                  rows.values().stream().mapToLong(Long::longValue).sum()));
    }
  }

  /** A session that has copied all its tables has no need of earlier commands. */
  private void complete(
      Sync sync,
      SnapshotFeed.Opening opening,
      SnapshotOrder order,
      Collection<CopyProgress.Part> parts) {
    List<TableName> tables = sync.tables();
    boolean all =
        tables == null
            || (lifecycle.session() > 0 && tables.containsAll(lifecycle.assignment().tables()));
    lifecycle.update(
        it ->
            it.doing(null)
                .startingAt(List.of(StartPositions.of(tables, opening.position(), parts))));
    Bookmark old = session.durable();
    session.commit(
        all
            ? new Bookmark(
                source.publication().meta().uid(),
                0,
                0,
                opening.position(),
                order.commandsOffset(),
                old.asOf(),
                null)
            : old,
        "copied");
    reporter.notices(notices);
  }

  private void commit(CopyProgress progress, String move) {
    lifecycle.update(it -> it.doing(requireNonNull(it.sync()).at(progress)));
    // A copy of every table may follow a publication that has been replaced.
    session.commit(
        lifecycle.tables().isCopyingAll()
            ? Bookmark.unplaced(source.publication().meta().uid(), 0)
            : session.durable(),
        move);
    lastCommit = System.nanoTime();
  }

  private void say(String what) {
    reporter.doing(lifecycle.session(), what);
  }
}
