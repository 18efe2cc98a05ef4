package dev.broadsheet.capture;

import dev.broadsheet.capture.diff.DiffPublisher;
import dev.broadsheet.capture.log.LogJob;
import dev.broadsheet.capture.log.LogWatch;
import dev.broadsheet.capture.snapshot.SnapshotAgent;
import dev.broadsheet.engine.filter.ExclusionGuard;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.Source;
import dev.broadsheet.engine.publisher.TableSource;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.cluster.Cluster;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.secret.Secrets;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Job;
import dev.broadsheet.runtime.work.Planner;
import dev.broadsheet.runtime.work.Run;
import dev.broadsheet.runtime.work.Task;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Each publication has a log reader and a watch on its log, and a snapshot agent while a snapshot
 * is on order.
 */
@Singleton
final class CapturePlanner implements Planner {
  private final Clock clock;
  private final Topics topics;
  private final Catalog catalog;
  private final Secrets secrets;
  private final ByteBudget budget;

  CapturePlanner(
      Topics topics,
      Catalog catalog,
      Settings settings,
      Provider<Cluster> cluster,
      ByteBudget budget,
      Clock clock) {
    this.clock = clock;
    this.topics = topics;
    this.catalog = catalog;
    this.secrets = new Secrets(Role.PUBLISHER, settings, cluster);
    this.budget = budget;
  }

  @Override
  public String service() {
    return "capture";
  }

  @Override
  public boolean isReady() {
    return secrets.isLoaded();
  }

  @Override
  public List<String> notices(Task task) {
    return task.agent() == Agent.CAPTURE ? secrets.notices(task.meta()) : List.of();
  }

  @Override
  public List<Task> tasks(CatalogView view) {
    secrets.follow(view);
    List<Task> tasks = new ArrayList<>();
    for (PublicationEntry publication : view.publications().values()) {
      Meta meta = publication.meta();
      Secret secret = secrets.of(meta, publication.spec().publisher());
      ExclusionGuard exclusions = new ExclusionGuard();
      Function<Run, Filters> filters =
          run -> new Filters(run.connect(secret.database(run).filters()), exclusions, run::warn);
      Function<Run, Publisher> publisher =
          run -> {
            Source source = secret.database(run).source(publication.plan());
            return source instanceof TableSource tables
                ? new DiffPublisher(
                    tables, topics, filters.apply(run), publication, budget, run, clock)
                : (Publisher) source;
          };
      PublicationSpec spec = publication.spec();
      List<String> leaving =
          meta.deleting() && !meta.abandoned()
              ? view.sitesLeaving(publication).stream()
                  .map(it -> it.meta().name())
                  .sorted()
                  .toList()
              : List.of();
      Job job =
          meta.deleting()
              ? new PublicationRemoval(topics, publication, secret, leaving)
              : spec.paused()
                  ? Run::paused
                  : new LogJob(
                      topics, catalog, budget, publication, secret, publisher, filters, clock);
      tasks.add(
          new Task(
              Agent.CAPTURE,
              meta,
              publication,
              List.of(
                  secret,
                  leaving,
                  publication.requests(),
                  publication.wholeRows(),
                  Optional.ofNullable(publication.calledAt())),
              job));
      tasks.add(
          new Task(
              Agent.LOG_WATCH,
              meta,
              publication,
              List.of(secret),
              spec.paused() || spec.runsAtTimes()
                  ? new LogWatch(publisher)::glance
                  : new LogWatch(publisher)));
      BiConsumer<Meta, SnapshotOrder> copy =
          (asker, order) ->
              tasks.add(
                  new Task(
                      Agent.SNAPSHOT,
                      asker,
                      publication,
                      List.of(secret, order, meta, publication.requests().skippedRows()),
                      run -> copy(publication, order, publisher, filters.apply(run), run)));
      if (!meta.deleting() && !spec.paused()) {
        Optional.ofNullable(publication.snapshot()).ifPresent(order -> copy.accept(meta, order));
        publication
            .copies()
            .forEach((uid, order) -> copy.accept(publication.copyingAs(uid), order));
      }
    }
    return tasks;
  }

  private void copy(
      PublicationEntry publication,
      SnapshotOrder order,
      Function<Run, Publisher> connect,
      Filters filters,
      Run run)
      throws InterruptedException {
    try {
      new SnapshotAgent(topics, budget, publication, order, filters, run, clock).copy(connect);
    } catch (UnknownTopicOrPartitionException e) {
      // If the snapshot was withdrawn, this job is about to be stopped, and there is no fault.
      Thread.sleep(1000);
      throw e;
    }
  }
}
