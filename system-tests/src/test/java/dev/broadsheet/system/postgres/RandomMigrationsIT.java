package dev.broadsheet.system.postgres;

import dev.broadsheet.system.contract.MigrationsContract;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.RandomMigrations;
import java.sql.Connection;
import java.util.List;

class RandomMigrationsIT extends MigrationsContract {
  private static final String TABLES =
      "SELECT oid::regclass FROM pg_class WHERE relkind IN ('r', 'p') AND NOT relispartition AND relnamespace::regnamespace::text ~ '^\"?s\\d'";

  /**
   * Subscribers keep what has been dropped, and get no type that no table uses. Whether a child
   * also declares what it inherits is not always followed.
   */
  private static final String TIDY =
      """
      DO $$ DECLARE it text; BEGIN
        FOR it IN SELECT format('%%s.%%s', relnamespace::regnamespace, relname) FROM pg_class
          WHERE relkind IN ('r', 'p') AND NOT relispartition AND relnamespace::regnamespace::text ~ '^s\\d' LOOP
          IF it <> ALL ('{%s}') THEN EXECUTE 'DROP TABLE IF EXISTS ' || it || ' CASCADE'; END IF;
        END LOOP;
        FOR it IN SELECT t.oid::regtype FROM pg_type t LEFT JOIN pg_class c ON c.oid = typrelid
          WHERE typnamespace::regnamespace::text ~ '^s\\d' AND (typtype IN ('e', 'd') OR relkind = 'c') LOOP
          BEGIN EXECUTE 'DROP TYPE ' || it; EXCEPTION WHEN dependent_objects_still_exist THEN NULL; END;
        END LOOP;
        UPDATE pg_attribute SET attislocal = false WHERE attinhcount > 0 AND attislocal;
        UPDATE pg_constraint SET conislocal = false WHERE coninhcount > 0 AND conislocal AND contype = 'n';
      END $$""";

  RandomMigrationsIT() {
    super(Postgres.methods());
  }

  @Override
  protected RandomMigrations migrations(long seed, Connection session) {
    return new PostgresMigrations(seed, session);
  }

  @Override
  protected String schemaOf(RandomMigrations migrations) {
    return migrations.label();
  }

  @Override
  protected List<String> tables(Database publisher) {
    return publisher.rows(TABLES);
  }

  @Override
  protected String rowsOf(String table) {
    return "SELECT to_jsonb(it)::text FROM " + table + " it";
  }

  @Override
  protected List<String> account(Database database, Database publisher) {
    if (engine == Postgres.DIFF) {
      // It makes plain tables of these, so only their rows are compared.
      publisher
          .rows(TABLES + " AND relkind = 'p'")
          .forEach(it -> publisher.run("DROP TABLE " + it));
    }
    return SchemaDump.of(database.run(TIDY.formatted(String.join(",", tables(publisher)))));
  }
}
