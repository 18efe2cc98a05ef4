package dev.broadsheet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.cli.check.FolderCheck;
import dev.broadsheet.cli.check.KafkaReport;
import dev.broadsheet.cli.process.UserError;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the preflight that the services would. */
@Command(
    name = "check",
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet check my-resources",
      "  broadsheet check my-resources --kafka kafka.example.com:9093",
      "  broadsheet check my-resources --script > setup.sql"
    },
    description = "Check the databases of a folder's resources, without changing anything.")
final class CheckCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "DIR",
      description = "The folder of Secrets, Publications and Subscriptions.")
  Path resources = Path.of(".");

  @Option(
      names = "--script",
      description =
          "Print the DDL that Broadsheet would run on each publisher. Findings then go to standard error.")
  boolean script;

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      description =
          "Also try this broker, on topics that are deleted again. Its credentials come from KAFKA_* in the environment.")
  @Nullable String kafka;

  @Option(
      names = "--topic-prefix",
      paramLabel = "PREFIX",
      description = "What those topics' names start with. Default: ${DEFAULT-VALUE}.")
  String prefix = "broadsheet";

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!Files.isDirectory(resources)) {
      throw new UserError(
          resources + " is not a folder. Give the folder that holds your YAML files.");
    }
    // Whatever a driver would log comes back as a finding.
    LogManager.getLogManager().reset();
    FolderCheck check = new FolderCheck(resources);
    if (check.isEmpty() && kafka == null) {
      throw new UserError(
          resources
              + " has no Publication or Subscription. docs/reference/resources.md has examples.");
    }
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    boolean passed = script ? check.script(out, System.err) : check.report(out);
    if (kafka != null) {
      passed &= KafkaReport.print(script ? System.err : out, kafka, prefix);
    }
    return passed ? 0 : 1;
  }
}
