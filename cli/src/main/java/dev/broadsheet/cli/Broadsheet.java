package dev.broadsheet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.cli.init.InitCommand;
import dev.broadsheet.cli.log.LogCommand;
import dev.broadsheet.cli.migrate.ImportCommand;
import dev.broadsheet.cli.process.Cleanup;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.model.fault.ReplicationException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point. A mistake of the user's gets one line, never a stack trace. */
@Command(
    name = "broadsheet",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Broadsheet.Release.class,
    usageHelpWidth = 100,
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet demo                  see it work, with nothing to set up",
      "  broadsheet init --help           start on your own database",
      "  broadsheet run my-resources      replicate; broadsheet status --watch follows it"
    },
    description = "Transactional replication through Kafka.",
    subcommands = {
      DemoCommand.class,
      InitCommand.class,
      ImportCommand.class,
      SelfTestCommand.class,
      CheckCommand.class,
      RunCommand.class,
      PullCommand.class,
      StatusCommand.class,
      TablesCommand.class,
      ConflictsCommand.class,
      HistoryCommand.class,
      CommandsCommand.class,
      PauseCommand.class,
      ResumeCommand.class,
      SyncCommand.class,
      RetryCommand.class,
      SkipCommand.class,
      ValidateCommand.class,
      RepairCommand.class,
      ReinitializeCommand.class,
      CutoverCommand.class,
      DeleteCommand.class,
      LogCommand.class,
      CompletionCommand.class
    })
public final class Broadsheet {
  /** The build writes it into the jar's manifest. */
  static final class Release implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "broadsheet " + Broadsheet.class.getPackage().getImplementationVersion()
      };
    }
  }

  private Broadsheet() {}

  public static void main(String[] args) {
    CommandLine command = new CommandLine(new Broadsheet());
    command.setExecutionExceptionHandler(
        (error, failed, parsed) -> {
          if (Cleanup.isExiting()) {
            return 1;
          }
          String said =
              error instanceof UserError
                  ? error.getMessage()
                  : error instanceof ReplicationException refused
                      ? refused.fault().message(true)
                      : error instanceof IOException || error instanceof UncheckedIOException
                          ? "a file or a process failed: " + error
                          : null;
          if (said == null) {
            throw error;
          }
          failed.getErr().println(StatusTable.plain("broadsheet: " + said));
          return failed.getCommandSpec().exitCodeOnExecutionException();
        });
    command
        .setOut(new PrintWriter(System.out, true, UTF_8))
        .setErr(new PrintWriter(System.err, true, UTF_8));
    int status = command.execute(args);
    // A PrintStream keeps its failures to itself until it is asked.
    if (status == 0 && System.out.checkError()) {
      System.err.println(
          "broadsheet: the output is incomplete: its disk is full, or its reader has gone.");
      status = 1;
    }
    System.exit(status);
  }
}
