package dev.broadsheet.cli;

import dev.broadsheet.cli.local.Child;
import dev.broadsheet.cli.local.DataFolder;
import dev.broadsheet.cli.local.KafkaConnection;
import dev.broadsheet.cli.local.Memory;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.cli.process.Cleanup;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.resources.SubscriptionSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs one apply service, for a site, until interrupted. */
@Command(
    name = "pull",
    footerHeading = "%nExamples:%n",
    footer = {"  broadsheet pull shop7 secrets --kafka kafka.example.com:9093"},
    description =
        "Serve the pull subscriptions of a site. Kafka's credentials come from KAFKA_* in the environment.")
final class PullCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "SITE",
      description = "As the Subscriptions' spec.site has it.")
  String site = "";

  @Parameters(index = "1", paramLabel = "DIR", description = "The folder of their Secrets.")
  Path secrets = Path.of(".");

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      required = true,
      description = "The installation's broker.")
  String kafka = "";

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "Where scratch files are kept. Default: DIR/.broadsheet, or a temporary folder if DIR is read-only.")
  @Nullable Path data;

  @Option(
      names = "--topic-prefix",
      paramLabel = "PREFIX",
      description = "The installation's. Default: ${DEFAULT-VALUE}.")
  String prefix = "broadsheet";

  @Option(
      names = "--metrics-port",
      paramLabel = "N",
      description = "Serve metrics on this port of loopback.")
  @Nullable Integer metricsPort;

  @Mixin MemoryOption heap = new MemoryOption();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!site.matches(SubscriptionSpec.SITE)) {
      throw new UserError("a site's name has up to 63 lower-case letters, digits and hyphens.");
    }
    if (!Files.isDirectory(secrets)) {
      throw new UserError(
          secrets + " is not a folder. Give the folder that holds the site's Secrets.");
    }
    if (metricsPort != null
        && (metricsPort < 1 || metricsPort > 65_535 || !Ports.isFree(metricsPort))) {
      throw new UserError("--metrics-port takes a free port, and " + metricsPort + " is not one.");
    }
    Memory memory = heap.memory();
    new KafkaConnection(kafka).outage().ifPresent(it -> System.out.println("Waiting, since " + it));
    try (Cleanup cleanup = Cleanup.onExit()) {
      Path state = dataFolder(cleanup);
      DataFolder.prepare(state);
      List<String> arguments =
          new ArrayList<>(
              Service.arguments(
                  secrets,
                  kafka,
                  secrets,
                  state,
                  prefix,
                  metricsPort == null ? Ports.free() : metricsPort));
      arguments.add("-Dbroadsheet.site=" + site);
      cleanup.start(
          () ->
              new Child(
                  Service.APPLY.toString(),
                  secrets,
                  () -> Service.APPLY.command(memory, arguments),
                  Service.APPLY.environment(),
                  System.out::println));
      System.out.println("Serving the site " + site + "; Ctrl-C stops.");
      new CountDownLatch(1).await();
    }
    return 0;
  }

  /**
   * A site keeps nothing that it cannot do without, and its Secrets are often mounted read-only.
   */
  private Path dataFolder(Cleanup cleanup) throws IOException {
    if (data != null) {
      return data;
    }
    if (Files.isWritable(secrets)) {
      return secrets.resolve(".broadsheet");
    }
    Path temporary = Files.createTempDirectory("broadsheet-pull");
    cleanup.start(() -> () -> Utils.delete(temporary.toFile()));
    return temporary;
  }
}
