package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.contract.DefinitionContract;

class CdcDefinitionsIT extends DefinitionContract {
  CdcDefinitionsIT() {
    super(SqlServer.CDC);
  }
}
