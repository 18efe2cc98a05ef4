package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.contract.IndependenceContract;

class CdcIndependenceIT extends IndependenceContract {
  CdcIndependenceIT() {
    super(SqlServer.CDC);
  }
}
