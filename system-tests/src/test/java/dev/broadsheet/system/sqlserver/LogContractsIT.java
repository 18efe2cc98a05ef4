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

class LogContractsIT {
  @Nested
  class Rows extends RowsContract {
    Rows() {
      super(SqlServer.LOG);
    }
  }

  @Nested
  class Lifecycle extends LifecycleContract {
    Lifecycle() {
      super(SqlServer.LOG);
    }
  }

  @Nested
  class Definitions extends DefinitionContract {
    Definitions() {
      super(SqlServer.LOG);
    }
  }

  @Nested
  class Selection extends SelectionContract {
    Selection() {
      super(SqlServer.LOG);
    }
  }

  @Nested
  class Schema extends SchemaContract {
    Schema() {
      super(SqlServer.LOG);
    }
  }

  @Nested
  class Repair extends RepairContract {
    Repair() {
      super(SqlServer.LOG);
    }
  }

  @Nested
  class Shares extends ShareContract {
    Shares() {
      super(SqlServer.LOG);
    }
  }

  @Nested
  class Deletions extends DeletionContract {
    Deletions() {
      super(SqlServer.LOG);
    }
  }

  @Nested
  class Independence extends IndependenceContract {
    Independence() {
      super(SqlServer.LOG);
    }
  }
}
