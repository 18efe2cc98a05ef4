package dev.broadsheet.capture.log;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.capture.snapshot.SnapshotTopic;
import dev.broadsheet.model.engine.Publisher;
import dev.broadsheet.model.engine.StreamOutdated;
import dev.broadsheet.model.filter.Filters;
import dev.broadsheet.model.frame.FrameHeader;
import dev.broadsheet.model.object.ObjectPlan;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.catalog.PublicationEntry;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import dev.broadsheet.runtime.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Job;
import dev.broadsheet.runtime.work.Run;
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
    Function<Run, Filters> filters)
    implements Job {
  @Override
  public void run(Run run) throws InterruptedException {
    // A baseline's stream connects only to read, and keeps its own times.
    boolean atTimes = publication.spec().runsAtTimes() && !publication.keepsBaseline();
    while (true) {
      if (atTimes && audience().orders().isEmpty()) {
        Instant due =
            LogTopic.last(topics, publication)
                .map(last -> publication.dueAfter(last.asOf()))
                .orElse(Instant.EPOCH);
        if (due.isAfter(Instant.now())) {
          run.waitUntil(due);
          return;
        }
      }
      try {
        ObjectPlan objects = publication.spec().objects();
        LogReader reader =
            open(
                objects.isEmpty()
                    ? ObjectWatch.none()
                    : new ObjectWatch(
                        objects,
                        run.connect(secret.engine().objects(secret.endpoint(), objects, run))),
                run);
        if (atTimes) {
          reader.catchUp();
        } else {
          reader.read();
        }
        run.closeAll();
      } catch (StreamOutdated e) {
        run.log(Logger.Level.INFO, "reading again, since " + e.getMessage());
        run.closeAll();
        Thread.sleep(500);
      }
    }
  }

  private LogReader open(ObjectWatch objects, Run run) {
    Publisher publisher = run.connect(connect.apply(run));
    // Fence first: only then is the last frame really the last.
    FencedWriter writer = run.own(topics.fencedWriter(topics.log(publication)));
    Optional<FrameHeader> last = LogTopic.last(topics, publication);
    Supplier<LogReader.Audience> audience = this::audience;
    // A snapshot may be ahead of the log. Had its changes been lost, others would take their
    // positions.
    for (SnapshotOrder order : audience.get().orders()) {
      try {
        SnapshotTopic.standing(topics, topics.snapshot(publication, order))
            .ifPresent(standing -> publisher.prove(standing.latest()));
      } catch (UnknownTopicOrPartitionException e) {
        // It has just been withdrawn, so nobody will load it.
      }
    }
    return new LogReader(
        run.own(publisher.stream(last.map(FrameHeader::checkpoint).orElse(null))),
        publication.plan().remaining(),
        filters.apply(run),
        last.map(FrameHeader::asOf).orElse(null),
        writer,
        run.own(budget.lease()),
        run,
        audience,
        objects);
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
