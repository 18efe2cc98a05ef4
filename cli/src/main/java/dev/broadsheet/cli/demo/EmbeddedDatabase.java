package dev.broadsheet.cli.demo;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.runtime.PrivateFiles;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;

/** A PostgreSQL server in a folder of its own, on loopback. */
public final class EmbeddedDatabase implements AutoCloseable {
  private final EmbeddedPostgres server;
  private final String password;

  /**
   * Starts the server that a folder holds, creating it first if there is none.
   *
   * @param password that of {@code postgres}, which a new server asks for from its first moment; or
   *     empty for a server that asks for none
   */
  public EmbeddedDatabase(Path folder, int port, String password, Map<String, String> settings)
      throws IOException {
    this.password = password;
    EmbeddedPostgres.Builder builder =
        EmbeddedPostgres.builder()
            .setDataDirectory(folder)
            .setCleanDataDirectory(false)
            .setRegisterShutdownHook(false)
            .setPort(port)
            .setPGStartupWait(Duration.ofSeconds(60))
            .setLocaleConfig("locale", "C")
            .setOutputRedirector(ProcessBuilder.Redirect.appendTo(new File(folder + ".log")))
            .setErrorRedirector(ProcessBuilder.Redirect.appendTo(new File(folder + ".log")))
            .setServerConfig("listen_addresses", Ports.LOOPBACK)
            .setServerConfig("unix_socket_directories", "")
            .setServerConfig("synchronous_commit", "on")
            .setServerConfig("wal_level", "logical");
    settings.forEach(builder::setServerConfig);
    if (!password.isEmpty()) {
      // The builder passes its locale options to initdb as they are, after its own --auth=trust.
      Path file = PrivateFiles.write(Path.of(folder + ".password"), password);
      builder
          .setLocaleConfig("auth", "scram-sha-256")
          .setLocaleConfig("pwfile", file.toString())
          .setConnectConfig("password", password);
    }
    try {
      this.server = builder.start();
    } catch (IllegalStateException e) {
      Path log = Path.of(folder + ".log");
      throw new UserError(
          "PostgreSQL did not start; as root, try another user. "
              + (Files.exists(log) ? Files.readString(log).strip() : e.getMessage()),
          e);
    }
  }

  public int port() {
    return server.getPort();
  }

  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + Ports.LOOPBACK + ":" + port() + "/" + database,
        "postgres",
        password);
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
