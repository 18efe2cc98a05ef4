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
class PostgresDiffContractsIT {
  @Nested
  class Rows extends RowsContract {
    Rows() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Lifecycle extends LifecycleContract {
    Lifecycle() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Definitions extends DefinitionContract {
    Definitions() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Selection extends SelectionContract {
    Selection() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Schema extends SchemaContract {
    Schema() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Repair extends RepairContract {
    Repair() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Shares extends ShareContract {
    Shares() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Deletions extends DeletionContract {
    Deletions() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Limits extends LimitsContract {
    Limits() {
      super(Postgres.DIFF);
    }
  }

  @Nested
  class Independence extends IndependenceContract {
    Independence() {
      super(Postgres.DIFF);
    }
  }
}
