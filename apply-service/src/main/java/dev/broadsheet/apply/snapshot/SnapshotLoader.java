package dev.broadsheet.apply.snapshot;

import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.runtime.progress.Pass;
import dev.broadsheet.runtime.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Run;
import dev.broadsheet.runtime.work.Tally;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Prepares a subscriber's tables, loads a snapshot into them, and builds their indexes. Each step
 * commits with a record of itself, so a restart goes on from the last.
 */
public final class SnapshotLoader {
  private static final long COMMIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final SnapshotFeed.Source source;
  private final Destination destination;
  private final ByteBudget.Lease lease;
  private final Run run;

  public SnapshotLoader(
      SnapshotFeed.Source source, Destination destination, ByteBudget.Lease lease, Run run) {
    this.source = source;
    this.destination = destination;
    this.lease = lease;
    this.run = run;
  }

  /** Ends with a committed bookmark from which commands are to be read. */
  public void load(Initialization from) throws InterruptedException {
    Runnable waiting = () -> run.initializing("Waiting for a snapshot.");
    try (SnapshotFeed feed = source.open(from.own(), waiting)) {
      SnapshotFeed.Opening opening = feed.opening(waiting);
      // Without a partition, only its own statements could say what a table's columns are.
      List<TableDefinition> articles =
          opening.articles().stream()
              .filter(it -> !it.parts().isEmpty() || !destination.mapping().of(it).hasOnlyOutline())
              .toList();
      SubscriberTables tables = new SubscriberTables(destination, articles, run);
      Initialization state =
          tables.arePrepared(from, opening) ? from : tables.prepare(from, feed.order(), opening);
      try (Tally tally =
          new Tally(
              run,
              Pass.Kind.Snapshot,
              articles.stream().flatMap(it -> it.parts().stream()).map(Table::storage))) {
        state = loadRows(feed, state, articles, tally);
        run.initializing("Building indexes.");
        state = tables.index(state);
      }
      String loaded = state.at(state.offset(), state.copies(), true).toText();
      Bookmark bookmark = destination.durable();
      destination.commit(
          state.coversAll()
              ? new Bookmark(
                  bookmark.publication(),
                  0,
                  0,
                  opening.position(),
                  feed.order().commandsOffset(),
                  bookmark.asOf(),
                  loaded)
              : bookmark.withInitialization(loaded));
    }
  }

  private Initialization loadRows(
      SnapshotFeed feed, Initialization from, List<TableDefinition> articles, Tally tally) {
    int tables = articles.stream().mapToInt(it -> it.parts().size()).sum();
    TableLoads loads = new TableLoads(destination, articles, from.copies());

    Initialization state = from;
    feed.seek(state.offset());
    long offset = state.offset();
    long lastCommit = System.nanoTime() - COMMIT_NANOS;
    while (true) {
      for (ConsumerRecord<byte[], byte[]> record : feed.poll()) {
        // The assembled message, and the rows made of it.
        SnapshotMessage message = feed.decode(record, lease, 2);
        run.meters().count(message == null ? 0 : message.rowCount(), record.value().length);
        if (SnapshotFeed.isEnd(message)) {
          // The offset stays before this message, so that a restart meets it again.
          state = commit(state.at(offset, loads.copies(), false));
          show(loads, tables, tally);
          return state;
        } else if (message != null) {
          loads.take(message);
          lease.close();
          offset = record.offset() + 1;
        }
      }
      if (offset > state.offset() && System.nanoTime() - lastCommit > COMMIT_NANOS) {
        lastCommit = System.nanoTime();
        state = commit(state.at(offset, loads.copies(), false));
        run.initializing(loads.describe(tables));
        show(loads, tables, tally);
      }
    }
  }

  private Initialization commit(Initialization state) {
    destination.commit(destination.durable().withInitialization(state.toText()));
    return state;
  }

  private void show(TableLoads loads, int tables, Tally tally) {
    run.meters().show(loads.levels(tables));
    loads.copies().forEach(it -> tally.count(it.table(), it.rows(), it.finished()));
    tally.show();
  }
}
