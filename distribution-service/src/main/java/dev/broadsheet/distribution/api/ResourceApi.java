package dev.broadsheet.distribution.api;

import dev.broadsheet.distribution.control.Controller;
import dev.broadsheet.distribution.source.ResourceSource;
import dev.broadsheet.distribution.status.DiskWatch;
import dev.broadsheet.distribution.status.History;
import dev.broadsheet.distribution.status.Overview;
import dev.broadsheet.distribution.status.ProgressBoard;
import dev.broadsheet.distribution.status.Statuses;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.Publication;
import dev.broadsheet.resources.Subscription;
import dev.broadsheet.runtime.catalog.Catalog;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Clock;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** The resources and their agents. It only reads. */
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class ResourceApi {

  private final Clock clock;
  private final Catalog catalog;
  private final ResourceSource source;
  private final Overview overview;
  private final ProgressBoard board;
  private final Access access;
  private final DiskWatch disk;

  ResourceApi(
      Catalog catalog,
      ResourceSource source,
      Overview overview,
      ProgressBoard board,
      Access access,
      DiskWatch disk,
      Clock clock) {
    this.clock = clock;
    this.disk = disk;
    this.catalog = catalog;
    this.source = source;
    this.overview = overview;
    this.board = board;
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
    return history(Kind.Publication, namespace, name);
  }

  @GET
  @Path("subscriptions/{namespace}/{name}/history")
  @Operation(summary = "A subscription's runs and errors, the newest first")
  public List<History.Entry> subscriptionHistory(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return history(Kind.Subscription, namespace, name);
  }

  @GET
  @Path("publications/{namespace}/{name}/operations")
  @Operation(summary = "What has been done to a publication, the newest first")
  public List<OperationRecord> publicationOperations(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return board.operations().of(Kind.Publication, namespace, name);
  }

  @GET
  @Path("subscriptions/{namespace}/{name}/operations")
  @Operation(summary = "What has been done to a subscription, the newest first")
  public List<OperationRecord> subscriptionOperations(
      @PathParam("namespace") String namespace, @PathParam("name") String name) {
    return board.operations().of(Kind.Subscription, namespace, name);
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

  private List<History.Entry> history(Kind kind, String namespace, String name) {
    Statuses statuses = overview.statuses(access.showsValues());
    CatalogEntry entry =
        statuses.catalog().entries(kind).values().stream()
            .filter(it -> it.meta().namespace().equals(namespace) && it.meta().name().equals(name))
            .min(Comparator.comparing(it -> it.meta().deleting()))
            .orElseThrow(NotFoundException::new);
    return board
        .history()
        .of(
            entry.meta().uid(),
            board,
            statuses.now(),
            statuses.withValues(),
            entry.commands(statuses.commands()));
  }
}
