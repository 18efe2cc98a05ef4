package dev.broadsheet.cli;

import dev.broadsheet.cli.control.ClusterResources;
import dev.broadsheet.cli.control.FolderResources;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Tokens;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.cli.status.StatusTable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of every command that asks a running installation, and the way to that. */
final class ApiOption {
  @Option(
      names = "--port",
      paramLabel = "N",
      description =
          "The HTTP API's port. Default: "
              + Ports.DEFAULT_HTTP
              + ", and if no run has that, kubectl's current context.")
  @Nullable Integer port;

  /** For a command that only reads, which a port that is forwarded from a cluster serves too. */
  Resources toRead() {
    ApiClient api = client();
    return port != null || api.answers() || api.isOfFolder()
        ? new FolderResources(api)
        : new ClusterResources(api.address());
  }

  /**
   * A port that was given is never taken to mean kubectl's context, which may be another cluster.
   */
  Resources toAct() {
    ApiClient api = client();
    if (api.isOfFolder() || (port != null && !api.answers())) {
      return new FolderResources(api);
    }
    if (port != null) {
      throw new UserError(
          "port "
              + port
              + " is a cluster's. To act on kubectl's current context, leave --port out.");
    }
    Resources cluster = new ClusterResources(api.address());
    System.err.println(StatusTable.plain("Acting on " + cluster.place() + "."));
    return cluster;
  }

  private ApiClient client() {
    return Tokens.client(port == null ? Ports.DEFAULT_HTTP : Ports.valid(port));
  }
}
