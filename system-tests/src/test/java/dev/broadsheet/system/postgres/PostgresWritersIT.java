package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.MergeContract;
import dev.broadsheet.system.contract.PeerContract;
import dev.broadsheet.system.contract.WriteBackContract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class PostgresWritersIT {
  @Nested
  class Peers extends PeerContract {
    Peers() {
      super(Postgres.ENGINE);
    }

    @Test
    void widenedKeyKeepsTheWritesThatWereNotSentAndTakesNewValues() {
      nodes(
              2,
              List.of("t"),
              "CREATE TABLE t (id serial PRIMARY KEY, v text)",
              "INSERT INTO t (v) VALUES ('old')")
          .connect();
      mesh.pipeline(1)
          .whileCutOff(
              () -> {
                mesh.node(1).run("DELETE FROM t", "INSERT INTO t (v) VALUES ('narrow')");
                List.of(1, 2)
                    .forEach(id -> mesh.node(id).run("ALTER TABLE t ALTER id TYPE bigint"));
              });
      mesh.awaitRows("SELECT id, v FROM t", "20000000,narrow")
          .node(1)
          .run("INSERT INTO t (v) VALUES ('wide')");
      mesh.awaitRows("SELECT id, v FROM t", "20000000,narrow", "10000000000000,wide");
    }

    @Test
    void otherSpellingOfAnEqualKeyArrivesAndAReplacedTableStopsItsNode() {
      nodes(
              2,
              List.of("t"),
              "CREATE TABLE t (id numeric PRIMARY KEY)",
              "INSERT INTO t VALUES (1.0)")
          .connect();
      mesh.node(1).run("UPDATE t SET id = 1.00");
      mesh.awaitRows("SELECT id::text FROM t", "1.00");

      mesh.node(1)
          .transaction(
              "DROP TABLE t",
              "CREATE TABLE t (id numeric PRIMARY KEY)",
              "INSERT INTO t VALUES (2)");
      mesh.pipeline(1).awaitReason("WritesUnseen");
    }

    @Test
    void nodeThatJoinsWithRowsOfItsRangeNumbersPastThem() {
      String table = "CREATE TABLE t (id serial PRIMARY KEY)";
      nodes(1, List.of("t"), table, "INSERT INTO t VALUES (40000000), (40000001), (60000000)");
      mesh.add(2, engine.newSubscriber().run(table));
      mesh.link(1, 2).set("initialize", "Snapshot");
      mesh.connect().node(2).run("INSERT INTO t DEFAULT VALUES");

      mesh.awaitRows("SELECT id FROM t", "40000000", "40000001", "40000002", "60000000");
    }
  }

  @Nested
  class Queued extends WriteBackContract {
    Queued() {
      super(Postgres.ENGINE);
    }
  }

  @Nested
  class Merge extends MergeContract {
    Merge() {
      super(Postgres.ENGINE);
    }

    @Test
    void hubThatHasGivenOutItsSitesValuesIsRefused() {
      publisher.run(
          "CREATE TABLE n (id serial PRIMARY KEY)", "SELECT setval('n_id_seq', 25000000)");
      assertThat(pipeline.tables("n").save().awaitReason("IdentityRangeFull").message())
          .contains("larger spec.identityRange");

      pipeline.set("identityRange", 50_000_000).save().awaitReady();
      assertThat(publisher.number("SELECT nextval('n_id_seq')")).isEqualTo(25_000_001);
    }

    @Test
    void writeDuringTheLoadOfANewColumnDoesNotEmptyItAndDroppedOneStopsNothing() {
      Replica site = pipeline.subscribe(subscriber);
      publisher.run("INSERT INTO t SELECT n FROM generate_series(4, 40) n");
      site.awaitSame();
      pipeline.set("snapshot", Map.of("maxRowsPerSecond", 10)).save();
      publisher.run("ALTER TABLE t ADD c int DEFAULT 5");
      Await.until(
          () -> subscriber.run("UPDATE t SET b = 'site' WHERE id = 3 AND (c IS NULL OR c = 5)"));
      site.awaitRows("SELECT b, c FROM t WHERE id = 3", "site,5");
      Await.until(
          () ->
              assertThat(publisher.rows("SELECT b, c FROM t WHERE id = 3"))
                  .containsExactly("site,5"));

      pipeline.set("snapshot", null);
      site.awaitReady()
          .inOneGroup(
              () -> {
                subscriber.run("UPDATE t SET b = 'later' WHERE id = 2");
                publisher.run("ALTER TABLE t DROP c");
              });
      Await.until(
          () ->
              assertThat(publisher.rows("SELECT b FROM t WHERE id = 2")).containsExactly("later"));
    }

    @Test
    void siteKnowsOfAGapInItsTriggersThatTheHubMissedAndWhoseRemovalWasCutShort()
        throws SQLException {
      publisher.run("CREATE TABLE u (id int PRIMARY KEY)");
      Replica site = pipeline.tables("t", "u").subscribe(subscriber);
      int triggers = engine.triggers(subscriber);
      try (Connection hub = lock(publisher, "'watched'", "SHARE");
          Connection own = lock(subscriber, "'versions_' || 't'::regclass::oid", "ACCESS SHARE")) {
        pipeline.tables("u").save();
        Await.until(() -> assertThat(engine.triggers(subscriber)).isLessThan(triggers));
        subscriber.run("UPDATE t SET b = 'unseen' WHERE id = 1");
        pipeline.tables("t", "u").save();
        site.awaitReason("TableReplaced");
        assertThat(engine.triggers(publisher)).isEqualTo(triggers);
        hub.rollback();
        own.rollback();
      }

      site.annotate("reinitialize", "1")
          .awaitRows("SELECT b FROM t WHERE id = 1", "old")
          .awaitReady();
      subscriber.run("UPDATE t SET b = 'seen' WHERE id = 2");
      Await.until(
          () -> assertThat(publisher.rows("SELECT b FROM t WHERE id = 2")).containsExactly("seen"));
    }

    private static Connection lock(Database node, String name, String mode) throws SQLException {
      String table = node.rows("SELECT oid::regclass FROM pg_class WHERE relname = " + name).get(0);
      Connection connection = node.connect();
      connection.setAutoCommit(false);
      Database.run(connection, "LOCK " + table + " IN " + mode + " MODE");
      return connection;
    }

    @Test
    void siteOfAPublicationThatWasCreatedAgainStartsAfreshInItsRound() {
      Replica site = pipeline.subscribe(subscriber);
      subscriber.rows("SELECT setval(oid, 5000) FROM pg_class WHERE relname = 'round'");
      pipeline.recreate();
      site.awaitReason("PublicationReplaced");
      site.annotate("reinitialize", "1")
          .awaitReady()
          .inOneGroup(
              () -> {
                subscriber.run("UPDATE t SET b = 'site' WHERE id = 1");
                publisher.run("UPDATE t SET b = 'hub' WHERE id = 1");
              });

      site.awaitRows("SELECT b FROM t WHERE id = 1", "hub").awaitSame();
    }
  }
}
