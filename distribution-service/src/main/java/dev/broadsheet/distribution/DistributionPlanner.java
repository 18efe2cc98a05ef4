package dev.broadsheet.distribution;

import dev.broadsheet.distribution.command.Distributor;
import dev.broadsheet.distribution.control.Controller;
import dev.broadsheet.distribution.site.SiteRelay;
import dev.broadsheet.distribution.source.ResourceSource;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.progress.ProgressChannel;
import dev.broadsheet.runtime.work.Planner;
import dev.broadsheet.runtime.work.Task;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

/**
 * Each publication has a distributor, each site a relay, and the installation has one controller.
 */
@Singleton
final class DistributionPlanner implements Planner {
  private final Clock clock;
  private final Topics topics;
  private final Controller controller;
  private final ResourceSource source;
  private final Catalog followed;
  private final ProgressChannel channel;

  DistributionPlanner(
      Topics topics,
      Controller controller,
      ResourceSource source,
      Catalog followed,
      ProgressChannel channel,
      Clock clock) {
    this.clock = clock;
    this.followed = followed;
    this.channel = channel;
    this.topics = topics;
    this.source = source;
    this.controller = controller;
  }

  @Override
  public String service() {
    return "distribution";
  }

  @Override
  public boolean isReady() {
    return source.isLoaded();
  }

  @Override
  public List<Task> tasks(CatalogView catalog) {
    List<Task> tasks = new ArrayList<>();
    tasks.add(new Task(Agent.CONTROLLER, Controller.IDENTITY, null, List.of(), controller));
    for (PublicationEntry publication : catalog.publications().values()) {
      if (!publication.meta().deleting()) {
        tasks.add(
            new Task(
                Agent.DISTRIBUTION,
                publication.meta(),
                publication,
                List.of(),
                new Distributor(topics, publication)));
      }
    }
    catalog
        .sites()
        .forEach(
            site ->
                tasks.add(
                    new Task(
                        Agent.CONTROLLER,
                        SiteRelay.identity(site),
                        null,
                        List.of(),
                        new SiteRelay(site, topics, followed, channel, clock))));
    return tasks;
  }
}
