package dev.broadsheet.apply.sync;

import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds out whether a snapshot's rows were refused for want of a later definition than its own.
 * PostgreSQL prints them with the labels and fields of the moment, and a repair brings them
 * forward.
 */
record OutdatedSnapshot(PublicationTopics source, ApplySession session) {
  /** Capture looks at the catalog a second after any row, and otherwise every ten. */
  private static final Duration AFTER_ROWS = Duration.ofSeconds(2);

  private static final Duration WITHOUT_ROWS = Duration.ofSeconds(15);

  /** After a rollback. Returns whether a table has been altered, and is to get another snapshot. */
  boolean leave(Fault refusal) {
    LifecycleStore lifecycle = session.lifecycle();
    Sync sync = lifecycle.tables().sync();
    if (sync == null || (sync.kind() != Sync.Kind.COPY && !refusal.is(Reason.CannotMend))) {
      return false;
    }
    boolean copies = sync.kind() == Sync.Kind.COPY;
    List<TableName> altered;
    try (SnapshotFeed feed = new SnapshotFeed(source, sync.order())) {
      List<TableDefinition> articles =
          feed.open(() -> {}).articles().stream()
              .filter(
                  it ->
                      !it.stamp().isEmpty()
                          && (!copies || lifecycle.tables().need(it.name()).isEmpty()))
              .toList();
      altered = awaitAltered(articles, feed.order().commandsOffset());
    }
    if (altered.isEmpty()) {
      return false;
    }
    if (copies) {
      lifecycle.require(altered, TableStates.Need.COPY);
    } else {
      lifecycle.update(it -> it.doing(null));
    }
    session.commit();
    return true;
  }

  private List<TableName> awaitAltered(List<TableDefinition> articles, long offset) {
    boolean typed = articles.stream().anyMatch(it -> !ofTypes(it).isEmpty());
    Clock clock = session.clock();
    Instant deadline = clock.instant().plus(typed ? WITHOUT_ROWS : AFTER_ROWS);
    while (true) {
      boolean last = !clock.instant().isBefore(deadline);
      Map<TableName, TableDefinition> latest = new ReadAhead(source, clock).latest(offset);
      List<TableName> altered =
          articles.stream()
              .filter(it -> differ(it, latest.getOrDefault(it.name(), it)))
              .map(TableDefinition::name)
              .toList();
      if (last || !altered.isEmpty()) {
        return altered;
      }
      Pause.of(Duration.ofSeconds(1));
    }
  }

  /** A table's stamp does not cover its types. */
  private static boolean differ(TableDefinition one, TableDefinition other) {
    return !one.stamp().equals(other.stamp()) || !ofTypes(one).equals(ofTypes(other));
  }

  private static List<Element> ofTypes(TableDefinition table) {
    return Stream.of(Element.Kind.LABEL, Element.Kind.FIELD, Element.Kind.RULE)
        .flatMap(it -> table.all(it).stream())
        .toList();
  }
}
