package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Replica;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Secret's user that may alter only some of a schema's tables. */
class PostgresOwnersIT extends Contract {
  PostgresOwnersIT() {
    super(Postgres.ENGINE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Log", "Trigger"})
  void newTableOfAnotherOwnerWaitsForItsRoleWhileTheRestGoOn(String method) {
    String database = publisher.secret().get("database");
    String reader = database + "_reader";
    String other = database + "_other";
    publisher.run(
        "CREATE ROLE " + reader + " LOGIN REPLICATION IN ROLE pg_read_all_data",
        "CREATE ROLE " + other,
        "GRANT CREATE ON DATABASE " + database + " TO " + reader,
        "CREATE TABLE a (id int PRIMARY KEY)",
        "ALTER TABLE a OWNER TO " + reader);
    Replica replica =
        pipeline
            .through(publisher.with("username", reader))
            .set("capture", Map.of("method", method))
            .wholeSchema("a", "b")
            .subscribe(subscriber);

    publisher.transaction(
        "CREATE TABLE b (id int PRIMARY KEY)",
        "INSERT INTO b VALUES (1)",
        "ALTER TABLE b OWNER TO " + other);

    Await.until(
        () ->
            assertThat(pipeline.status().notices())
                .anySatisfy(
                    it ->
                        assertThat(it)
                            .startsWith("public.b matches a wildcard")
                            .contains("does not own it")));
    publisher.run("INSERT INTO a VALUES (2)");
    replica.awaitRows("SELECT id FROM a", "2");

    publisher.run("GRANT " + other + " TO " + reader);

    replica.awaitSame();
  }
}
