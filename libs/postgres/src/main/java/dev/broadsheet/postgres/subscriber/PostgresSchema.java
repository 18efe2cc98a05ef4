package dev.broadsheet.postgres.subscriber;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.SchemaEditor;
import dev.broadsheet.engine.subscriber.SubscriberColumns;
import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Constraint;
import dev.broadsheet.model.table.NameClashes;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.catalog.Layouts;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.expression.PostgresWriter;
import dev.broadsheet.postgres.object.PostgresObjects;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A subscriber's tables, as its open transaction sees them. */
public final class PostgresSchema implements SubscriberSchema {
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

  public PostgresSchema(Session session) {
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
    return Relation.exists(session, ForeignTables.name(table));
  }

  @Override
  public void requireFit(Table layout) {
    Target.find(session, layout, true);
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
  public long clear(TableName table, RowSet rows) {
    return session.change("DELETE FROM " + from(table, rows));
  }

  @Override
  public SchemaEditor editor() {
    return new PostgresEditor(session);
  }

  @Override
  public SubscriberColumns columns(Table layout) {
    return new PostgresColumns(session, layout);
  }

  /** A check folds case by itself, since its columns' collations may change under it. */
  @Override
  public Optional<SchemaObject.Script> script(TableName table, String name, Constraint constraint) {
    TableName own = ForeignTables.name(table);
    Constraint local =
        constraint.renamed(ForeignTables::name, ForeignTables::name, any -> ForeignTables::name);
    PostgresWriter writer =
        new PostgresWriter(ForeignTables::type, id -> own, PostgresWriter.Texts.AS_DECLARED);
    return Optional.ofNullable(local.reference())
        .map(
            it ->
                "FOREIGN KEY (%s) REFERENCES %s (%s) %s"
                    .formatted(
                        names(it.columns()),
                        Sql.name(it.parent()),
                        names(it.parentColumns()),
                        it.actions()))
        .or(
            () ->
                requireNonNull(local.check()).written(it -> "CHECK (" + writer.condition(it) + ")"))
        .map(
            it ->
                PostgresObjects.constraint(
                    Sql.name(own),
                    name,
                    it + (local.reference() != null && mustValidate(own) ? "" : " NOT VALID")));
  }

  private boolean mustValidate(TableName child) {
    return session.version() < 18
        && Relation.find(session, child).filter(Relation::isPartitioned).isPresent();
  }

  private static String names(List<String> columns) {
    return columns.stream().map(Sql::name).collect(joining(", "));
  }

  @Override
  public boolean speaks(String engine) {
    return engine.equals(Layouts.ENGINE);
  }

  /** A routine's body may name what is created after it. */
  @Override
  public void define(String schema, List<String> statements) {
    session.execute("SET LOCAL check_function_bodies = off");
    editor().run(schema, statements);
  }

  private String from(TableName table, RowSet rows) {
    Relation relation = Target.table(session, ForeignTables.name(table));
    return relation.ownRows()
        + " WHERE "
        + Target.condition(session, Attribute.of(session, relation.oid()), rows);
  }
}
