package dev.broadsheet.system.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Certificate;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Relay;
import dev.broadsheet.system.harness.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Needs a server whose certificate is from a private authority, and names the host of {@code
 * -Dsqlserver.url} but not 127.0.0.1.
 */
@EnabledIfSystemProperty(
    named = "sqlserver.authority",
    matches = ".+",
    disabledReason = "needs -Dsqlserver.authority=FILE")
class SqlServerTlsIT extends Contract {
  SqlServerTlsIT() {
    super(SqlServer.CDC);
  }

  @Test
  void certificateFromAnotherAuthorityIsRefused() throws Exception {
    String other = Certificate.forAddress(Ports.LOOPBACK).pem();

    pipeline.through(publisher.without("tls").with("ca.crt", other)).tables("t").save();

    assertThat(pipeline.awaitReason("TlsFailed").message()).contains("PKIX");
  }

  @Test
  void certificateForAnotherNameIsRefused() throws IOException {
    try (Relay relay = new Relay(publisher)) {
      Database misnamed = trusted(publisher).with("host", Ports.LOOPBACK);

      pipeline.through(misnamed.with("port", relay.port())).tables("t").save();

      assertThat(pipeline.awaitReason("TlsFailed").message())
          .contains("server name \"" + Ports.LOOPBACK + "\"");
    }
  }

  @Test
  void rowsArriveWhenBothServersAreTrusted() throws IOException {
    replicate(trusted(publisher), trusted(subscriber));
  }

  @Test
  void unverifiedNeedsNoAuthority() {
    replicate(publisher.with("tls", "unverified"), subscriber.with("tls", "unverified"));
  }

  private void replicate(Database from, Database to) {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "INSERT INTO t SELECT n FROM " + engine.series(2000));
    Replica replica = pipeline.through(from).tables("t").subscribe(to).awaitSame();

    publisher.run("INSERT INTO t SELECT -n FROM " + engine.series(2000));

    replica.awaitSame();
  }

  private static Database trusted(Database database) throws IOException {
    Path authority = Path.of(System.getProperty("sqlserver.authority"));
    return database.without("tls").with("ca.crt", Files.readString(authority));
  }
}
