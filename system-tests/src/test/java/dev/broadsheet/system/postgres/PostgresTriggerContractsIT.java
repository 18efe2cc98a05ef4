package dev.broadsheet.system.postgres;

import dev.broadsheet.system.contract.DefinitionContract;
import dev.broadsheet.system.contract.DeletionContract;
import dev.broadsheet.system.contract.IndependenceContract;
import dev.broadsheet.system.contract.LifecycleContract;
import dev.broadsheet.system.contract.LimitsContract;
import dev.broadsheet.system.contract.RepairContract;
import dev.broadsheet.system.contract.RowsContract;
import dev.broadsheet.system.contract.SchemaContract;
import dev.broadsheet.system.contract.SelectionContract;
import dev.broadsheet.system.contract.ShareContract;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("thorough")
class PostgresTriggerContractsIT {
  @Nested
  class Rows extends RowsContract {
    Rows() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Lifecycle extends LifecycleContract {
    Lifecycle() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Definitions extends DefinitionContract {
    Definitions() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Selection extends SelectionContract {
    Selection() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Schema extends SchemaContract {
    Schema() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Repair extends RepairContract {
    Repair() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Shares extends ShareContract {
    Shares() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Deletions extends DeletionContract {
    Deletions() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Limits extends LimitsContract {
    Limits() {
      super(Postgres.TRIGGER);
    }
  }

  @Nested
  class Independence extends IndependenceContract {
    Independence() {
      super(Postgres.TRIGGER);
    }
  }
}
