package dev.broadsheet.system.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.system.cli.Command;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.CutoverRuns;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.postgres.Postgres;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * The walk-through of docs/tasks/move-to-postgresql.md, with the Chinook sample database
 * (lerocha/chinook-database, MIT).
 */
class ChinookCutoverIT {

  @Test
  void goesToPostgresUnderLoadAndSendsItsWritesBack() throws Exception {
    String shared = System.getProperty("broadsheet.shared");
    assumeTrue(shared != null, "needs -Dbroadsheet.shared=DIR");
    Database old = SqlServer.CDC.newPublisher();
    Database next = Postgres.ENGINE.newPublisher();
    String script =
        Files.readString(Path.of(shared, "chinook", "Chinook_SqlServer.sql"))
            .replaceAll("(?m)^GO\\s*$", "");
    old.run(script.substring(script.indexOf("CREATE TABLE")).split("(?m)^(?=INSERT INTO)"));

    try (Pipeline pipeline = new Pipeline(old).wholeSchema()) {
      Replica replica = pipeline.replica(next).set("names", "Lower");
      try (CutoverRuns cutover = new CutoverRuns(pipeline.stack(), replica.name());
          Loop load =
              Loop.writer(
                  old,
                  (connection, round) -> {
                    Database.run(connection, sale(1000 + round));
                    Thread.sleep(100);
                  })) {
        replica.save().awaitReady();
        try (Command command = cutover.start("--fall-back", "--yes")) {
          command.await("Not stopped: ");
          load.close();
          assertThat(command.finish(0))
              .contains("of which 11 must be created", "Writers may start");
        }

        next.transaction(sale(999));
        next.run(
            "UPDATE dbo.customer SET city = 'Zürich' WHERE email = 'LUISG@embraer.com.br'",
            "DELETE FROM dbo.playlisttrack WHERE playlistid = 1");
        assertThatThrownBy(() -> next.run("DELETE FROM dbo.artist WHERE artistid = 1"))
            .hasMessageContaining("foreign key");

        Await.until(
            () ->
                assertThat(old.number("SELECT count(*) FROM playlisttrack WHERE playlistid = 1"))
                    .isZero());
        assertThat(old.rows("SELECT city FROM customer WHERE customerid = 1"))
            .containsExactly("Zürich");
        assertThat(
                new Command(
                        "validate", cutover.ofFallBack().subscription(), "--port", cutover.port())
                    .finish(0))
            .contains("rows match");
      }
    }
  }

  private static String[] sale(int id) {
    return new String[] {
      "INSERT INTO dbo.invoice (invoiceid, customerid, invoicedate, total) VALUES ("
          + id
          + ", 1, CURRENT_TIMESTAMP, 0.99)",
      "INSERT INTO dbo.invoiceline VALUES (" + (10_000 + id) + ", " + id + ", 1, 0.99, 1)"
    };
  }
}
