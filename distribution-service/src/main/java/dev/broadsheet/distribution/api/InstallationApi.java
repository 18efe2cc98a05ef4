package dev.broadsheet.distribution.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.distribution.status.Overview;
import dev.broadsheet.distribution.status.ProgressBoard;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Pass;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.catalog.Catalog;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** What the API says of the installation as a whole. */
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class InstallationApi {
  private final Clock clock;
  private final Catalog catalog;
  private final ProgressBoard board;
  private final Access access;
  private final Overview overview;
  private final Settings settings;
  private final String version;

  /**
   * The installation.
   *
   * @param informed whether its statuses are current, as they are not while Kafka is away
   * @param inFolder false on Kubernetes
   * @param resources the folder that it follows; null on Kubernetes, and without the token
   * @param data its data folder, likewise
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record About(
      String version,
      boolean informed,
      boolean inFolder,
      @Nullable String resources,
      @Nullable String data) {}

  /** A subscription's way through a snapshot. */
  public record Underway(String namespace, String name, Pass pass) {}

  InstallationApi(
      Catalog catalog,
      ProgressBoard board,
      Settings settings,
      Access access,
      Overview overview,
      @ConfigProperty(name = "quarkus.application.version") String version,
      Clock clock) {
    this.clock = clock;
    this.catalog = catalog;
    this.board = board;
    this.access = access;
    this.overview = overview;
    this.settings = settings;
    this.version = version;
  }

  @GET
  @Path("installation")
  @Operation(summary = "The version, whether the statuses are current, and the folders")
  public About installation() {
    return new About(
        version,
        overview.isInformed(),
        settings.resources().isPresent(),
        shown(settings.resources()),
        shown(settings.data()));
  }

  private @Nullable String shown(Optional<?> folder) {
    return folder.filter(any -> access.showsValues()).map(Object::toString).orElse(null);
  }

  @GET
  @Path("progress")
  @Operation(summary = "The snapshots, validations and repairs that are under way, by table")
  public List<Underway> progress() {
    Instant now = clock.instant();
    return catalog.view().subscriptions().values().stream()
        .map(SubscriptionEntry::meta)
        .sorted(Comparator.comparing(Meta::qualifiedName))
        .flatMap(
            meta ->
                board
                    .latest(Agent.APPLY, meta.uid())
                    .filter(it -> it.isFresh(now))
                    .map(Report::pass)
                    .map(it -> new Underway(meta.namespace(), meta.name(), it))
                    .stream())
        .toList();
  }
}
