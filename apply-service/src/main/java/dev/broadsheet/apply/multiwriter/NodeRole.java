package dev.broadsheet.apply.multiwriter;

import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.sync.SessionContext;
import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.multiwriter.Node;
import dev.broadsheet.multiwriter.NodeDatabase;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.runtime.work.Run;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What differs between a peer and a site, as each follows its source. */
interface NodeRole {
  /** How long to wait for a publication to make a node of its database. */
  Duration START_TIME = Duration.ofSeconds(20);

  /** Looks for a node until it is there, or that time is up. */
  static <T> Optional<T> await(Clock clock, Supplier<Optional<T>> search, Runnable meanwhile) {
    for (Instant end = clock.instant().plus(START_TIME);
        clock.instant().isBefore(end);
        Pause.of(Duration.ofMillis(250))) {
      Optional<T> found = search.get();
      if (found.isPresent()) {
        return found;
      }
      meanwhile.run();
    }
    return Optional.empty();
  }

  /** What a subscription has to work with. */
  record Parts(SessionContext context, TableSink sink, Run run) {
    PublicationTopics source() {
      return context.source();
    }

    SubscriptionEntry subscription() {
      return context.subscription();
    }

    Subscriber subscriber() {
      return sink.subscriber();
    }

    NodeDatabase database() {
      return NodeDatabase.of(subscriber());
    }

    PublicationSpec publication() {
      return source().publication().spec();
    }

    NodeProgress progress() {
      return NodeProgress.of(sink).orElseThrow();
    }
  }

  /**
   * Gets the node ready for a snapshot, and commits.
   *
   * @param articles the source's, without the version's column
   */
  Merger prepare(List<TableDefinition> articles, Announcement source) throws InterruptedException;

  /** Ends a snapshot, in the transaction that records it as merged. */
  void merged(Node node, Announcement source);

  /** Takes up the node again. Throws {@link SnapshotNeeded} if it cannot go on from where it is. */
  Merger resume();

  /** Throws that too if one of the source's tables has a layout that needs it. */
  void notice(Table layout);

  /**
   * Sends on the node's own writes, where that is the subscription's job. No transaction may be
   * open.
   *
   * @return whether there may be more
   */
  boolean send();

  /** The same for all that has been written so far, whatever else is due. */
  default void sendAll() {}
}
