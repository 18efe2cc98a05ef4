package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.CatchUpContract;
import dev.broadsheet.system.contract.RefreshContract;
import dev.broadsheet.system.contract.ScheduleContract;
import dev.broadsheet.system.harness.Await;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PostgresTimesIT {
  @Nested
  class Log extends ScheduleContract {
    Log() {
      super(Postgres.ENGINE);
    }
  }

  @Nested
  @Tag("thorough")
  class Trigger extends CatchUpContract {
    Trigger() {
      super(Postgres.TRIGGER);
    }

    @Test
    void shortRunLeavesNothingInTheQueue() {
      publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
      pipeline.tables("t").set("schedule", LATER).save();
      awaitDisconnected();
      publisher.run("INSERT INTO t VALUES (1)");
      String queue =
          publisher.rows("SELECT oid::regclass FROM pg_class WHERE relname = 'queue'").get(0);
      assertThat(publisher.rows("SELECT 1 FROM " + queue)).hasSize(1);

      pipeline.annotate("sync", "1");

      Await.until(() -> assertThat(publisher.rows("SELECT 1 FROM " + queue)).isEmpty());
    }
  }

  @Nested
  class Refresh extends RefreshContract {
    Refresh() {
      super(Postgres.ENGINE);
    }
  }
}
