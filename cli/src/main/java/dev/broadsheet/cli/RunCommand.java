package dev.broadsheet.cli;

import dev.broadsheet.cli.local.Installation;
import dev.broadsheet.cli.local.Memory;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.process.Cleanup;
import dev.broadsheet.cli.process.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the services until interrupted. */
@Command(
    name = "run",
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet run my-resources",
      "  broadsheet run my-resources --kafka localhost:9092 --metrics-port 9100"
    },
    description = "Replicate your own databases, following the YAML resources in a folder.")
final class RunCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "DIR",
      description = "The folder of Secrets, Publications and Subscriptions.")
  Path resources = Path.of(".");

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where state is kept. Default: DIR/.broadsheet.")
  @Nullable Path data;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The HTTP API's port. Default: ${DEFAULT-VALUE}.")
  int port = Ports.DEFAULT_HTTP;

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      description =
          "Use this broker instead of an embedded one. Its credentials come from KAFKA_* in the environment.")
  @Nullable String kafka;

  @Option(
      names = "--metrics-port",
      paramLabel = "N",
      description = "Serve capture's metrics on N, distribution's on N+1 and apply's on N+2.")
  @Nullable Integer metricsPort;

  @Mixin MemoryOption heap = new MemoryOption();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!Files.isDirectory(resources)) {
      throw new UserError(
          resources + " is not a folder. Give the folder that holds your YAML files.");
    }
    Memory memory = heap.memory();
    Path state = data == null ? resources.resolve(".broadsheet") : data;
    try (Cleanup cleanup = Cleanup.onExit()) {
      Installation installation =
          cleanup.start(() -> new Installation(resources, state, port, System.out::println));
      if (metricsPort != null) {
        installation.serveMetricsFrom(metricsPort);
      }
      installation.memory(memory);
      installation.start(kafka);
      System.out.println(
          "Following "
              + resources
              + ". The API is at "
              + installation.api().address()
              + "; Ctrl-C stops.");
      System.out.println("Replication Monitor is at " + installation.monitor());
      System.out.println(
          "See how it is going with: broadsheet status"
              + (port == Ports.DEFAULT_HTTP ? "" : " --port " + port));
      new CountDownLatch(1).await();
    }
    return 0;
  }
}
