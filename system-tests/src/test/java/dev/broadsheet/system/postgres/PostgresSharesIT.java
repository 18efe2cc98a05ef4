package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.DeletionContract;
import dev.broadsheet.system.contract.ShareContract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class PostgresSharesIT {
  @Nested
  class Shares extends ShareContract {
    Shares() {
      super(Postgres.ENGINE);
    }

    /** Scenario 21. */
    @Test
    void volatileDefaultAndTruncateLeaveTheOtherPublishersRows() {
      subscriber.run(
          "CREATE TABLE sale (site varchar(9), id int, qty int, PRIMARY KEY (site, id))",
          "INSERT INTO sale SELECT site, id, id FROM unnest('{north,south}'::text[]) site, generate_series(1, 2) id");
      filter();
      Replica first = pipeline.replica(subscriber).set("initialize", "None").save().awaitReady();
      southern.replica(subscriber).set("initialize", "None").save().awaitReady();

      publisher.run("ALTER TABLE sale ADD luck float8 DEFAULT random()");
      first.awaitRows(
          "SELECT site, count(*), count(luck) FROM sale GROUP BY site", "north,2,2", "south,2,0");

      first.awaitReady();
      publisher.run("TRUNCATE sale");
      first.awaitRows(SALES, "south,1,1", "south,2,2");
    }

    @Test
    void truncateOfAShareThatIsNotKnownIsRecordedAndDeletesNothing() {
      southern.tables("sale").subscribe(subscriber);
      Replica first = pipeline.tables("sale").subscribe(subscriber);

      publisher.run("TRUNCATE sale");

      first.awaitRows(
          "SELECT operation, type, resolution FROM broadsheet.conflict",
          "TRUNCATE,SharedTable,Skipped");
      assertThat(subscriber.rows(SALES)).hasSize(4);
    }

    @Test
    void subscriptionThatIsCreatedAgainDoesNotRepeatItsRowsInATableWithoutAKey() {
      List.of(publisher, south)
          .forEach(it -> engine.allowKeyless(it.run("CREATE TABLE line (v text)"), "line"));
      publisher.run("INSERT INTO line VALUES ('north')");
      south.run("INSERT INTO line VALUES ('south')");
      Replica second = southern.tables("line").subscribe(subscriber);
      Replica first = pipeline.tables("line").subscribe(subscriber);
      southern.remove(second);
      first.awaitNotice("was also written");

      Replica again = second.declareAgain();
      again.awaitReason("TableNotEmpty");
      again.set("existingTables", "Replace").save().awaitReady();

      assertThat(subscriber.rows("SELECT v FROM line")).containsExactlyInAnyOrder("north", "south");
    }

    @Test
    void rowsOfASubscriptionThatWasDeletedAreNotTakenForItsNeighbours() throws IOException {
      filter();
      southern.subscribe(subscriber);
      Replica first = pipeline.subscribe(subscriber);
      southern.close();
      first.awaitRows("SELECT count(*) FROM broadsheet.position", "1");

      publisher.run("TRUNCATE sale");

      first.awaitRows(SALES, "south,1,1", "south,2,2");
    }
  }

  @Nested
  class Deletions extends DeletionContract {
    Deletions() {
      super(Postgres.ENGINE);
    }

    @Test
    void rowsOfADroppedPartitionThatCannotBeToldApartAreRecordedBeforeARepairDeletesThem()
        throws IOException {
      publisher.run(
          "CREATE TABLE event (id int PRIMARY KEY) PARTITION BY HASH (id)",
          "CREATE TABLE early PARTITION OF event FOR VALUES WITH (MODULUS 2, REMAINDER 0)",
          "CREATE TABLE late PARTITION OF event FOR VALUES WITH (MODULUS 2, REMAINDER 1)",
          "INSERT INTO event SELECT generate_series(1, 800)");
      Replica replica =
          pipeline
              .tables("event")
              .subscribe(subscriber.run("CREATE TABLE event (id int PRIMARY KEY)"));
      int dropped = (int) publisher.number("SELECT count(*) FROM early");

      publisher.run("DROP TABLE early", "ALTER TABLE event ADD note text");

      replica
          .awaitSame()
          .awaitRows(
              "SELECT count(DISTINCT subscriber_row::json ->> 'id') FROM broadsheet.conflict WHERE operation = 'DELETE'",
              "" + dropped);
      awaitCounts(replica, dropped, 0);
      Await.until(
          () ->
              assertThat(Files.readAllLines(Stack.LOG))
                  .anyMatch(
                      line ->
                          line.contains(replica.name())
                              && line.contains(dropped + " deleted")
                              && line.contains("broadsheet conflicts")));
    }

    @Test
    void skipPassesOnlyTheRowInConflictWhenAnArticleIsRemovedDuringItsTransaction() {
      publisher.run(
          "CREATE TABLE x (id int PRIMARY KEY)",
          "CREATE TABLE y (id int PRIMARY KEY, code int UNIQUE, body text)");
      Replica replica =
          pipeline
              .tables("x", "y")
              .replica(subscriber)
              .set("onConflict", "Skip")
              .save()
              .awaitReady();
      subscriber.run("INSERT INTO y VALUES (-1, 100, 'own')");
      String topic = pipeline.topic("commands");
      long before = pipeline.kafka().end(topic);

      publisher.transaction(
          "INSERT INTO x SELECT generate_series(1, 10)",
          "INSERT INTO y SELECT n, n, repeat(md5(n::text), 50) FROM generate_series(1, 90000) n");
      Await.until(() -> assertThat(pipeline.kafka().end(topic)).isGreaterThan(before + 10));
      pipeline.tables("y").save();

      replica
          .awaitRows("SELECT count(*) FROM y", "90000")
          .awaitRows("SELECT row_key, type FROM broadsheet.conflict", "(id = 100),DuplicateKey");
    }
  }
}
