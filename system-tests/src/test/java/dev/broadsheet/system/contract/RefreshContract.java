package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Publications of the type Snapshot. */
public abstract class RefreshContract extends Contract {
  protected RefreshContract(TestEngine engine) {
    super(engine);
  }

  @BeforeEach
  void chooseType() {
    pipeline.set("type", "Snapshot");
  }

  @Test
  void readersSeeTheOldCopyOrTheNewWhichReplacesTheirOwnEdits() throws Exception {
    Replica replica = Bank.create(pipeline, publisher).subscribe(subscriber).awaitSame();
    subscriber.run("UPDATE bal SET id = -1 WHERE id = 200");

    try (Loop auditor = Bank.auditor(subscriber);
        Loop transfers = Bank.transfers(publisher)) {
      for (int round = 0; round < 3; round++) {
        transfers.awaitMore(20);
        long written = publisher.number("SELECT count(*) FROM ledger");
        pipeline.annotate("sync", "round " + round);
        Await.until(
            () ->
                assertThat(subscriber.number("SELECT count(*) FROM ledger"))
                    .isGreaterThanOrEqualTo(written));
      }
      auditor.awaitMore(2);
    }

    pipeline.annotate("sync", "last");
    replica.awaitSame();
    Await.until(
        () ->
            assertThat(pipeline.status().message())
                .contains("sync publication " + pipeline.name()));
    assertThat(engine.footprint(publisher)).isEmpty();
    Await.until(() -> assertThat(engine.connections(publisher)).isZero());
  }

  @Test
  void newSubscriberGetsTheLastCopyAndOnlyTheScheduleOrAnEditMakesAnother() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    pipeline.tables("t").save().awaitReady();
    publisher.run(
        "ALTER TABLE t ADD v int",
        "INSERT INTO t VALUES (2, 2)",
        "CREATE TABLE u (id int)",
        "INSERT INTO u VALUES (1)");

    Replica replica = pipeline.annotate("retry", "1").subscribe(subscriber);
    assertThat(subscriber.rows("SELECT * FROM t")).containsExactly("1");

    pipeline.tables("t", "u").save();
    replica.awaitSame();

    publisher.run("DELETE FROM t", "INSERT INTO u VALUES (1)");
    pipeline.set("schedule", "* * * * *").save();
    replica.awaitSame();
  }
}
