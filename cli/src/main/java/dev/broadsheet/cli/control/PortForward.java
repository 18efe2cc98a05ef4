package dev.broadsheet.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.cli.local.Tokens;
import dev.broadsheet.cli.process.Cleanup;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** The way to a cluster's HTTP API, which its network policy keeps from all else. */
final class PortForward implements AutoCloseable {
  private static final String DEPLOYMENT = "broadsheet-distribution";
  private static final String USUAL_NAMESPACE = "broadsheet";
  private static final Pattern LISTENING = Pattern.compile("127\\.0\\.0\\.1:(\\d+)");

  private final Process process;
  private final Cleanup cleanup = Cleanup.onExit();
  private final ApiClient api;

  PortForward(Kubectl kubectl) throws IOException {
    Process started =
        kubectl.start(
            "port-forward",
            "--namespace=" + namespace(kubectl),
            "--address=127.0.0.1",
            "--pod-running-timeout=5s",
            "deployment/" + DEPLOYMENT,
            ":8080");
    process = started;
    cleanup.<AutoCloseable>start(() -> started::destroy);
    CompletableFuture<Boolean> listening = new CompletableFuture<>();
    Kubectl.endUnless(listening, started);
    BufferedReader output = started.inputReader(UTF_8);
    api =
        output
            .lines()
            .flatMap(line -> LISTENING.matcher(line).results())
            .findFirst()
            .map(port -> Tokens.client(Integer.parseInt(port.group(1))))
            .orElseThrow(() -> kubectl.failure("port-forward", Kubectl.lastError(started)));
    listening.complete(true);
    // It prints a line for each connection, and would stop once its pipe was full.
    Thread reader = new Thread(() -> output.lines().forEach(any -> {}), "port-forward");
    reader.setDaemon(true);
    reader.start();
  }

  /** Of several installations, that in the current namespace is meant, or else the usual one. */
  private static String namespace(Kubectl kubectl) {
    List<String> found;
    try {
      found =
          kubectl
              .list(
                  "deployments",
                  "--all-namespaces",
                  "--selector=app.kubernetes.io/name=" + DEPLOYMENT)
              .stream()
              .map(it -> it.at("/metadata/namespace").asText())
              .toList();
    } catch (UserError e) {
      return USUAL_NAMESPACE;
    }
    return found.size() == 1
        ? found.get(0)
        : Optional.of(kubectl.namespace()).filter(found::contains).orElse(USUAL_NAMESPACE);
  }

  /** It ends with its pod. */
  boolean isOpen() {
    return process.isAlive();
  }

  ApiClient api() {
    return api;
  }

  @Override
  public void close() {
    cleanup.close();
  }
}
