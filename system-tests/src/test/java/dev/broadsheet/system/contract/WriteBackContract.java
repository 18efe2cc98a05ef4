package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queued updating: subscribers of a transactional publication that write too. */
public abstract class WriteBackContract extends Contract {
  private static final String ROWS = "SELECT id, v FROM t";

  protected WriteBackContract(TestEngine engine) {
    super(engine);
  }

  private Replica queued(String policy) {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(20))",
        "INSERT INTO t VALUES (1, 'old'), (2, 'old')");
    return pipeline
        .tables("t")
        .set("conflictPolicy", policy)
        .replica(subscriber)
        .set("writeBack", "Queued")
        .save()
        .awaitReady()
        .awaitSame();
  }

  private Replica conflict(Replica site) {
    return site.inOneGroup(
        () -> {
          subscriber.run("UPDATE t SET v = 'site' WHERE id = 1");
          publisher.run("UPDATE t SET v = 'publisher' WHERE id = 1");
        });
  }

  @Test
  void writesOfASiteThatWasCutOffReachThePublisherAndItsOtherSubscribers() {
    Replica site = queued(null);
    Replica other = pipeline.replica(engine.newSubscriber()).set("writeBack", "Queued").save();
    Replica reader = pipeline.subscribe(engine.newSubscriber());
    other.awaitReady();
    site.through(subscriber.with("port", Ports.free())).save().awaitReason("Unreachable");
    subscriber.transaction("INSERT INTO t VALUES (3, 'site')", "DELETE FROM t WHERE id = 2");
    publisher.run("INSERT INTO t VALUES (4, 'publisher')");
    site.through(subscriber).save();

    for (Replica each : List.of(site, other, reader)) {
      each.awaitRows(ROWS, "1,old", "3,site", "4,publisher").awaitSame();
    }
    assertThat(site.status().status("conflicts").asInt()).isZero();
  }

  @Test
  void deletionWaitsUntilTheSitesWritesHaveReachedThePublisher() {
    Replica site = queued(null).pause();
    subscriber.run("INSERT INTO t VALUES (3, 'last')");

    pipeline.whileCutOff(
        () -> {
          pipeline.remove(site);
          assertThat(site.awaitReason("UnsentWrites").message())
              .contains("The deletion waits", "abandon");
          assertThat(engine.triggers(subscriber)).isPositive();
        });

    Await.until(() -> assertThat(engine.footprint(subscriber)).isEmpty());
    assertThat(publisher.rows(ROWS)).contains("3,last");
  }

  @Test
  void siteThatIsAbandonedLosesItsTriggersAndKeepsItsRows() {
    Replica site = queued(null).pause();
    subscriber.run("INSERT INTO t VALUES (3, 'last')");

    pipeline.whileCutOff(
        () -> {
          pipeline.remove(site);
          site.awaitReason("UnsentWrites");
          pipeline.abandon(site);
        });

    assertThat(engine.footprint(subscriber)).isEmpty();
    assertThat(subscriber.rows(ROWS)).contains("3,last");
  }

  @Test
  void publisherNeverSeesHalfOfASitesTransaction() throws Exception {
    Bank.createTables(publisher);
    Replica site =
        pipeline.tables("bal").replica(subscriber).set("writeBack", "Queued").save().awaitReady();
    List<String> total = publisher.rows("SELECT sum(amount) FROM bal");
    try (Loop audit =
        Loop.reader(
            publisher,
            (connection, round) ->
                assertThat(Database.rows(connection, "SELECT sum(amount) FROM bal"))
                    .isEqualTo(total))) {
      try (Loop transfers =
          Loop.writer(
              subscriber,
              (connection, round) ->
                  Database.run(
                      connection,
                      "UPDATE bal SET amount = amount - 1 WHERE id = " + (1 + round % 3),
                      "UPDATE bal SET amount = amount + 1 WHERE id = " + (4 + round % 5)))) {
        transfers.awaitMore(300);
      }
      List<String> written = subscriber.rows("SELECT id, amount FROM bal");
      awaitAtPublisher("SELECT id, amount FROM bal", written.toArray(String[]::new));
      audit.awaitMore(1);
    }
    assertThat(site.awaitSame().status().status("conflicts").asInt()).isZero();
  }

  @ParameterizedTest
  @CsvSource({", publisher, Skipped", "SubscriberWins, site, Overwritten"})
  void losingSideIsPutRightAndItsRowKept(String policy, String winner, String resolution) {
    Replica site = conflict(queued(policy));

    awaitAtPublisher(
        "SELECT type, resolution FROM broadsheet.conflict", "UpdateUpdate," + resolution);
    site.awaitRows(ROWS, "1," + winner, "2,old").awaitSame();
    assertThat(
            publisher.rows("SELECT publisher_row, subscriber_row FROM broadsheet.conflict").get(0))
        .contains("\"site\"", "\"publisher\"");
    Await.until(() -> assertThat(site.status().status("conflicts").asInt()).isEqualTo(1));
  }

  @Test
  void conflictCanHaveTheSiteLoadedAgain() {
    Replica site = queued("Reinitialize");
    subscriber.run("ALTER TABLE t ADD local_only int", "UPDATE t SET local_only = 1 WHERE id = 2");
    conflict(site)
        .awaitRows("SELECT id, v, local_only FROM t", "1,publisher,null", "2,old,null")
        .awaitReady();

    subscriber.run("UPDATE t SET v = 'again' WHERE id = 1");
    awaitAtPublisher(ROWS, "1,again", "2,old");
    assertThat(publisher.rows("SELECT type FROM broadsheet.conflict"))
        .containsExactly("UpdateUpdate");
  }
}
