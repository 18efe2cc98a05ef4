package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.contract.DefinitionContract;

class TrackingDefinitionsIT extends DefinitionContract {
  TrackingDefinitionsIT() {
    super(SqlServer.TRACKING);
  }
}
