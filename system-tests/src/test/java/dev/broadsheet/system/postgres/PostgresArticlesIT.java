package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.DeliveryContract;
import dev.broadsheet.system.contract.MessageContract;
import dev.broadsheet.system.contract.ObjectContract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Inbox;
import dev.broadsheet.system.harness.Replica;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresArticlesIT {
  @Nested
  class Delivery extends DeliveryContract {
    Delivery() {
      super(Postgres.ENGINE);
    }

    @Test
    void ownProcedureMayWriteElsewhereWithoutOldValuesAndItsRefusalIsSkipped() {
      publisher.run("CREATE TABLE t (id int PRIMARY KEY, v int, w int)");
      subscriber.run(
          "CREATE TABLE calls (v int, bits int)",
          "CREATE PROCEDURE upd(a int, b int, c int, k int, m bytea) LANGUAGE plpgsql AS $$ BEGIN IF b = 0 THEN RAISE no_data_found; END IF; INSERT INTO calls VALUES (b, get_byte(m, 0)); END $$",
          "CREATE FUNCTION ins(int, int, int) RETURNS int RETURN 0");
      Replica replica =
          pipeline
              .article(
                  "t",
                  Map.of(
                      "delivery",
                      Map.of("insert", "CALL public.ins", "update", "SCALL public.upd")))
              .replica(subscriber)
              .set("onConflict", "Skip")
              .save()
              .awaitReady();

      publisher.transaction(
          "INSERT INTO t VALUES (1, 1, 1)", "UPDATE t SET v = 0", "UPDATE t SET v = 2");

      replica
          .awaitRows("SELECT * FROM calls", "2,6")
          .awaitRows("SELECT type FROM broadsheet.conflict", "RowNotFound");
    }
  }

  @Nested
  class Objects extends ObjectContract {
    Objects() {
      super(Postgres.ENGINE);
    }

    @Test
    void viewGivesWayToItsColumnKeepsItsGrantsOtherwiseAndIsRefreshedIfMaterialized() {
      publisher.run(
          "CREATE TABLE t (id int PRIMARY KEY, v int, doomed int)",
          "INSERT INTO t VALUES (1, 1, 1)",
          "CREATE VIEW wide AS SELECT * FROM t",
          "CREATE VIEW above AS SELECT id FROM wide",
          "CREATE VIEW narrow WITH (security_barrier) AS SELECT v FROM t",
          "CREATE MATERIALIZED VIEW kept AS SELECT id FROM t",
          "CREATE UNIQUE INDEX ON kept (id)",
          "CREATE FUNCTION fine(int) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RETURN EXISTS (SELECT FROM t) OR true; END $$",
          "ALTER TABLE t ADD CHECK (fine(id))",
          "CREATE FUNCTION privileged() RETURNS int SECURITY DEFINER RETURN 1");
      Replica replica =
          pipeline
              .also("t", Map.of("copy", List.of("Checks")))
              .also("*", Map.of("kind", "View"))
              .also("*", Map.of("kind", "Function"))
              .subscribe(subscriber);
      replica.awaitRows("SELECT * FROM wide, kept, narrow", "1,1,1,1,1");
      subscriber.run("GRANT SELECT ON narrow TO PUBLIC");
      replica.awaitRows("SELECT count(*) FROM pg_constraint WHERE conname = 't_id_check'", "1");

      publisher.transaction(
          "ALTER TABLE t DROP doomed CASCADE",
          "CREATE VIEW wide AS SELECT * FROM t",
          "CREATE OR REPLACE VIEW narrow WITH (security_barrier) AS SELECT v + 1 AS v FROM t",
          "INSERT INTO t VALUES (2, 2)",
          "REFRESH MATERIALIZED VIEW kept");

      replica
          .awaitSame()
          .awaitRows("SELECT * FROM wide", "1,1", "2,2")
          .awaitRows("SELECT * FROM narrow", "2", "3")
          .awaitRows("SELECT * FROM kept", "1", "2")
          .awaitRows("SELECT to_regclass('above')", "null");
      assertThat(
              subscriber.rows(
                  "SELECT has_table_privilege('public', oid, 'SELECT'), reloptions, has_function_privilege('public', 'privileged()', 'EXECUTE') FROM pg_class WHERE relname = 'narrow'"))
          .containsExactly("t,{security_barrier=true},f");
    }
  }

  @Nested
  class Messages extends MessageContract {
    Messages() {
      super(Postgres.ENGINE);
    }

    @ParameterizedTest
    @ValueSource(
        strings = {
          "ALTER TABLE t1 SET UNLOGGED; INSERT INTO t VALUES (1); ALTER TABLE t1 SET LOGGED",
          "CREATE TABLE t2 (LIKE t); INSERT INTO t2 VALUES (2); ALTER TABLE t ATTACH PARTITION t2 DEFAULT"
        })
    void tableIsSentAgainWhenAPartitionHasRowsThatNoCommandBrought(String load) {
      publisher.run(
          "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id)",
          "CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1)");
      String topic = "changes." + pipeline.name();
      pipeline.tables("t").messages(topic).save().awaitReady();

      publisher.run(load);

      assertThat(
              Inbox.of(pipeline.kafka(), topic).await(3).stream()
                  .map(it -> it.path("operation").asText()))
          .containsExactly("TRUNCATE", "TRUNCATE", "SNAPSHOT");
    }

    @Test
    void ownTopicIsRefusedAndALargeRowIsNamedUntilItFitsOrIsSkipped() throws Exception {
      publisher.run("CREATE TABLE t (id int PRIMARY KEY, v text)");
      pipeline.tables("t").save().awaitReady();
      Replica replica = pipeline.messages(pipeline.sharedTopic("catalog")).save();
      assertThat(replica.awaitReason("InvalidSpec").message()).contains("keeps for itself");
      String topic = "changes." + pipeline.name();
      replica.set("messages", Map.of("topic", topic)).save().awaitReady();
      Inbox inbox = Inbox.of(pipeline.kafka(), topic);

      publisher.run(
          "INSERT INTO t VALUES (1, 'small')",
          "INSERT INTO t VALUES (2, repeat('x', 2000000))",
          "INSERT INTO t VALUES (3, repeat('x', 9000000))",
          "ALTER TABLE t ADD w bytea",
          "INSERT INTO t VALUES (4, '', 'ab')");
      assertThat(replica.awaitReason("MessageTooLarge").message()).contains("(id = 2)");
      assertThat(inbox.all()).hasSize(2);
      pipeline.kafka().limitMessages(topic, 3_000_000);
      replica.annotate("retry", "1");
      Await.until(() -> assertThat(replica.status().message()).contains("(id = 3)"));
      replica.annotate(
          "skip", replica.status().message().replaceAll(".*broadsheet skip \\S+ '|'.*", ""));

      assertThat(inbox.awaitGists(5))
          .hasSize(5)
          .endsWith(
              "SKIPPED {'key':{'id':3}}",
              "INSERT {'key':{'id':4},'values':{'id':4,'v':'','w':'YWI='}}");
      pipeline.close();
      Await.until(
          () -> assertThat(pipeline.kafka().topics(".position." + replica.name() + ".")).isEmpty());
      assertThat(inbox.all()).hasSize(5);
    }
  }
}
