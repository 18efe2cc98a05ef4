package dev.broadsheet.cli;

import dev.broadsheet.cli.demo.Demo;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.process.Cleanup;
import dev.broadsheet.cli.process.UserError;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the demo. */
@Command(
    name = "demo",
    footerHeading = "%nExamples:%n",
    footer = {"  broadsheet demo", "  broadsheet demo --seconds 30"},
    description = "Replicate a busy order-entry database, with everything embedded.")
final class DemoCommand implements Callable<Integer> {
  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "Replicate this long, then compare the databases and exit.")
  @Nullable Integer seconds;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The HTTP API's port. Default: " + Ports.DEFAULT_HTTP + ", or a free one.")
  @Nullable Integer port;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (seconds != null && seconds < 0) {
      throw new UserError("--seconds cannot be negative.");
    }
    int http =
        port != null
            ? Ports.claim(port)
            : Ports.isFree(Ports.DEFAULT_HTTP) ? Ports.DEFAULT_HTTP : Ports.free();
    try (Cleanup cleanup = Cleanup.onExit()) {
      return new Demo(cleanup, System.out)
              .run(http, seconds == null ? null : Duration.ofSeconds(seconds))
          ? 0
          : 1;
    }
  }
}
