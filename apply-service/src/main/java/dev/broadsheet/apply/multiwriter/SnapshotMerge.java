package dev.broadsheet.apply.multiwriter;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.report.PassCounter;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.multiwriter.Node;
import dev.broadsheet.multiwriter.VersionedRow;
import dev.broadsheet.protocol.progress.Pass;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Merges a snapshot of the source into a node that is in use. Merging a row twice changes nothing,
 * so it commits as it goes, and after a fault starts from the beginning.
 */
final class SnapshotMerge {
  private final NodeRole.Parts parts;
  private final NodeRole role;
  private final TableSink sink;
  private final ByteBudget.Lease lease;
  private final WriteRetries retries;

  SnapshotMerge(NodeRole.Parts parts, NodeRole role, ByteBudget.Lease lease) {
    this.parts = parts;
    this.role = role;
    this.lease = lease;
    this.sink = parts.sink();
    this.retries = new WriteRetries(parts.context().clock());
  }

  /** Ends with a committed bookmark from which commands are to be read. */
  void run(Sync sync) throws InterruptedException {
    PublicationTopics source = parts.source();
    sink.session().commit(bookmark(source.topics().end(source.commands())));
    try (SnapshotFeed feed = new SnapshotFeed(source, sync.order())) {
      merge(feed, feed.open(() -> parts.run().initializing("Waiting for a snapshot.")));
    } catch (ReplicationException e) {
      // The remedy may be at the source, so the next attempt has a snapshot of its own.
      if (e.fault().severity() != Fault.Severity.TRANSIENT) {
        sink.session().rollback();
        endSync();
        sink.session().commit();
      }
      throw e;
    }
  }

  private void endSync() {
    sink.session().lifecycle().update(it -> it.doing(null));
  }

  private void merge(SnapshotFeed feed, SnapshotFeed.Opening opening) throws InterruptedException {
    Announcement source =
        Optional.ofNullable(opening.announcement())
            .orElseThrow(() -> FormatFaults.damaged("a node's snapshot lacks its round"));
    List<TableDefinition> articles =
        opening.articles().stream()
            .map(it -> it.withParts(List.of(VersionedRow.unwrap(NodeTables.layout(it)))))
            .toList();
    new NodeTables(sink).requireSameEngine(articles);
    Merger merger = role.prepare(articles, source);
    try (PassCounter passCounter =
        parts
            .context()
            .reporter()
            .countPass(
                Pass.Kind.Snapshot,
                articles.stream().collect(toMap(TableDefinition::name, TableDefinition::name)),
                opening.estimates())) {
      load(feed, opening, merger, passCounter);
    }
    Node node = merger.node();
    persist(
        merger,
        () -> {
          node.begin();
          node.checkReferences(true);
          node.renumber();
          role.merged(node, source);
          parts.progress().mergedAt(opening.position()).store(sink);
          endSync();
          // A batch that was already on its way is in the snapshot, whatever its position.
          sink.session().commit(bookmark(feed.order().commandsOffset()));
        });
  }

  private void load(
      SnapshotFeed feed, SnapshotFeed.Opening opening, Merger merger, PassCounter passCounter) {
    CommandName name = new CommandName(opening.position(), null);
    Map<TableName, Long> counts = new HashMap<>();
    Set<TableName> unfinished =
        opening.articles().stream().map(TableDefinition::name).collect(toCollection(HashSet::new));
    Reporter reporter = parts.context().reporter();
    feed.read(
        opening.offset(),
        lease,
        3,
        (message, next) -> {
          if (message instanceof SnapshotMessage.Started started) {
            counts.put(started.table().name(), 0L);
          } else if (message instanceof SnapshotMessage.Rows rows) {
            List<Merger.Arrival> arrivals =
                rows.rows().stream()
                    .map(it -> new Merger.Arrival(VersionedRow.of(it), name))
                    .toList();
            persist(
                merger,
                () -> {
                  merger.load(rows.table(), arrivals);
                  sink.session().commit();
                });
            passCounter.count(
                rows.table().name(),
                counts.merge(rows.table().name(), (long) arrivals.size(), Long::sum),
                false);
            reporter.loaded(arrivals.size(), 0);
          } else if (message instanceof SnapshotMessage.Finished finished) {
            finished.require(counts.getOrDefault(finished.table().name(), -1L));
            passCounter.count(finished.table().name(), finished.rows(), true);
            unfinished.remove(finished.table().name());
          }
          return true;
        },
        bytes -> {
          reporter.loaded(0, bytes);
          reporter.doing(
              0,
              String.format(
                  Locale.ROOT, "Merging the snapshot: %,d rows.", passCounter.show().rows()));
        });
    if (!unfinished.isEmpty()) {
      throw Reason.TableNotFound.fault(
              unfinished.iterator().next()
                  + " was renamed or dropped at the source during a snapshot.",
              "Another snapshot will be taken.")
          .exception();
    }
  }

  /** Runs work that commits, again if need be. */
  private void persist(Merger merger, Runnable work) {
    while (true) {
      try {
        work.run();
        retries.succeeded();
        return;
      } catch (ReplicationException e) {
        retries.bear(e);
        sink.session().rollback();
        retries.pause();
      } finally {
        merger.ended();
      }
    }
  }

  private Bookmark bookmark(long offset) {
    return Bookmark.unplaced(parts.source().publication().meta().uid(), offset);
  }
}
