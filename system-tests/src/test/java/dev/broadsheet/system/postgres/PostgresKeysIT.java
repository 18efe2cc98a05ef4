package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A table that loses its key goes on being written by its application, and published. */
class PostgresKeysIT {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL)";
  private static final String ROWS = "INSERT INTO t SELECT n, n FROM generate_series(1, 9) n";
  private static final String DROP_KEY = "ALTER TABLE t DROP CONSTRAINT t_pkey";
  private static final String IDENTITY = "SELECT relreplident FROM pg_class WHERE relname = 't'";

  private final Postgres log = Postgres.ENGINE;

  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void deleteWorksAtOnceAndTheRowGoes(Postgres engine) throws IOException {
    Database publisher = engine.newPublisher().run(TABLE, ROWS);
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica replica = pipeline.subscribe(engine.newSubscriber());

      publisher.transaction(
          "DELETE FROM t WHERE id = 1",
          DROP_KEY,
          "DELETE FROM t WHERE id = 2",
          "UPDATE t SET n = 0 WHERE id = 3");

      replica.awaitSame().awaitReady();
      assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
      pipeline.subscribe(engine.newSubscriber()).awaitSame();
    }
    Await.until(() -> assertThat(engine.footprint(publisher)).isEmpty());
  }

  @Test
  void everyOtherWayOfLosingTheIdentityIsMetToo() throws IOException {
    Database publisher = log.newPublisher();
    Map<String, String> losses =
        Map.of(
            "a", "ALTER TABLE a REPLICA IDENTITY NOTHING",
            "b", "DROP INDEX b_n",
            "c", "ALTER TABLE c DROP id",
            "d", "ALTER TABLE d DROP CONSTRAINT d_pkey, ADD PRIMARY KEY (id) DEFERRABLE",
            "e",
                "ALTER TABLE e DROP CONSTRAINT e_pkey; CREATE TABLE e2 PARTITION OF e DEFAULT; INSERT INTO e VALUES (20, 1)");
    for (String table : losses.keySet()) {
      publisher.run(
          TABLE.replace(" t ", " " + table + " ")
              + (table.equals("e")
                  ? " PARTITION BY RANGE (id); CREATE TABLE e1 PARTITION OF e FOR VALUES FROM (0) TO (10)"
                  : ""),
          ROWS.replace(" t ", " " + table + " "));
    }
    publisher.run(
        "CREATE UNIQUE INDEX b_n ON b (n)", "ALTER TABLE b REPLICA IDENTITY USING INDEX b_n");
    try (Pipeline pipeline =
        new Pipeline(publisher).tables(losses.keySet().toArray(String[]::new))) {
      Replica replica = pipeline.subscribe(log.newSubscriber());

      losses.forEach((table, loss) -> publisher.run(loss, "DELETE FROM " + table + " WHERE n = 1"));

      replica.awaitSame();
    }
  }

  @Test
  void keyThatOneStatementReplacesLeavesTheTableAsItWas() throws IOException {
    Database publisher = log.newPublisher().run(TABLE, ROWS);
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica replica = pipeline.subscribe(log.newSubscriber());

      publisher.run(DROP_KEY + ", ADD PRIMARY KEY (n)", "DELETE FROM t WHERE id = 1");

      replica.awaitSame();
      assertThat(publisher.rows(IDENTITY)).containsExactly("d");
    }
  }

  @Test
  void withoutASuperuserTheNextAuditMendsItEvenWhileCaptureIsStopped() throws IOException {
    Database publisher = log.newPublisher().run(TABLE, ROWS);
    String database = publisher.secret().get("database");
    String owner = "owner_" + database;
    publisher.run(
        "CREATE ROLE " + owner + " LOGIN REPLICATION PASSWORD 'owner'",
        "GRANT CREATE ON DATABASE " + database + " TO " + owner,
        "ALTER TABLE t OWNER TO " + owner);
    try (Pipeline pipeline =
        new Pipeline(publisher.with("username", owner).with("password", "owner")).tables("t")) {
      Replica replica = pipeline.subscribe(log.newSubscriber());
      assertThat(publisher.rows("SELECT evtname FROM pg_event_trigger")).isEmpty();

      publisher.run(DROP_KEY);
      Await.until(() -> publisher.run("DELETE FROM t WHERE id = 1"));
      replica.awaitSame();

      publisher.run(
          "ALTER PUBLICATION "
              + publisher.rows("SELECT pubname FROM pg_publication").get(0)
              + " SET (publish = 'delete')");
      pipeline.awaitReason("PublicationAltered");
      publisher.run("ALTER TABLE t REPLICA IDENTITY DEFAULT");
      Await.until(() -> publisher.run("DELETE FROM t WHERE id = 2"));
    }
  }

  @Test
  void tableThatNoIdentityFitsLeavesThePublicationUntilOneDoes() throws IOException {
    Database publisher =
        log.newPublisher()
            .run(TABLE, ROWS, "ALTER TABLE t ADD twice int GENERATED ALWAYS AS (n * 2) VIRTUAL");
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica replica = pipeline.subscribe(log.newSubscriber());

      publisher.run(DROP_KEY);
      assertThat(pipeline.awaitReason("NoReplicaIdentity").message()).contains("public.t", "twice");
      publisher.run(
          "DELETE FROM t WHERE id = 1",
          "ALTER TABLE t ADD PRIMARY KEY (id), REPLICA IDENTITY DEFAULT");

      replica.awaitSame();
    }
  }

  @Test
  void identityIsPutBackOnceThereIsAKeyAgainOrThePublicationGoes() throws IOException {

    Database publisher = log.newPublisher().run(TABLE, ROWS);
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica replica = pipeline.subscribe(log.newSubscriber());

      publisher.transaction(
          DROP_KEY, "DELETE FROM t WHERE id = 1", "ALTER TABLE t ADD PRIMARY KEY (id)");
      Await.until(() -> assertThat(publisher.rows(IDENTITY)).containsExactly("d"));
      publisher.run(DROP_KEY, "DELETE FROM t WHERE id = 2");
      replica.awaitSame();
    }
    Await.until(() -> assertThat(publisher.rows(IDENTITY)).containsExactly("d"));
  }

  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void rowsThatAreCleanedUpForANewKeyAreNotLookedUpByIt(Postgres engine) throws IOException {
    Database publisher =
        engine
            .newPublisher()
            .run(
                "CREATE TABLE t (n int, s text)",
                "INSERT INTO t VALUES (NULL, 'a'), (1, 'a'), (1, 'b')");
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica replica = pipeline.subscribe(engine.newSubscriber());

      publisher.transaction("DELETE FROM t WHERE s = 'a'", "ALTER TABLE t ADD PRIMARY KEY (n)");

      replica.awaitSame().awaitReady();
    }
  }
}
