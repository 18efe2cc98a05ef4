package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.contract.IndependenceContract;

class TrackingIndependenceIT extends IndependenceContract {
  TrackingIndependenceIT() {
    super(SqlServer.TRACKING);
  }
}
