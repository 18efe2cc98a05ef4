package dev.broadsheet.cli.local;

import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.runtime.http.ApiToken;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the API token of whatever listens on a port, so that its owner need not give it. */
public final class Tokens {
  private Tokens() {}

  /**
   * A client with the token of the run on that port if this user may read it, or else the one in
   * the environment.
   */
  public static ApiClient client(int port) {
    return new ApiClient(
        port,
        challenge ->
            ofRunOn(port)
                .filter(unused -> ApiToken.isFrom(challenge, port))
                .or(Tokens::fromEnvironment),
        () -> isRunOn(port));
  }

  /**
   * A run's distribution service has the port and the data folder among its arguments, and whoever
   * can read that folder may have the token.
   */
  private static Optional<ApiToken> ofRunOn(int port) {
    return dataFolders(port).flatMap(it -> DataFolder.token(it).stream()).findFirst();
  }

  /** Whether a run on this machine has the port, whoever started it. */
  private static boolean isRunOn(int port) {
    return dataFolders(port).findAny().isPresent();
  }

  /** The token that the user has given, as for a port that is forwarded from Kubernetes. */
  private static Optional<ApiToken> fromEnvironment() {
    try {
      return Optional.ofNullable(System.getenv(ApiToken.VARIABLE))
          .filter(it -> !it.isEmpty())
          .map(ApiToken::new);
    } catch (IllegalArgumentException e) {
      throw new UserError(ApiToken.VARIABLE + " is wrong: " + e.getMessage(), e);
    }
  }

  private static Stream<Path> dataFolders(int port) {
    return ProcessHandle.allProcesses()
        .flatMap(process -> process.info().arguments().stream())
        .map(List::of)
        .filter(arguments -> arguments.contains(Service.API_PORT + port))
        .flatMap(List::stream)
        .filter(argument -> argument.startsWith(Service.DATA))
        .map(argument -> Path.of(argument.substring(Service.DATA.length()).replace("$$", "$")));
  }
}
