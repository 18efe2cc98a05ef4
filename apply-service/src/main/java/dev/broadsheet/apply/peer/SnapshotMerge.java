package dev.broadsheet.apply.peer;

import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.engine.Node;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.frame.Envelope;
import dev.broadsheet.model.peer.Announcement;
import dev.broadsheet.model.peer.VersionedRow;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import dev.broadsheet.runtime.progress.Pass;
import dev.broadsheet.runtime.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Merges a snapshot of the source into a node that is in use. Merging a row twice changes nothing,
 * so it commits as it goes, and after a fault starts from the beginning.
 */
final class SnapshotMerge {
  private final Member.Parts parts;
  private final Member member;
  private final Destination destination;
  private final ByteBudget.Lease lease;
  private final Patience patience = new Patience();

  SnapshotMerge(Member.Parts parts, Member member, ByteBudget.Lease lease) {
    this.parts = parts;
    this.member = member;
    this.lease = lease;
    this.destination = parts.destination();
  }

  /** Ends with a committed bookmark from which commands are to be read. */
  void run() throws InterruptedException {
    SnapshotFeed.Source source = parts.source();
    SnapshotOrder fresh = SnapshotOrder.fresh(null, source.generation());
    SnapshotOrder order =
        switch (parts.standing().need()) {
          case VERSIONS -> fresh.ofVersions();
          case SELECTION -> fresh.withWithdrawals();
          default -> fresh;
        };
    destination.agenda().want(order);
    destination.commit(bookmark(source.topics().end(source.commands())));
    Runnable waiting = () -> parts.run().initializing("Waiting for a snapshot.");
    try (SnapshotFeed feed = source.open(order, waiting)) {
      merge(feed, feed.opening(waiting));
    } catch (ReplicationException e) {
      // The remedy may be at the source, so the next attempt has a snapshot of its own.
      if (e.fault().severity() != Fault.Severity.TRANSIENT) {
        withdraw();
      }
      throw e;
    }
  }

  private void withdraw() {
    destination.rollback();
    destination.agenda().want(null);
    destination.commit();
  }

  private void merge(SnapshotFeed feed, SnapshotFeed.Opening opening) throws InterruptedException {
    Announcement source =
        opening.articles().stream()
            .flatMap(it -> Announcement.in(Tables.layout(it)).stream())
            .findFirst()
            .orElseThrow(() -> Envelope.damaged("a node's snapshot lacks its round"));
    List<TableDefinition> articles =
        opening.articles().stream()
            .filter(it -> Announcement.in(Tables.layout(it)).isEmpty())
            .map(it -> it.withParts(List.of(VersionedRow.unwrap(Tables.layout(it)))))
            .toList();
    new Tables(destination).requireSameEngine(articles);
    Merger merger = member.prepare(articles, source);
    feed.seek(opening.offset());
    try (Tally tally =
        new Tally(parts.run(), Pass.Kind.Snapshot, articles.stream().map(TableDefinition::name))) {
      load(feed, merger, new CommandName(opening.position(), null), tally);
    }
    Node node = merger.node();
    persist(
        merger,
        () -> {
          node.begin();
          node.checkReferences(true);
          node.renumber();
          member.merged(node, source);
          parts.standing().mergedAt(opening.position()).store(destination);
          destination.agenda().want(null);
          // A batch that was already on its way is in the snapshot, whatever its position.
          destination.commit(bookmark(feed.order().commandsOffset()));
        });
  }

  private void load(SnapshotFeed feed, Merger merger, CommandName name, Tally tally) {

    Map<TableName, Long> counts = new HashMap<>();
    for (long total = 0; ; ) {
      parts
          .run()
          .initializing(String.format(Locale.ROOT, "Merging the snapshot: %,d rows.", total));
      for (ConsumerRecord<byte[], byte[]> record : feed.poll()) {
        SnapshotMessage message = feed.decode(record, lease, 3);
        parts.run().meters().count(message == null ? 0 : message.rowCount(), record.value().length);
        if (SnapshotFeed.isEnd(message)) {
          return;
        }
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
                destination.commit();
              });
          tally.count(
              rows.table().name(),
              counts.merge(rows.table().name(), (long) arrivals.size(), Long::sum),
              false);
          total += arrivals.size();
          lease.close();
        } else if (message instanceof SnapshotMessage.Finished finished) {
          finished.require(counts.getOrDefault(finished.table().name(), -1L));
          if (Announcement.in(finished.table()).isEmpty()) {
            tally.count(finished.table().name(), finished.rows(), true);
          }
        }
      }
    }
  }

  /** Runs work that commits, again if need be. */
  private void persist(Merger merger, Runnable work) {
    while (true) {
      try {
        work.run();
        patience.succeeded();
        return;
      } catch (ReplicationException e) {
        patience.bear(e);
        destination.rollback();
        patience.pause();
      } finally {
        merger.ended();
      }
    }
  }

  private Bookmark bookmark(long offset) {
    return Bookmark.unplaced(parts.source().publication().meta().uid(), offset);
  }
}
