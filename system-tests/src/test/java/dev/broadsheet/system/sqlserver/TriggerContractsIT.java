package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.contract.DefinitionContract;
import dev.broadsheet.system.contract.DeletionContract;
import dev.broadsheet.system.contract.IndependenceContract;
import dev.broadsheet.system.contract.LifecycleContract;
import dev.broadsheet.system.contract.RepairContract;
import dev.broadsheet.system.contract.RowsContract;
import dev.broadsheet.system.contract.SchemaContract;
import dev.broadsheet.system.contract.SelectionContract;
import dev.broadsheet.system.contract.ShareContract;
import org.junit.jupiter.api.Nested;

class TriggerContractsIT {
  @Nested
  class Rows extends RowsContract {
    Rows() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Lifecycle extends LifecycleContract {
    Lifecycle() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Definitions extends DefinitionContract {
    Definitions() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Selection extends SelectionContract {
    Selection() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Schema extends SchemaContract {
    Schema() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Repair extends RepairContract {
    Repair() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Shares extends ShareContract {
    Shares() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Deletions extends DeletionContract {
    Deletions() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Independence extends IndependenceContract {
    Independence() {
      super(SqlServer.TRIGGER);
    }
  }
}
