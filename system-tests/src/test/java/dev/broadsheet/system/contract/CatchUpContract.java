package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Bank;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

/** What a schedule asks of a capture method. */
public abstract class CatchUpContract extends Contract {
  /** Half a day from now. */
  protected static final String LATER =
      "0 " + LocalTime.now(ZoneOffset.UTC).plusHours(12).getHour() + " * * *";

  protected CatchUpContract(TestEngine engine) {
    super(engine);
  }

  @Test
  void captureCatchesUpUnderLoadForASnapshotOrOnRequestAndDisconnects() throws Exception {
    Bank.create(pipeline, publisher).set("schedule", LATER).save().awaitReason("Waiting");
    Replica replica;

    try (Loop transfers = Bank.transfers(publisher)) {
      transfers.awaitMore(20);
      replica = pipeline.subscribe(subscriber);
      awaitDisconnected();
      long written = publisher.number("SELECT count(*) FROM ledger");
      assertThat(subscriber.number("SELECT count(*) FROM ledger")).isLessThan(written);

      pipeline.annotate("sync", "1");

      try (Loop auditor = Bank.auditor(subscriber)) {
        Await.until(
            () ->
                assertThat(subscriber.number("SELECT count(*) FROM ledger"))
                    .isGreaterThanOrEqualTo(written));
        auditor.awaitMore(2);
      }
      awaitDisconnected();
    }

    assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
    replica.awaitSame();
    Await.until(() -> assertThat(replica.status().phase()).isEqualTo("Scheduled"));
    Await.until(() -> assertThat(pipeline.status().isReady()).isTrue());
  }

  protected void awaitDisconnected() {
    Await.until(
        () -> {
          assertThat(pipeline.status().reason()).isEqualTo("Waiting");
          assertThat(engine.connections(publisher)).isZero();
        });
  }
}
