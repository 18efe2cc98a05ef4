package dev.broadsheet.postgres.subscriber;

import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.SubscriberColumns;
import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Ddl;
import dev.broadsheet.model.table.NameClashes;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.catalog.Layouts;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.catalog.TypeDefinitions;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Runs a definition's statements, for the objects that the subscriber does not have yet. */
final class PostgresSchema implements SubscriberSchema {
  /** An undefined function, object, table or schema; or a name that is taken. */
  private static final Set<String> MISSING_OR_TAKEN =
      Set.of("42883", "42704", "42P01", "3F000", "42P07");

  /** The tables that one is a partition of, and its own partitions. */
  private static final String PARTITION_LINE =
      """
      SELECT n.nspname, c.relname
      FROM to_regclass(?) AS t(oid),
           LATERAL (SELECT relid FROM pg_partition_ancestors(t.oid)
                    UNION SELECT relid FROM pg_partition_tree(t.oid)) AS line
      JOIN pg_class c ON c.oid = line.relid
      JOIN pg_namespace n ON n.oid = c.relnamespace
      """;

  private final Session session;

  PostgresSchema(Session session) {
    this.session = session;
  }

  @Override
  public void checkNames(List<TableDefinition> articles) {
    NameClashes clashes =
        new NameClashes(
            ForeignTables::name, ForeignTables::name, "keeps only the first 63 bytes of one");
    articles.forEach(article -> article.parts().forEach(clashes::admit));
  }

  @Override
  public boolean exists(TableName table) {
    return Relation.find(session, ForeignTables.name(table)).isPresent();
  }

  @Override
  public List<Column> describe(TableName table) {
    return Relation.find(session, ForeignTables.name(table)).stream()
        .flatMap(it -> Attribute.of(session, it.oid()).stream())
        .map(Attribute::column)
        .toList();
  }

  @Override
  public Predicate<TableName> aliases(TableName table) {
    TableName stored = ForeignTables.name(table);
    Set<TableName> names =
        new HashSet<>(
            session.query(
                PARTITION_LINE,
                row -> new TableName(row.getString(1), row.getString(2)),
                Sql.name(stored)));
    names.add(stored);
    return other -> names.contains(ForeignTables.name(other));
  }

  @Override
  public ColumnType textType(int length) {
    return new ColumnType(TypeKind.TEXT, "character varying(" + length + ")", length, 0);
  }

  @Override
  public boolean hasRows(TableName table, RowSet rows) {
    return session.test("EXISTS (SELECT FROM " + from(table, rows) + ")");
  }

  @Override
  public void checkTypes(TableDefinition definition) {
    ForeignTables.inDialect(definition).creation().stream()
        .filter(ddl -> ddl.kind() == Ddl.Kind.TYPE)
        .forEach(this::has);
  }

  @Override
  public long clear(TableName table, RowSet rows) {
    return session.change("DELETE FROM " + from(table, rows));
  }

  @Override
  public List<String> create(TableDefinition article) {
    TableDefinition definition = ForeignTables.inDialect(article);
    session.execute(PositionTable.LOCK_SCHEMA);
    List<String> leftOut = new ArrayList<>(definition.omissions());
    Set<TableName> created = new HashSet<>();
    for (Ddl ddl : definition.creation()) {
      TableName object = new TableName(ddl.schema(), ddl.name());
      if (ddl.kind() == Ddl.Kind.PROPERTY ? created.contains(object) : !has(ddl)) {
        run(ddl, definition, leftOut);
        if (ddl.kind() != Ddl.Kind.SCHEMA) {
          created.add(object);
        }
      }
    }
    return leftOut;
  }

  @Override
  public List<String> index(TableDefinition article) {
    TableDefinition definition = ForeignTables.inDialect(article);
    List<String> leftOut = new ArrayList<>();
    definition.indexes().forEach(ddl -> run(ddl, definition, leftOut));
    session.execute("ANALYZE " + Sql.name(definition.name()));
    return leftOut;
  }

  @Override
  public SubscriberColumns columns(Table layout) {
    return new PostgresColumns(session, layout);
  }

  @Override
  public boolean speaks(String engine) {
    return engine.equals(Layouts.ENGINE);
  }

  /** A routine's body may name what is created after it. */
  @Override
  public void define(String schema, List<String> statements) {
    Ddl creation = TypeDefinitions.schema(schema);
    if (!has(creation)) {
      session.execute(creation.sql());
    }
    session.execute("SET LOCAL check_function_bodies = off");
    statements.forEach(session::execute);
  }

  private String from(TableName table, RowSet rows) {
    Relation relation = Target.table(session, ForeignTables.name(table));
    return relation.ownRows()
        + " WHERE "
        + Target.condition(session, Attribute.of(session, relation.oid()), rows);
  }

  private boolean has(Ddl ddl) {
    String name = Sql.name(ddl.schema(), ddl.name());
    return switch (ddl.kind()) {
      case SCHEMA ->
          session.test("EXISTS (SELECT FROM pg_namespace WHERE nspname = ?::text)", ddl.name());
      case EXTENSION ->
          session.test("EXISTS (SELECT FROM pg_extension WHERE extname = ?::text)", ddl.name());
      case COLLATION -> session.test("to_regcollation(?) IS NOT NULL", name);
      case SEQUENCE -> session.test("to_regclass(?) IS NOT NULL", name);
      case TYPE -> hasSameType(ddl, name);
      case TABLE, PROPERTY, INDEX -> false;
    };
  }

  /** A type of the same name but another shape could round values. An enum only refuses them. */
  private boolean hasSameType(Ddl ddl, String name) {
    Optional<Map.Entry<Long, Boolean>> existing =
        session.first(
            "SELECT oid, typtype = 'e' FROM pg_type WHERE oid = to_regtype(?)",
            row -> Map.entry(row.getLong(1), row.getBoolean(2)),
            name);
    if (existing.isEmpty()) {
      return false;
    }
    Set<Ddl> own = new LinkedHashSet<>();
    new TypeDefinitions(session, own).addType(existing.get().getKey());
    if (!existing.get().getValue() && !own.contains(ddl)) {
      throw Reason.TypeMismatch.fault(
              "The subscriber's type " + name + " differs from the publisher's.",
              "Drop it, or define it as: " + ddl.sql() + ";")
          .exception();
    }
    return true;
  }

  private void run(Ddl ddl, TableDefinition definition, List<String> leftOut) {
    try {
      if (!ddl.optional()) {
        session.execute(ddl.sql());
      } else if (!session.attempt(MISSING_OR_TAKEN::contains, () -> executed(ddl))) {
        leftOut.add(
            "Not created, since the subscriber lacks something that it uses or has its name: "
                + ddl.sql());
      }
    } catch (ReplicationException e) {
      throw CommonFaults.cannotCreate(definition.name(), ddl.sql(), e);
    }
  }

  private boolean executed(Ddl ddl) {
    session.execute(ddl.sql());
    return true;
  }
}
