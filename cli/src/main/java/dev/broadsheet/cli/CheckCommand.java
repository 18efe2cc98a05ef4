package dev.broadsheet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.cli.check.FolderCheck;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.runtime.folder.ResourceFolder;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the preflight that the services would. */
@Command(
    name = "check",
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet check my-resources",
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

  @Override
  public Integer call() {
    if (!Files.isDirectory(resources)) {
      throw new UserError(
          resources + " is not a folder. Give the folder that holds your YAML files.");
    }
    // Whatever a driver would log comes back as a finding.
    LogManager.getLogManager().reset();
    FolderCheck check = new FolderCheck(new ResourceFolder(resources).contents());
    if (check.isEmpty()) {
      throw new UserError(
          resources + " has no Publication or Subscription. docs/resources.md has examples.");
    }
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    return (script ? check.script(out, System.err) : check.report(out)) ? 0 : 1;
  }
}
