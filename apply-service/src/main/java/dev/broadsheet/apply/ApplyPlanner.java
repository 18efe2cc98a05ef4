package dev.broadsheet.apply;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.apply.activity.Activity;
import dev.broadsheet.apply.multiwriter.NodeAgent;
import dev.broadsheet.apply.multiwriter.SiteRemoval;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.sink.Articles;
import dev.broadsheet.apply.sink.message.TopicOutlet;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.sync.SessionContext;
import dev.broadsheet.engine.subscriber.Outlet;
import dev.broadsheet.model.change.ComputedView;
import dev.broadsheet.protocol.catalog.Expiry;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.resources.Messages;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.SubscriptionSpec;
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
import dev.broadsheet.runtime.work.Removal;
import dev.broadsheet.runtime.work.Run;
import dev.broadsheet.runtime.work.Task;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Each subscription that has a publication has one agent: in the shared service, or at its site.
 */
@Singleton
final class ApplyPlanner implements Planner {
  private final Topics topics;
  private final Catalog catalog;
  private final Secrets secrets;
  private final ByteBudget budget;
  private final Clock clock;
  private final Optional<String> site;
  private final Map<UUID, Activity> activities = new ConcurrentHashMap<>();

  ApplyPlanner(
      Topics topics,
      Catalog catalog,
      Settings settings,
      Provider<Cluster> cluster,
      ByteBudget budget,
      Clock clock) {
    this.clock = clock;
    this.topics = topics;
    this.catalog = catalog;
    this.secrets = new Secrets(Role.SUBSCRIBER, settings, cluster);
    this.budget = budget;
    this.site = settings.site();
  }

  @Override
  public String service() {
    return "apply";
  }

  @Override
  public boolean isReady() {
    return secrets.isLoaded();
  }

  @Override
  public List<String> notices(Task task) {
    return secrets.notices(task.meta());
  }

  @Override
  public List<Task> tasks(CatalogView view) {
    secrets.follow(view);
    activities.keySet().retainAll(view.subscriptions().keySet());
    return view.subscriptions().values().stream()
        .filter(it -> Optional.ofNullable(it.spec().site()).equals(site))
        .flatMap(it -> task(it, view.publicationOf(it)).stream())
        .toList();
  }

  private Optional<Task> task(
      SubscriptionEntry subscription, Optional<PublicationEntry> publication) {
    Meta meta = subscription.meta();
    Optional<Secret> secret =
        Optional.ofNullable(subscription.spec().subscriber()).map(it -> secrets.of(meta, it));
    Optional<PublicationEntry> versioned = publication.filter(it -> it.spec().type().hasVersions());
    Optional<Secret> hub =
        versioned
            .filter(it -> it.spec().type() == PublicationSpec.Type.Merge)
            .map(it -> secrets.of(it.meta(), it.spec().publisher()));
    Optional<Function<Run, NodeAgent>> node =
        versioned.map(it -> run -> new NodeAgent(context(subscription, it, run), secret, hub, run));
    Optional<Job> job;
    if (meta.deleting()) {
      job = Optional.of(run -> remove(subscription, secret, hub, node, run));
    } else if (subscription.expiry().passed()) {
      job =
          Optional.of(
              run -> {
                throw Expiry.fault(publication.orElse(null)).exception();
              });
    } else if (subscription.spec().paused()) {
      job = Optional.of(Run::paused);
    } else if (node.isPresent()) {
      job = Optional.of(run -> node.get().apply(run).run());
    } else {
      job =
          publication.map(
              it ->
                  run ->
                      deliver(
                          new SubscriptionAgent(context(subscription, it, run), run),
                          subscription,
                          secret,
                          run));
    }
    return job.map(
        it ->
            new Task(
                Agent.APPLY,
                meta,
                subscription,
                List.of(
                    subscription.withExpiry(Expiry.NONE),
                    subscription.expiry().passed(),
                    secret,
                    publication.map(entry -> Articles.of(entry.spec(), subscription.spec())),
                    versioned.map(PublicationEntry::spec),
                    hub),
                it));
  }

  /** A position row that is left behind holds nothing back, unless it is a node's. */
  private void remove(
      SubscriptionEntry subscription,
      Optional<Secret> secret,
      Optional<Secret> hub,
      Optional<Function<Run, NodeAgent>> node,
      Run run) {
    UUID uid = subscription.meta().uid();
    Runnable removal =
        () -> {
          secret
              .filter(unused -> subscription.writes())
              .map(it -> new SiteRemoval(subscription, it, run))
              .ifPresent(
                  site -> {
                    site.sendWrites(node.map(agent -> () -> agent.apply(run)));
                    site.dropNode();
                    hub.ifPresent(site::leaveHub);
                  });
          secret
              .map(it -> run.connect(it.database(run).recipient(uid, subscription.spec())))
              .orElseGet(() -> outlet(subscription, secret, run))
              .remove();
        };
    if (secret.isPresent()) {
      Removal.run(
          run,
          secret.get(),
          removal,
          engine ->
              (subscription.writes() ? engine.nodeRemoval(uid) + " " : "")
                  + engine.subscriptionRemoval(uid),
          fault -> !subscription.writes() || subscription.meta().abandoned());
    } else {
      removal.run();
      run.removed();
    }
  }

  private SessionContext context(
      SubscriptionEntry subscription, PublicationEntry publication, Run run) {
    return new SessionContext(
        new PublicationTopics(
            topics,
            catalog,
            publication,
            subscription.spec().targets()::takes,
            view(subscription, publication)),
        subscription,
        budget,
        run.own(
            new Reporter(
                run,
                subscription,
                activities.computeIfAbsent(subscription.meta().uid(), unused -> new Activity()),
                clock)),
        run::commit,
        clock);
  }

  /** Procedures and messages have only the columns that the publisher's log has. */
  private ComputedView view(SubscriptionEntry subscription, PublicationEntry publication) {
    SubscriptionSpec spec = subscription.spec();
    if (spec.messages() != null || spec.subscriber() == null) {
      return ComputedView.NONE;
    }
    Secret secret = secrets.of(subscription.meta(), spec.subscriber());
    Articles articles = Articles.of(publication.spec(), spec);
    return new ComputedView(
        layout ->
            !secret.engine().type().equals(layout.engine())
                && !articles.styleOf(layout).hasCalls());
  }

  private void deliver(
      SubscriptionAgent agent, SubscriptionEntry subscription, Optional<Secret> secret, Run run)
      throws InterruptedException {
    if (subscription.spec().messages() == null) {
      agent.writeTables(
          () -> secret.orElseThrow().database(run).subscriber(subscription.meta().uid()));
    } else {
      agent.sendMessages(outlet(subscription, secret, run));
    }
  }

  /** Only one that sends to a topic has no Secret. */
  private Outlet outlet(SubscriptionEntry subscription, Optional<Secret> secret, Run run) {
    Meta meta = subscription.meta();
    Messages messages = requireNonNull(subscription.spec().messages());
    return secret
        .map(it -> run.connect(it.database(run).outlet(meta.uid(), messages)))
        .orElseGet(() -> run.own(new TopicOutlet(topics, meta, messages)));
  }
}
