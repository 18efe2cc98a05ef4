package dev.broadsheet.sqlserver.object;

import dev.broadsheet.model.object.ObjectKind;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Relationship;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes foreign keys and checks so that they hold for a subscriber's own writes, but not for
 * replicated rows or those that it has.
 */
record Constraints(Session session, ObjectPlan plan, Map<String, List<TableName>> known) {
  private static final String CHECKS =
      """
      SELECT OBJECT_SCHEMA_NAME(parent_object_id), OBJECT_NAME(parent_object_id), name, definition
      FROM sys.check_constraints
      WHERE is_disabled = 0 AND  parent_object_id IN (SELECT object_id FROM sys.tables)
      """;

  Stream<SchemaObject> read() {
    Stream<SchemaObject> keys = Relationship.all(session).stream().map(Constraints::foreignKey);
    return Stream.concat(
            keys, session.query(CHECKS, this::check).stream().flatMap(Optional::stream))
        .filter(it -> plan.asksFor(it.kind(), it.name()));
  }

  private static SchemaObject foreignKey(Relationship key) {
    return constraint(
        ObjectKind.FOREIGN_KEY,
        key.child(),
        key.name(),
        "FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s NOT FOR REPLICATION"
            .formatted(
                Sql.names(key.childColumns()),
                Sql.name(key.parent()),
                Sql.names(key.parentColumns()),
                key.onDelete(),
                key.onUpdate()),
        new SchemaObject.Uses(
            List.of(key.child(), key.parent()),
            Stream.concat(key.childColumns().stream(), key.parentColumns().stream()).toList(),
            false));
  }

  /** Without VIEW DEFINITION it has no text. */
  private Optional<SchemaObject> check(ResultSet row) throws SQLException {
    if (row.getString(4) == null) {
      return Optional.empty();
    }
    TableName table = new TableName(row.getString(1), row.getString(2));
    ModuleText text = new ModuleText(row.getString(4));
    return Optional.of(
        constraint(
            ObjectKind.CHECK,
            table,
            row.getString(3),
            "CHECK NOT FOR REPLICATION (" + text.sql() + ")",
            new SchemaObject.Uses(
                Stream.concat(Stream.of(table), text.mentions("", known).stream()).toList(),
                text.names(),
                true)));
  }

  private static SchemaObject constraint(
      ObjectKind kind, TableName table, String name, String definition, SchemaObject.Uses uses) {
    String alter = "ALTER TABLE " + Sql.name(table);
    String catalog = kind == ObjectKind.CHECK ? "sys.check_constraints" : "sys.foreign_keys";
    String drop =
        "IF EXISTS (SELECT 1 FROM "
            + catalog
            + " WHERE parent_object_id = OBJECT_ID("
            + Sql.literal(Sql.name(table))
            + ") AND name = "
            + Sql.literal(name)
            + ") "
            + alter
            + " DROP CONSTRAINT "
            + Sql.name(name);
    return new SchemaObject(
        Shape.ENGINE,
        kind,
        table,
        name,
        new SchemaObject.Script(
            List.of(alter + " WITH NOCHECK ADD CONSTRAINT " + Sql.name(name) + " " + definition),
            List.of(),
            List.of(),
            drop),
        "",
        uses);
  }
}
