package dev.broadsheet.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.process.UserError;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The user's kubectl, with its current context, namespace and login.
 *
 * @param whyUsed for an error: that no run was found, and where
 */
record Kubectl(String whyUsed) {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  /** It leaves time for a login that asks its user. */
  private static final int LONGEST_SECONDS = 60;

  String run(String... arguments) {
    return runWith("", arguments);
  }

  String runWith(String input, String... arguments) {
    Process process = start(arguments);
    endUnless(process.onExit(), process);
    CompletableFuture<String> errors = CompletableFuture.supplyAsync(() -> lastError(process));
    try {
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw failure(arguments[0], errors.join());
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Empty if it prints nothing. */
  Optional<JsonNode> get(String... what) {
    String text =
        run(
            Stream.concat(Stream.of("get", "--output=json"), Stream.of(what))
                .toArray(String[]::new));
    try {
      return text.isBlank() ? Optional.empty() : Optional.of(MAPPER.readTree(text));
    } catch (JsonProcessingException e) {
      // The parser's message could quote a Secret.
      throw new UserError(
          "kubectl printed something that is not JSON. Check that it works by itself.", e);
    }
  }

  List<JsonNode> list(String... what) {
    return get(what).stream().flatMap(it -> it.path("items").valueStream()).toList();
  }

  /** That of the current context. */
  String namespace() {
    String named = run("config", "view", "--minify", "--output=jsonpath={..namespace}").strip();
    return named.isEmpty() ? "default" : named;
  }

  Process start(String... arguments) {
    try {
      return new ProcessBuilder(Stream.concat(Stream.of("kubectl"), Stream.of(arguments)).toList())
          .start();
    } catch (IOException e) {
      throw new UserError(
          whyUsed + ", and there is no kubectl. Start broadsheet run, or give its --port.", e);
    }
  }

  /** Ends a process that has not got somewhere in time, as when the API server has stalled. */
  static void endUnless(CompletableFuture<?> reached, Process process) {
    CompletableFuture.delayedExecutor(LONGEST_SECONDS, TimeUnit.SECONDS)
        .execute(
            () -> {
              if (!reached.isDone()) {
                process.toHandle().destroy();
              }
            });
  }

  UserError failure(String verb, String error) {
    return new UserError(
        whyUsed
            + ", and kubectl "
            + verb
            + " failed: "
            + (error.isEmpty() ? "it gave no answer." : error));
  }

  /** Returns once the process has ended. */
  static String lastError(Process process) {
    return process.errorReader(UTF_8).lines().reduce("", (earlier, last) -> last);
  }
}
