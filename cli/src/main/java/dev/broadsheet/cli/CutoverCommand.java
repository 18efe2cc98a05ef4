package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.cutover.Cutover;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.runtime.folder.ResourceFolder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Moves an application to a subscriber. */
@Command(
    name = "cutover",
    description =
        "Move an application from a publisher to its subscriber. It connects to both databases, and goes on where it was if you run it again.",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Writers may start on the subscriber; or, without --yes, nothing is in the way.",
      "1:They may not, and the output says why."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet cutover shop-copy --fall-back",
      "  broadsheet cutover shop-copy --fall-back --yes"
    })
final class CutoverCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SUBSCRIPTION", description = "Its name, or NAMESPACE/NAME.")
  String name = "";

  @Option(names = "--yes", description = "Do it. Otherwise only the plan is printed.")
  boolean yes;

  @Option(
      names = "--fall-back",
      description = "Send the subscriber's writes back to the old publisher from then on.")
  boolean fallBack;

  @Option(
      names = "--method",
      paramLabel = "METHOD",
      description = "The fall-back's capture method. Default: its engine's.")
  @Nullable CaptureMethod method;

  @Option(
      names = "--allow-idle",
      description =
          "Take sessions that stay connected to the publisher for stopped, unless they are seen to write.")
  boolean allowIdle;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long the writers may take to stop. Default: ${DEFAULT-VALUE}.")
  int wait = 300;

  @Option(
      names = "--secrets",
      paramLabel = "DIR",
      description =
          "Connect with this folder's Secrets of the same names, as for another address or login.")
  @Nullable Path secrets;

  @Mixin ApiOption option = new ApiOption();

  @Override
  public Integer call() throws InterruptedException {
    if (method != null && !fallBack) {
      throw new UserError("--method goes with --fall-back.");
    }
    if (wait < 0) {
      throw new UserError("--wait takes 0 or more seconds.");
    }
    if (secrets != null) {
      new ResourceFolder(secrets)
          .contents().problems().stream()
              .findFirst()
              .ifPresent(
                  it -> {
                    throw new UserError(it);
                  });
    }
    // Whatever a driver would log comes back as a fault.
    LogManager.getLogManager().reset();
    try (Resources resources = option.toAct()) {
      return new Cutover(
                  resources,
                  name,
                  new Cutover.Options(
                      yes, fallBack, method, allowIdle, Duration.ofSeconds(wait), secrets))
              .run()
          ? 0
          : 1;
    }
  }
}
