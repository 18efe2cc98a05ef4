package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.contract.LimitsContract;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("thorough")
class SqlServerLimitsIT {
  @Nested
  class Cdc extends LimitsContract {
    Cdc() {
      super(SqlServer.CDC);
    }
  }

  @Nested
  class Tracking extends LimitsContract {
    Tracking() {
      super(SqlServer.TRACKING);
    }
  }

  @Nested
  class Trigger extends LimitsContract {
    Trigger() {
      super(SqlServer.TRIGGER);
    }
  }

  @Nested
  class Diff extends LimitsContract {
    Diff() {
      super(SqlServer.DIFF);
    }
  }

  @Nested
  class Log extends LimitsContract {
    Log() {
      super(SqlServer.LOG);
    }
  }
}
