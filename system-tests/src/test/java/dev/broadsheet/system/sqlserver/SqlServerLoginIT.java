package dev.broadsheet.system.sqlserver;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Relay;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class SqlServerLoginIT extends Contract {
  private static final int BROWSER_PORT = 1434;

  SqlServerLoginIT() {
    super(SqlServer.CDC);
  }

  @Test
  void serverWithoutTrustedTlsIsRefusedByDefault() {
    pipeline.through(publisher.without("tls")).tables("t").save();

    assertThat(pipeline.awaitReason("TlsFailed").message()).contains("ca.crt");
  }

  /** The SQL Server Browser is a double: it answers each question with the server's own port. */
  @Test
  void namedInstanceIsFoundThroughTheBrowser() throws IOException {
    assumeTrue(
        InetAddress.getByName(publisher.secret().get("host")).isLoopbackAddress(),
        "needs a server on this machine");
    try (DatagramSocket browser = new DatagramSocket(null)) {
      assumeTrue(
          catchThrowable(() -> browser.bind(new InetSocketAddress(Ports.LOOPBACK, BROWSER_PORT)))
              == null,
          "needs the Browser's port");
      Relay.background(() -> answer(browser));
      publisher.run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");

      pipeline
          .through(publisher.without("port").with("host", Ports.LOOPBACK).with("instance", "SALES"))
          .tables("t")
          .subscribe(subscriber)
          .awaitSame();

      pipeline.through(publisher).save();
    }
  }

  private Void answer(DatagramSocket browser) throws IOException {
    String text =
        "ServerName;test;InstanceName;SALES;IsClustered;No;Version;16.0.1000.6;tcp;"
            + publisher.port()
            + ";;";
    byte[] answer = ("\5" + (char) text.length() + "\0" + text).getBytes(US_ASCII);
    while (true) {
      DatagramPacket question = new DatagramPacket(new byte[100], 100);
      browser.receive(question);
      if (new String(question.getData(), US_ASCII).contains("SALES")) {
        browser.send(new DatagramPacket(answer, answer.length, question.getSocketAddress()));
      }
    }
  }
}
