package dev.broadsheet.postgres.catalog;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.table.Ddl;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Collects the statements that create types and all they rest on, each after what it needs. */
public final class TypeDefinitions {
  private static final String TYPE =
      """
      SELECT n.nspname, t.typname, t.typtype, t.typrelid,
             coalesce((SELECT e.oid FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid),
                      (SELECT r.rngtypid FROM pg_range r WHERE r.rngmultitypid = t.oid))
      FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
      WHERE t.oid = ?::oid AND n.nspname NOT IN ('pg_catalog', 'information_schema')
      """;
  private static final String EXTENSION =
      """
      SELECT n.nspname, e.extname
      FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
      JOIN pg_namespace n ON n.oid = e.extnamespace
      WHERE d.classid = 'pg_type'::regclass AND d.objid = ?::oid AND d.deptype = 'e'
      """;
  private static final String DOMAIN =
      """
      SELECT t.typbasetype, format_type(t.typbasetype, t.typtypmod),
             CASE WHEN t.typcollation <> b.typcollation THEN t.typcollation ELSE 0::oid END
      FROM pg_type t JOIN pg_type b ON b.oid = t.typbasetype WHERE t.oid = ?::oid
      """;
  private static final String DOMAIN_RULES =
      """
      SELECT 'SET NOT NULL' FROM pg_type WHERE oid = ?::oid AND typnotnull
      UNION ALL
      SELECT 'SET DEFAULT ' || pg_get_expr(typdefaultbin, 0)
      FROM pg_type WHERE oid = ?::oid AND typdefaultbin IS NOT NULL
      UNION ALL
      SELECT format('ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid))
      FROM pg_constraint WHERE contypid = ?::oid AND contype = 'c' AND convalidated
      """;
  private static final String RANGE =
      """
      SELECT r.rngsubtype,
             CASE WHEN r.rngcollation <> s.typcollation THEN r.rngcollation ELSE 0::oid END,
             format('subtype = %s, multirange_type_name = %s',
                    format_type(r.rngsubtype, -1), format_type(r.rngmultitypid, -1))
             || CASE WHEN o.opcdefault THEN '' ELSE
                  format(', subtype_opclass = %s.%I', o.opcnamespace::regnamespace, o.opcname) END
      FROM pg_range r JOIN pg_type s ON s.oid = r.rngsubtype JOIN pg_opclass o ON o.oid = r.rngsubopc
      WHERE r.rngtypid = ?::oid
      """;

  /** The column that holds a locale has had three names, hence the detour through JSON. */
  private static final String COLLATION =
      """
      SELECT n.nspname, c.collname,
             format('provider = %s, locale = %L, deterministic = %s',
                    CASE c.collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
                    coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'collcollate'),
                    c.collisdeterministic::text)
             || coalesce(', rules = ' || quote_literal(j ->> 'collicurules'), '')
      FROM pg_collation c JOIN pg_namespace n ON n.oid = c.collnamespace, to_jsonb(c) AS j
      WHERE c.oid = ?::oid
      """;

  private final Session session;
  private final Set<Ddl> statements;

  /** Adds to a set that keeps its order. */
  public TypeDefinitions(Session session, Set<Ddl> statements) {
    this.session = session;
    this.statements = statements;
  }

  private record Type(TableName name, String kind, long relation, long element) {}

  /** A type that another is built on, with a collation or 0, and some SQL that says so. */
  private record Basis(long type, long collation, String sql) {}

  public static Ddl schema(String name) {
    return new Ddl(Ddl.Kind.SCHEMA, name, name, "CREATE SCHEMA " + Sql.name(name), false);
  }

  public void addSchema(String schema) {
    statements.add(schema(schema));
  }

  /** Adds what a column needs, and returns its name, type and collation as SQL. */
  public String addColumn(Attribute attribute) {
    addType(attribute.typeOid());
    return Sql.name(attribute.name())
        + " "
        + attribute.column().type().declaration()
        + collate(" COLLATE ", attribute.collation());
  }

  public void addType(long oid) {
    session
        .first(
            TYPE,
            row ->
                new Type(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3),
                    row.getLong(4),
                    row.getLong(5)),
            oid)
        .ifPresent(type -> add(oid, type));
  }

  private void add(long oid, Type type) {
    Optional<TableName> extension =
        session.first(EXTENSION, row -> new TableName(row.getString(1), row.getString(2)), oid);
    String name = Sql.name(type.name());
    if (extension.isPresent()) {
      TableName it = extension.get();
      add(
          Ddl.Kind.EXTENSION,
          it,
          "CREATE EXTENSION "
              + Sql.name(it.name())
              + " SCHEMA "
              + Sql.name(it.schema())
              + " CASCADE");
    } else if (type.element() != 0) {
      addType(type.element());
    } else if (type.kind().equals("e")) {
      String labels =
          session
              .texts(
                  "SELECT enumlabel FROM pg_enum WHERE enumtypid = ?::oid ORDER BY enumsortorder",
                  oid)
              .stream()
              .map(Sql::literal)
              .collect(joining(", "));
      add(Ddl.Kind.TYPE, type.name(), "CREATE TYPE " + name + " AS ENUM (" + labels + ")");
    } else if (type.kind().equals("c")) {
      String fields =
          Attribute.of(session, type.relation()).stream()
              .map(this::addColumn)
              .collect(joining(", "));
      add(Ddl.Kind.TYPE, type.name(), "CREATE TYPE " + name + " AS (" + fields + ")");
    } else if (type.kind().equals("r")) {
      Basis range =
          session
              .query(RANGE, row -> new Basis(row.getLong(1), row.getLong(2), row.getString(3)), oid)
              .get(0);
      addType(range.type());
      String options = range.sql() + collate(", collation = ", range.collation());
      add(Ddl.Kind.TYPE, type.name(), "CREATE TYPE " + name + " AS RANGE (" + options + ")");
    } else if (type.kind().equals("d")) {
      addDomain(oid, type.name());
    }
  }

  private void addDomain(long oid, TableName name) {
    Basis base =
        session
            .query(DOMAIN, row -> new Basis(row.getLong(1), row.getLong(3), row.getString(2)), oid)
            .get(0);
    addType(base.type());
    String sql =
        "CREATE DOMAIN "
            + Sql.name(name)
            + " AS "
            + base.sql()
            + collate(" COLLATE ", base.collation());
    add(Ddl.Kind.TYPE, name, sql);
    for (String rule : session.texts(DOMAIN_RULES, oid, oid, oid)) {
      String alter = "ALTER DOMAIN " + Sql.name(name) + " " + rule;
      statements.add(new Ddl(Ddl.Kind.PROPERTY, name.schema(), name.name(), alter, true));
    }
  }

  private String collate(String prefix, long oid) {
    if (oid == 0) {
      return "";
    }
    Map.Entry<TableName, String> collation =
        session
            .query(
                COLLATION,
                row ->
                    Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)),
                oid)
            .get(0);
    String name = Sql.name(collation.getKey());
    if (!collation.getKey().schema().equals("pg_catalog")) {
      add(
          Ddl.Kind.COLLATION,
          collation.getKey(),
          "CREATE COLLATION " + name + " (" + collation.getValue() + ")");
    }
    return prefix + name;
  }

  /** Adds a statement that the rows need, after its schema. */
  public void add(Ddl.Kind kind, TableName name, String sql) {
    addSchema(name.schema());
    statements.add(new Ddl(kind, name.schema(), name.name(), sql, false));
  }
}
