package dev.broadsheet.distribution.api;

import com.fasterxml.jackson.annotation.JsonInclude;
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
  private final About about;

  /**
   * The installation.
   *
   * @param resources the folder that it follows; null on Kubernetes, and without the token
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record About(String version, @Nullable String resources) {}

  /** A subscription's way through a snapshot. */
  public record Underway(String namespace, String name, Pass pass) {}

  InstallationApi(
      Catalog catalog,
      ProgressBoard board,
      Settings settings,
      Access access,
      @ConfigProperty(name = "quarkus.application.version") String version,
      Clock clock) {
    this.clock = clock;
    this.catalog = catalog;
    this.board = board;
    this.access = access;
    this.about = new About(version, settings.resources().map(Object::toString).orElse(null));
  }

  @GET
  @Path("installation")
  @Operation(summary = "The version, and the folder of resources")
  public About installation() {
    return access.showsValues() ? about : new About(about.version(), null);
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
