package dev.broadsheet.capture.log;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.capture.screen.RowScreens;
import dev.broadsheet.capture.topic.LogTopic;
import dev.broadsheet.capture.topic.SnapshotTopic;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.frame.FrameHeader;
import dev.broadsheet.protocol.progress.StoredFault;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Job;
import dev.broadsheet.runtime.work.Run;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jboss.logging.Logger;

/** Opens a publication's log where Kafka has it, and reads it: all the time, or when it is due. */
public record LogJob(
    Topics topics,
    Catalog catalog,
    ByteBudget budget,
    PublicationEntry publication,
    Secret secret,
    Function<Run, Publisher> connect,
    Function<Run, Filters> filters,
    Clock clock)
    implements Job {
  @Override
  public void run(Run run) throws InterruptedException {
    // A baseline's stream connects only to read, and keeps its own times.
    boolean atTimes = publication.spec().runsAtTimes() && !publication.keepsBaseline();
    // A run that was cut short has moved the log's time, and would not look due.
    boolean unfinished = run.lastFault().isPresent() && unansweredSync(run).isPresent();
    boolean verified = false;
    while (true) {
      if (atTimes && !unfinished && audience().orders().isEmpty()) {
        Instant due =
            LogTopic.end(topics, publication)
                .filter(it -> it.halt().isEmpty())
                .map(it -> publication.dueAfter(it.header().asOf()))
                .orElse(Instant.EPOCH);
        if (due.isAfter(clock.instant())) {
          run.waitUntil(due);
          return;
        }
      }
      try {
        read(atTimes, verified, run);
        unfinished = false;
        run.closeAll();
      } catch (StreamOutdated e) {
        run.log(Logger.Level.INFO, "reading again, since " + e.getMessage());
        run.closeAll();
        unfinished = true;
        verified |= e.hasVerified();
        Thread.sleep(500);
      }
    }
  }

  private Optional<String> unansweredSync(Run run) {
    return Optional.ofNullable(publication.requests().sync()).filter(it -> !run.hasSynced(it));
  }

  /**
   * A lasting fault inside a transaction is stored in the log topic. If it is final, it then stands
   * until the publication or the service's memory changes. Any later attempt first makes sure that
   * it will get past.
   */
  private void read(boolean atTimes, boolean verified, Run run) throws InterruptedException {
    // Fence first: only then is the last frame really the last.
    FencedWriter writer = run.own(topics.fencedWriter(topics.log(publication)));
    Optional<LogTopic.End> end = LogTopic.end(topics, publication);
    Optional<FrameHeader> last = end.map(LogTopic.End::header);
    Optional<StoredFault> halt = end.flatMap(LogTopic.End::halt);
    halt.ifPresent(it -> it.enforce(attempt()));
    Filters selections = filters.apply(run);
    end.ifPresent(it -> selections.exclusions().recall(it.excluded()));
    LogReader reader = null;
    try {
      if (halt.isPresent()) {
        rehearse(last.orElseThrow().checkpoint(), selections, run);
      }
      LogReader opened = open(writer, last, selections, run);
      reader = opened;
      unansweredSync(run).ifPresent(it -> opened.sync(it, verified));
      if (atTimes) {
        reader.catchUp();
      } else {
        reader.read();
      }
    } catch (ReplicationException e) {
      if (e.fault().severity() != Fault.Severity.TRANSIENT) {
        if (reader != null) {
          reader.salvage();
        }
        LogTopic.end(topics, publication)
            .filter(it -> !it.header().endsWhole() || e.fault().severity() == Fault.Severity.FINAL)
            .ifPresent(it -> LogTopic.halt(writer, it, new StoredFault(attempt(), e.fault())));
      }
      throw e;
    }
  }

  private UUID attempt() {
    return StoredFault.attempt(
        publication.meta().generation(), publication.requests(), RowLimit.bytes());
  }

  private void rehearse(Checkpoint from, Filters selections, Run run) throws InterruptedException {
    Publisher publisher = run.connect(connect.apply(run));
    try (ChangeStream stream = publisher.stream(from)) {
      stream.readBy(audience().readers());
      DryRun.run(
          stream,
          publication.plan().withChildren(publisher.names()).remaining(),
          selections,
          RowScreens.remaining(publication, unused -> {}));
    }
    run.disconnect(publisher);
  }

  private LogReader open(
      FencedWriter writer, Optional<FrameHeader> last, Filters selections, Run run) {
    ObjectPlan plan = publication.spec().objects();

    Publisher publisher = run.connect(connect.apply(run));
    Supplier<LogReader.Audience> audience = this::audience;
    // A snapshot may be ahead of the log. Had its changes been lost, others would take their
    // positions.
    for (SnapshotOrder order : audience.get().orders()) {
      try {
        SnapshotTopic.copyState(topics, topics.snapshot(publication, order))
            .ifPresent(state -> publisher.prove(state.latest()));
      } catch (UnknownTopicOrPartitionException e) {
        // It has just been withdrawn, so nobody will load it.
      }
    }
    ChangeStream stream = run.own(publisher.stream(last.map(FrameHeader::checkpoint).orElse(null)));
    ArticleNames names = publisher.names();
    ExclusionWatch exclusions = new ExclusionWatch(publication, names, selections);
    exclusions.look();
    ObjectWatch objects =
        plan.isEmpty()
            ? ObjectWatch.none(clock)
            : new ObjectWatch(
                plan,
                names,
                run.connect(secret.database(run).objects(plan.following(names))),
                clock);
    return new LogReader(
        stream,
        publication.plan().withChildren(names).remaining(),
        selections,
        exclusions,
        RowScreens.remaining(publication, run::warn),
        last.map(FrameHeader::asOf).orElse(null),
        writer,
        run.own(budget.lease()),
        run,
        audience,
        objects,
        plan,
        clock);
  }

  private LogReader.Audience audience() {
    UUID uid = publication.meta().uid();
    CatalogView view = catalog.view();
    return new LogReader.Audience(
        view.subscriptionsOf(uid).stream().map(SubscriptionEntry::meta).collect(toSet()),
        Stream.ofNullable(view.publications().get(uid))
            .flatMap(it -> it.orders().stream())
            .collect(toSet()),
        view.subscriptionsOf(uid).stream()
            .filter(it -> !it.expiry().passed())
            .map(it -> it.meta().uid())
            .collect(toSet()));
  }
}
