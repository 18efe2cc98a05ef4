package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.contract.DeletionContract;
import dev.broadsheet.system.contract.ShareContract;
import org.junit.jupiter.api.Nested;

class TrackingSharesIT {
  @Nested
  class Shares extends ShareContract {
    Shares() {
      super(SqlServer.TRACKING);
    }
  }

  @Nested
  class Deletions extends DeletionContract {
    Deletions() {
      super(SqlServer.TRACKING);
    }
  }
}
