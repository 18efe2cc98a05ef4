package dev.broadsheet.cli;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Tokens;
import dev.broadsheet.cli.status.ApiClient;
import picocli.CommandLine.Option;

/** The option of every command that asks a running installation. */
final class ApiOption {
  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The HTTP API's port. Default: ${DEFAULT-VALUE}.")
  int port = Ports.DEFAULT_HTTP;

  ApiClient client() {
    return Tokens.client(Ports.valid(port));
  }
}
