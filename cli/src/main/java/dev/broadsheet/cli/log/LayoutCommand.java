package dev.broadsheet.cli.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.folder.ResourceFolder;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.log.live.LayoutCatalog;
import dev.broadsheet.sqlserver.log.record.Undecodable;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Writes what {@code log dump} needs to know of a database. */
@Command(
    name = "layout",
    description = "Print the row layouts of a live database's tables, for log dump.")
final class LayoutCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "DIR", description = "A folder of YAML files, as for run.")
  Path resources = Path.of(".");

  @Parameters(
      index = "1",
      paramLabel = "SECRET",
      description = "The Secret in it that leads to the database: its name, or NAMESPACE/NAME.")
  String secret = "";

  @Override
  public Integer call() throws IOException {
    if (!Files.isDirectory(resources)) {
      throw new UserError(
          resources + " is not a folder. Give the folder that holds your YAML files.");
    }
    LogManager.getLogManager().reset();
    int slash = secret.indexOf('/');
    try {
      Secret found =
          Secret.in(
              new ResourceFolder(resources).contents(),
              slash < 0 ? "default" : secret.substring(0, slash),
              new SecretRef(secret.substring(slash + 1)),
              Role.PUBLISHER);
      if (!found.endpoint().type().equals(Shape.ENGINE)) {
        throw new UserError(
            "the Secret "
                + secret
                + " does not lead to SQL Server. Name one with type: sqlserver.");
      }
      String json =
          LayoutWriter.write(
              LayoutCatalog.read(
                  found.endpoint(),
                  table ->
                      System.err.println(
                          StatusTable.plain(
                              table
                                  + " is left out: it is compressed, or has a sparse column or a type that cannot be decoded."))));
      new PrintStream(System.out, true, UTF_8).println(json);
      return 0;
    } catch (ReplicationException e) {
      throw new UserError(StatusTable.plain(e.fault().message(true)), e);
    } catch (Undecodable | IllegalArgumentException e) {
      throw new UserError(StatusTable.plain(e.getMessage() + "."), e);
    }
  }
}
