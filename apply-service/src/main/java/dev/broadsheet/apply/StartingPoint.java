package dev.broadsheet.apply;

import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.StartPositions;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.kafka.StoredFrames;
import dev.broadsheet.runtime.kafka.TopicReader;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Decides where a one-way subscription starts among the commands. */
record StartingPoint(
    PublicationTopics source, SubscriptionEntry subscription, Reporter reporter, Clock clock) {
  /**
   * The stored bookmark, unless nothing has come of it. The start is then the one that the spec now
   * asks for.
   */
  Bookmark place(LifecycleStore lifecycle, Optional<Bookmark> stored, boolean hasTables)
      throws InterruptedException {
    TableStates tables = lifecycle.tables();
    boolean untouched = Sync.FIRST_COPY.equals(tables.sync()) && !hasTables;
    Optional<Position> awaited = awaited(tables);
    if (stored.isPresent() && !untouched && (awaited.isEmpty() || awaited.equals(startAfter()))) {
      return stored.get();
    }
    UUID publication = source.publication().meta().uid();
    Optional<Position> start = startAfter();
    if (start.isPresent()) {
      lifecycle.update(
          any ->
              TableStates.NONE.startingAt(
                  List.of(new StartPositions(null, start.get(), List.of(), true))));
      return new Bookmark(
          publication,
          0,
          0,
          start.get(),
          source.topics().start(source.commands()),
          clock.instant(),
          null);
    }
    lifecycle.update(
        any ->
            TableStates.NONE.doing(
                subscription.spec().initialize() == SubscriptionSpec.Initialize.Snapshot
                    ? Sync.FIRST_COPY
                    : null));
    return Bookmark.unplaced(publication, subscription.commandsOffset());
  }

  /**
   * A position that the publisher has yet to reach would have commands skipped that no backup can
   * hold.
   */
  void checkReached(ApplySession session, Instant began) {
    Optional<Position> awaited = awaited(session.lifecycle().tables());
    if (awaited.isPresent()
        && session.durable().frame() > 0
        && session.durable().asOf().isAfter(began.plusSeconds(5))) {
      throw invalid("is " + awaited.get() + ", which the publisher has not come to");
    }
  }

  /** A method that creates nothing in the publisher leaves only its frames to know it by. */
  void refusePublisher(Subscriber subscriber) throws InterruptedException {
    if (source.publication().keepsBaseline()
        && subscriber.identity().equals(anyCheckpoint().publisher())) {
      throw Reason.SubscriberIsPublisher.fault(
              "The subscriber's Secret leads to the publication's own database, or to a copy of its files.",
              "Point it at another database.")
          .exception();
    }
  }

  private static Optional<Position> awaited(TableStates tables) {
    return tables.catchingUp().stream()
        .filter(StartPositions::given)
        .map(StartPositions::position)
        .findFirst();
  }

  private Checkpoint anyCheckpoint() throws InterruptedException {
    while (source.topics().end(source.commands()) == 0) {
      reporter.doing(0, "Waiting for the publication to start.");
      Thread.sleep(250);
    }
    try (TopicReader reader = source.topics().reader(source.commands())) {
      return StoredFrames.parse(reader.last(any -> true).orElseThrow()).header().end();
    }
  }

  /** Any frame shows the form that this publisher's positions have. */
  private Optional<Position> startAfter() throws InterruptedException {
    String written = subscription.spec().startAfter();
    if (written == null) {
      return Optional.empty();
    }
    Position sample = anyCheckpoint().position();
    return Optional.of(
        Position.like(sample, written)
            .orElseThrow(
                () ->
                    invalid(
                        "does not have the form of this publisher's positions, such as "
                            + sample.text().replaceAll("[0-9A-F]", "0"))));
  }

  private static ReplicationException invalid(String clause) {
    return Reason.InvalidSpec.fault(
            "spec.startAfter " + clause + ".",
            "Correct it; docs/reference/operations.md says how to find it.")
        .exception();
  }
}
