package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.contract.MigrationsContract;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.RandomMigrations;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;

class SqlServerMigrationsIT extends MigrationsContract {
  SqlServerMigrationsIT() {
    super(List.of(SqlServer.values()));
  }

  @Override
  protected RandomMigrations migrations(long seed, Connection session) {
    return new SqlServerMigrations(seed, session, engine);
  }

  @Override
  protected String schemaOf(RandomMigrations migrations) {
    return "dbo";
  }

  @Override
  protected List<String> tables(Database publisher) {
    return publisher.rows(SqlServerMigrations.tablesLike("s"));
  }

  @Override
  protected String rowsOf(String table) {
    return "SELECT * FROM " + table;
  }

  @Override
  protected List<String> account(Database database, Database publisher) {
    List<String> kept = new ArrayList<>(tables(database));
    kept.removeAll(tables(publisher));
    return engine.schemaOf(database).stream()
        .filter(line -> kept.stream().noneMatch(it -> line.startsWith(it + ",")))
        .toList();
  }
}
