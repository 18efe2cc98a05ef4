package dev.broadsheet.distribution.api;

import dev.broadsheet.distribution.control.Controller;
import dev.broadsheet.distribution.source.ResourceSource;
import dev.broadsheet.distribution.status.DiskWatch;
import dev.broadsheet.distribution.status.History;
import dev.broadsheet.distribution.status.Overview;
import dev.broadsheet.distribution.status.ProgressBoard;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.Publication;
import dev.broadsheet.resources.Subscription;
import dev.broadsheet.resources.TableStatus;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.kafka.Topics;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Clock;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The resources and their agents. It only reads. */
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class ResourceApi {
  private static final int MOST_COMMANDS = 1000;

  private final Clock clock;
  private final Catalog catalog;
  private final ResourceSource source;
  private final Overview overview;
  private final ProgressBoard board;
  private final Topics topics;
  private final Access access;
  private final DiskWatch disk;

  ResourceApi(
      Catalog catalog,
      ResourceSource source,
      Overview overview,
      ProgressBoard board,
      Topics topics,
      Access access,
      DiskWatch disk,
      Clock clock) {
    this.clock = clock;
    this.disk = disk;
    this.catalog = catalog;
    this.source = source;
    this.overview = overview;
    this.board = board;
    this.topics = topics;
    this.access = access;
  }

  @GET
  @Path("publications")
  @Operation(summary = "Publications with their status")
  public List<Publication> publications() {
    return overview.statuses(access.showsValues()).publications();
  }

  @GET
  @Path("subscriptions")
  @Operation(summary = "Subscriptions with their status")
  public List<Subscription> subscriptions() {
    return overview.statuses(access.showsValues()).subscriptions();
  }

  @GET
  @Path("publications/{namespace}/{name}/history")
  @Operation(summary = "A publication's runs and errors, the newest first")
  public List<History.Entry> publicationHistory(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return history(
        catalog.view().publications().values().stream().map(PublicationEntry::meta),
        namespace,
        name);
  }

  @GET
  @Path("subscriptions/{namespace}/{name}/history")
  @Operation(summary = "A subscription's runs and errors, the newest first")
  public List<History.Entry> subscriptionHistory(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return history(
        catalog.view().subscriptions().values().stream().map(SubscriptionEntry::meta),
        namespace,
        name);
  }

  @GET
  @Path("subscriptions/{namespace}/{name}/tables")
  @Operation(
      summary = "A subscription's tables with their states, those that are not streaming first")
  public List<TableStatus> tables(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return overview.statuses(false).tables(subscription(catalog.view(), namespace, name));
  }

  @GET
  @Path("subscriptions/{namespace}/{name}/commands")
  @Operation(summary = "The first 1 to 1,000 commands that a subscription has yet to apply, as SQL")
  public List<PendingCommands.Command> commands(
      @PathParam("namespace") String namespace,
      @PathParam("name") String name,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    if (limit < 1 || limit > MOST_COMMANDS) {
      throw new BadRequestException(
          Response.status(400)
              .entity(List.of("limit must be from 1 to " + MOST_COMMANDS + "."))
              .build());
    }
    CatalogView view = catalog.view();
    SubscriptionEntry subscription = subscription(view, namespace, name);
    PublicationEntry publication = view.publicationOf(subscription).orElse(null);
    if (publication == null) {
      return List.of();
    }
    Optional<Progress> applied =
        board.latest(Agent.APPLY, subscription.meta().uid()).map(Report::progress);
    try (TopicReader reader = topics.reader(topics.commands(publication))) {
      return new PendingCommands(
              subscription.spec(),
              applied.map(Progress::position).orElse(Position.START),
              limit,
              access.showsValues())
          .read(reader, applied.map(Progress::offset).orElse(subscription.commandsOffset()));
    }
  }

  @GET
  @Path("problems")
  @Operation(summary = "Faults that belong to no one resource")
  public List<String> problems() {
    Set<String> problems = new LinkedHashSet<>();
    disk.warning(access.showsValues()).ifPresent(problems::add);
    problems.addAll(source.declarations().problems());
    if (disk.outage().isPresent()) {
      return List.copyOf(problems);
    }
    if (!catalog.isLoaded()) {
      problems.add(
          "The catalog has not been read from Kafka yet. If this lasts, check the broker's address.");
    }
    Optional<Report> controller = board.latest(Agent.CONTROLLER, Controller.IDENTITY.uid());
    controller
        .filter(it -> it.isFresh(clock.instant()))
        .map(Report::notices)
        .ifPresent(problems::addAll);
    controller
        .map(Report::fault)
        .ifPresent(
            fault ->
                problems.add(
                    "Changes to resources are not being taken up. "
                        + fault.message(access.showsValues())));
    return List.copyOf(problems);
  }

  private List<History.Entry> history(Stream<Meta> resources, String namespace, String name) {
    Meta meta =
        resources
            .filter(it -> it.namespace().equals(namespace) && it.name().equals(name))
            .min(Comparator.comparing(Meta::deleting))
            .orElseThrow(NotFoundException::new);
    return board.history().of(meta.uid(), board, clock.instant(), access.showsValues());
  }

  private static SubscriptionEntry subscription(CatalogView view, String namespace, String name) {
    return view.subscriptions().values().stream()
        .filter(it -> it.meta().answersTo(namespace, name))
        .findFirst()
        .orElseThrow(NotFoundException::new);
  }
}
