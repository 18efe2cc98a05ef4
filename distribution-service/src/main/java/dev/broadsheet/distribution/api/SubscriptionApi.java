package dev.broadsheet.distribution.api;

import dev.broadsheet.distribution.status.Overview;
import dev.broadsheet.distribution.status.ProgressBoard;
import dev.broadsheet.distribution.status.Samples;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.Conflict;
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
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** One subscription in depth. It only reads. */
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class SubscriptionApi {
  private static final int MOST_COMMANDS = 1000;

  private final Catalog catalog;
  private final Overview overview;
  private final ProgressBoard board;
  private final Topics topics;
  private final Access access;

  SubscriptionApi(
      Catalog catalog, Overview overview, ProgressBoard board, Topics topics, Access access) {
    this.catalog = catalog;
    this.overview = overview;
    this.board = board;
    this.topics = topics;
    this.access = access;
  }

  @GET
  @Path("subscriptions/{namespace}/{name}/tables")
  @Operation(summary = "A subscription's tables with their states and activity, the worst first")
  public List<TableStatus> tables(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return overview.statuses(false).tables(subscription(catalog.view(), namespace, name)).toList();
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
  @Path("subscriptions/{namespace}/{name}/conflicts")
  @Operation(
      summary = "The last 100 things that a subscription has skipped, overwritten or deleted")
  public List<Conflict> conflicts(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return board.conflicts(subscription(catalog.view(), namespace, name).meta().uid()).stream()
        .map(it -> access.showsValues() ? it : it.withoutValues())
        .toList();
  }

  @GET
  @Path("subscriptions/{namespace}/{name}/samples")
  @Operation(summary = "A subscription's throughput, latency and backlog over the last hour")
  public List<Samples.Point> samples(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    Samples samples =
        board.samples().get(subscription(catalog.view(), namespace, name).meta().uid());
    return samples == null ? List.of() : samples.points();
  }

  private static SubscriptionEntry subscription(CatalogView view, String namespace, String name) {
    return view.subscriptions().values().stream()
        .filter(it -> it.meta().answersTo(namespace, name))
        .findFirst()
        .orElseThrow(NotFoundException::new);
  }
}
