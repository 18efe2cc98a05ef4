package dev.broadsheet.system.postgres;

import dev.broadsheet.system.contract.IndependenceContract;

class PostgresIndependenceIT extends IndependenceContract {
  PostgresIndependenceIT() {
    super(Postgres.ENGINE);
  }
}
