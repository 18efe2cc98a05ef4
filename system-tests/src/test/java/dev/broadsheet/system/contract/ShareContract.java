package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Two publishers that feed one table. Each has the rows of one site, and so its own half of the
 * key.
 */
public abstract class ShareContract extends Contract {
  protected static final String SALES = "SELECT site, id, qty FROM sale";
  private static final String TABLE =
      "CREATE TABLE sale (site varchar(9), id int, qty int, PRIMARY KEY (site, id))";

  protected Database south;
  protected Pipeline southern;

  protected ShareContract(TestEngine engine) {
    super(engine);
  }

  @BeforeEach
  void createSales() {
    south = engine.newPublisher();
    southern = new Pipeline(stack, south);
    publisher.run(TABLE, "INSERT INTO sale VALUES ('north', 1, 1), ('north', 2, 2)");
    south.run(TABLE, "INSERT INTO sale VALUES ('south', 1, 1), ('south', 2, 2)");
  }

  @AfterEach
  void deleteSouthern() throws IOException {
    if (southern != null) {
      southern.close();
    }
  }

  /** Gives each article the filter that selects its site's rows. */
  protected void filter() {
    pipeline.article("sale", Map.of("filter", "site = 'north'"));
    southern.article("sale", Map.of("filter", "site = 'south'"));
  }

  @Test
  void loadsValidationsRepairsAndReloadsKeepToTheFilter() {
    filter();
    subscriber.run(TABLE, "INSERT INTO sale VALUES ('south', 9, 9)");
    Replica second =
        southern.replica(subscriber).set("existingTables", "Replace").save().awaitReady();
    Replica first = pipeline.subscribe(subscriber);
    String[] all = {"north,1,1", "north,2,2", "south,1,1", "south,2,2"};
    first.awaitRows(SALES, all);

    subscriber.run(
        "UPDATE sale SET qty = 0 WHERE id = 1",
        "INSERT INTO sale VALUES ('north', 3, 3), ('south', 3, 3)");
    assertThat(first.check("validate", "1").path("differingRows").asInt()).isEqualTo(2);
    assertThat(first.check("repair", "2").path("repairedRows").asInt()).isEqualTo(2);
    first.awaitRows(SALES, "north,1,1", "north,2,2", "south,1,0", "south,2,2", "south,3,3");

    subscriber.run("ALTER TABLE sale ADD own int", "UPDATE sale SET own = 1");
    second
        .annotate("reinitialize", "1")
        .awaitRows(SALES, all)
        .awaitRows("SELECT site FROM sale WHERE own = 1", "north", "north");
    assertThat(first.awaitReady().status().status("notices")).isEmpty();
  }

  @Test
  void replacingTakesOnlyItsOwnRowsFromATableThatAnotherFeeds() {
    filter();
    southern.subscribe(subscriber);
    subscriber.run("INSERT INTO sale VALUES ('north', 9, 9)");
    Replica first = pipeline.replica(subscriber).save();
    first.awaitReason("TableNotEmpty");

    first
        .set("existingTables", "Replace")
        .save()
        .awaitRows(SALES, "north,1,1", "north,2,2", "south,1,1", "south,2,2");
  }

  @Test
  void nothingIsDeletedUntilTheSharesAreSeparated() {
    Replica second = southern.tables("sale").subscribe(subscriber);
    Replica first =
        pipeline
            .tables("sale")
            .replica(subscriber)
            .set("existingTables", "Replace")
            .save()
            .awaitReady();
    first.awaitNotice("is also written by the Subscription", second.name(), "filter", "constants");
    second.awaitNotice("is also written by the Subscription", first.name());

    publisher.run("DELETE FROM sale WHERE id = 2");
    first.awaitRows(SALES, "north,1,1", "south,1,1", "south,2,2");
    subscriber.run(
        "INSERT INTO sale VALUES ('north', 3, 3)",
        "UPDATE sale SET qty = 0 WHERE site = 'north' AND id = 1");
    assertThat(first.check("repair", "1").path("repairedRows").asInt()).isEqualTo(1);
    subscriber.run("DELETE FROM sale WHERE site = 'north' AND id = 1");
    first
        .annotate("reinitialize", "1")
        .awaitRows(SALES, "north,1,1", "north,3,3", "south,1,1", "south,2,2")
        .awaitReady();

    filter();
    pipeline.save();
    southern.save();
    first.awaitRows(SALES, "north,1,1", "south,1,1", "south,2,2");
    Await.until(() -> assertThat(first.status().status("notices")).isEmpty());
    Await.until(() -> assertThat(second.status().status("notices")).isEmpty());
  }

  @Test
  void rowsOfASubscriptionThatHasGoneStayUntilARepairIsAskedFor() {
    Replica second = southern.tables("sale").subscribe(subscriber);
    Replica first = pipeline.tables("sale").subscribe(subscriber);
    southern.remove(second);
    first.awaitNotice("was also written by the Subscription", second.name(), "repair");

    subscriber.run("DELETE FROM sale WHERE site = 'north'");
    first
        .annotate("reinitialize", "1")
        .awaitRows(SALES, "north,1,1", "north,2,2", "south,1,1", "south,2,2")
        .awaitReady();

    assertThat(first.check("repair", "1").path("repairedRows").asInt()).isEqualTo(2);
    Await.until(() -> assertThat(first.status().status("notices")).isEmpty());
  }

  @Test
  void firstCopyOverwritesNoRowOfAnotherThatHasItsKey() {
    south.run("INSERT INTO sale VALUES ('north', 1, 7)");
    southern.tables("sale").subscribe(subscriber);
    Replica first = pipeline.tables("sale").replica(subscriber).save();
    assertThat(first.awaitReason("SharedTable").message()).contains("constants");

    first.annotate("reinitialize", "1");
    Await.until(
        () ->
            assertThat(subscriber.rows("SELECT name FROM broadsheet.state"))
                .anyMatch(it -> it.endsWith("reinitialize")));
    first.awaitReason("SharedTable");
    assertThat(subscriber.rows(SALES)).contains("north,1,7");

    first.check("repair", "1");
    first.awaitRows(SALES, "north,1,1", "north,2,2", "south,1,1", "south,2,2");
  }

  @Test
  void refreshOfAShareThatIsNotKnownBringsItsChangesAndDeletesNothing() {
    southern.tables("sale").subscribe(subscriber);
    Replica first =
        pipeline.tables("sale").set("capture", null).set("type", "Snapshot").subscribe(subscriber);

    publisher.run("UPDATE sale SET qty = 5");
    pipeline.annotate("sync", "1");

    first.awaitRows(SALES, "north,1,5", "north,2,5", "south,1,1", "south,2,2").awaitReady();
  }

  @Test
  void constantsTellApartRowsThatHaveTheSameKey() {
    String table = "CREATE TABLE item (id int PRIMARY KEY, v int)";
    publisher.run(table, "INSERT INTO item VALUES (1, 1), (2, 2)");
    south.run(table, "INSERT INTO item VALUES (1, 10), (2, 20)");
    Replica first = withConstant(pipeline, "north");
    Replica second = withConstant(southern, "it's south");
    String items = "SELECT origin, id, v FROM item";

    publisher.run("UPDATE item SET v = 3 WHERE id = 1", "DELETE FROM item WHERE id = 2");
    south.run("UPDATE item SET id = 3 WHERE id = 1");
    String[] all = {"north,1,3", "it's south,2,20", "it's south,3,10"};
    first.awaitRows(items, all);

    subscriber.run("INSERT INTO item (origin, id, v) VALUES ('north', 2, 0)");
    assertThat(second.check("validate", "1").path("result").asText()).isEqualTo("Match");
    first.annotate("reinitialize", "1").awaitRows(items, all);
  }

  private Replica withConstant(Pipeline from, String origin) {
    return from.tables("item")
        .replica(subscriber)
        .set(
            "mappings",
            List.of(Map.of("schema", engine.schema(), "constants", Map.of("origin", origin))))
        .save()
        .awaitReady();
  }

  @Test
  void columnThatOnePublisherAddsChangesNoRowOfTheOthers() {
    filter();
    Replica second = southern.subscribe(subscriber);
    Replica first = pipeline.subscribe(subscriber);
    String tiers = "SELECT site, id, tier FROM sale";

    publisher.run("ALTER TABLE sale ADD tier int NOT NULL DEFAULT 3");
    first.awaitRows(tiers, "north,1,3", "north,2,3", "south,1,null", "south,2,null");

    south.run(
        "ALTER TABLE sale ADD tier int NOT NULL DEFAULT 4",
        "INSERT INTO sale VALUES ('south', 3, 3, 5)");
    second.awaitRows(tiers, "north,1,3", "north,2,3", "south,1,4", "south,2,4", "south,3,5");
  }

  @Test
  void columnStaysUntilTheLastPublisherHasDroppedIt() {
    engine.require(Capability.ALTERED_COLUMNS);
    filter();
    Replica second = southern.subscribe(subscriber);
    Replica first = pipeline.subscribe(subscriber);

    publisher.run("ALTER TABLE sale DROP COLUMN qty", "INSERT INTO sale VALUES ('north', 3)");
    first.awaitRows("SELECT id FROM sale WHERE site = 'north'", "1", "2", "3").awaitReady();
    assertThat(subscriber.rows(SALES + " WHERE site = 'south'"))
        .containsExactlyInAnyOrder("south,1,1", "south,2,2");

    south.run("ALTER TABLE sale DROP COLUMN qty");
    second.awaitRows("SELECT * FROM sale WHERE id = 1", "north,1", "south,1");
  }

  /** A refresh is a truncation and then the rows. */
  @Test
  void truncationEmptiesOnlyItsShare() {
    filter();
    southern.subscribe(subscriber);
    Replica first = pipeline.set("capture", null).set("type", "Snapshot").subscribe(subscriber);

    publisher.run("DELETE FROM sale WHERE id = 1");
    pipeline.annotate("sync", "1");

    first.awaitRows(SALES, "north,2,2", "south,1,1", "south,2,2");
  }
}
