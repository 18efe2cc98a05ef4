package dev.broadsheet.system.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.RandomMigrations;
import dev.broadsheet.system.harness.TestEngine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Migrations in T-SQL, of the kinds that the server and the capture method allow. */
final class SqlServerMigrations extends RandomMigrations {
  private static final List<String> TYPES =
      List.of(
          "int", "int", "bigint", "nvarchar(max)", "varchar(4)", "varchar(30)", "numeric(8, 2)");

  private final TestEngine engine;

  SqlServerMigrations(long seed, Connection session, TestEngine engine) {
    super(seed, session);
    this.engine = engine;
    attempt("CREATE TYPE " + label() + "_code FROM varchar(8)");
    attempt("CREATE TABLE " + label() + "_a (" + key() + ", n int, s varchar(9))");
    attempt("CREATE UNIQUE INDEX one ON " + label() + "_a (n)");
    attempt("CREATE TABLE " + label() + "_b (" + key() + ", n int)");
    for (int i = 0; i < 6; i++) {
      attempt(write());
    }
  }

  static String tablesLike(String prefix) {
    return "SELECT name FROM sys.tables WHERE SCHEMA_NAME(schema_id) = 'dbo' AND is_ms_shipped = 0 AND LEFT(name, %d) = '%s'"
        .formatted(prefix.length(), prefix);
  }

  @Override
  protected String migration() {
    String table = table();
    String column = column(table);
    String alter = "ALTER TABLE " + table + " ";
    String type = random.nextInt(6) == 0 ? label() + "_code" : pick(TYPES);
    List<String> some =
        new ArrayList<>(
            List.of(
                alter + "ADD " + name("c") + " " + type + " NULL",
                alter + "ADD " + name("c") + " " + type + " NULL " + constraint() + " DEFAULT 1",
                alter + "ADD " + constraint() + " DEFAULT 2 FOR " + column,
                alter + "ADD " + constraint() + " UNIQUE (id, " + column + ")",
                alter + "DROP CONSTRAINT " + given("CONSTRAINT"),
                alter
                    + "DROP CONSTRAINT "
                    + any(
                        "SELECT name FROM sys.default_constraints WHERE parent_object_id = OBJECT_ID('"
                            + table
                            + "')"),
                "CREATE INDEX "
                    + name("i")
                    + " ON "
                    + table
                    + " ("
                    + column
                    + " DESC) INCLUDE (id)",
                "CREATE UNIQUE INDEX %s ON %s (%s) WHERE %3$s IS NOT NULL"
                    .formatted(name("i"), table, column),
                engine.dropIndex(table, given("INDEX")),
                tableChange(table)));
    if (engine.has(Capability.ALTERED_COLUMNS)) {
      some.add(alter + "DROP COLUMN " + column);
      some.add(alter + "ADD " + name("g") + " " + engine.computed("id * " + random.nextInt(9)));
      some.add(engine.retype(table, column, pick(TYPES)));
    }
    if (engine.has(Capability.RENAMED_COLUMNS)) {
      some.add(engine.renameColumn(table, column, name("c")));
    }
    if (engine.has(Capability.ADDED_NOT_NULL)) {
      some.add(alter + "ADD " + name("c") + " int NOT NULL " + constraint() + " DEFAULT 5");
      some.add(engine.requireValue(table, column));
    }
    return pick(some);
  }

  private String tableChange(String table) {
    String created = "CREATE TABLE " + name(label() + "_t") + " (" + key() + ", n int DEFAULT 3)";
    return pick(
        List.of(
            created,
            "DROP TABLE " + table + "; CREATE TABLE " + table + " (s varchar(9), " + key() + ")",
            created + "; DROP TABLE " + table,
            engine.has(Capability.RENAMED_TABLES)
                ? engine.renameTable(table, name(label() + "_t"))
                : created));
  }

  @Override
  protected String write() {
    String table = table();
    String some = " WHERE id % 3 = " + random.nextInt(3);
    List<String> columns = all(columns(table) + " AND is_computed = 0 ORDER BY column_id");
    return switch (random.nextInt(6)) {
      case 0 -> "DELETE FROM " + table + some;
      case 1 -> "UPDATE " + table + " SET " + column(table) + " = " + value() + some;
      default ->
          "INSERT INTO %s (id%s) VALUES (%d%s)"
              .formatted(
                  table,
                  columns.stream().map(it -> ", " + it).collect(joining()),
                  random.nextInt(100),
                  columns.stream().map(it -> ", " + value()).collect(joining()));
    };
  }

  private String value() {
    return random.nextInt(5) == 0 ? "NULL" : "'" + random.nextInt(12) + "'";
  }

  private String key() {
    return "id int CONSTRAINT " + name(label() + "_k") + " PRIMARY KEY";
  }

  private String constraint() {
    return "CONSTRAINT " + name(label() + "_c");
  }

  /**
   * A name that a statement of the history has given. Not every catalog has it as it was written.
   */
  private String given(String words) {
    Pattern name = Pattern.compile(words + " (\\w+)");
    List<String> names =
        name.matcher(String.join(" ", history()))
            .results()
            .map(it -> it.group(1))
            .filter(it -> !it.contains("_k"))
            .toList();
    return names.isEmpty() ? "nothing" : pick(names);
  }

  private String table() {
    return any(tablesLike(label() + "_"));
  }

  private String column(String table) {
    return any(columns(table));
  }

  private static String columns(String table) {
    return "SELECT name FROM sys.columns WHERE name <> 'id' AND object_id = OBJECT_ID('"
        + table
        + "')";
  }

  /** Each is a batch, since one that names a new column would not compile. */
  @Override
  protected void run(String statements) throws SQLException {
    Database.run(session, "BEGIN TRANSACTION");
    try {
      Database.run(session, statements.split("; "));
      Database.run(session, "COMMIT");
    } finally {
      Database.run(session, "IF @@TRANCOUNT > 0 ROLLBACK");
    }
  }

  @Override
  protected List<String> rows(String query) throws SQLException {
    return Database.rows(session, query);
  }
}
