package dev.broadsheet.system.postgres;

import dev.broadsheet.system.contract.DefinitionContract;

class PostgresDefinitionsIT extends DefinitionContract {
  PostgresDefinitionsIT() {
    super(Postgres.ENGINE);
  }
}
