package dev.broadsheet.postgres.catalog;

import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.session.Session;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads what is published though no table need use it: sequences, and the types and extensions of a
 * schema whose views or routines are. The catalog does not say which of those a routine's text
 * uses.
 */
public final class LoneDefinitions {
  private static final String EXTENSIONS =
      "SELECT e.oid FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace WHERE nspname = ?::text ORDER BY 1";

  private static final String TYPES =
      """
      SELECT t.oid FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace LEFT JOIN pg_class c ON c.oid = typrelid
      WHERE nspname = ?::text AND (typtype IN ('e', 'd', 'r') OR relkind = 'c')
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_type'::regclass AND objid = t.oid AND deptype = 'e')
      ORDER BY 1
      """;

  private final Session session;
  private final PublicationPlan plan;
  private List<Object> readAt = List.of();
  private List<TableDefinition> types = List.of();

  public LoneDefinitions(Session session, PublicationPlan plan) {
    this.session = session;
    this.plan = plan;
  }

  /** Takes what changes with any type. */
  public List<TableDefinition> read(String stamp) {
    List<String> schemas = plan.objects().wholeSchemas();
    List<Object> now = List.of(stamp, schemas.stream().map(it -> oids(EXTENSIONS, it)).toList());
    if (!now.equals(readAt)) {
      types = schemas.stream().map(this::typesOf).filter(TableDefinition::standsAlone).toList();
      readAt = now;
    }
    return plan.wholeSchemas().isEmpty()
        ? types
        : Stream.concat(SequenceDefinitions.alone(session, plan).stream(), types.stream()).toList();
  }

  private TableDefinition typesOf(String schema) {
    Elements elements = new Elements(session);
    oids(EXTENSIONS, schema).forEach(it -> elements.add("pg_extension", it));
    oids(TYPES, schema).stream()
        .filter(this::needsNoTable)
        .forEach(it -> elements.add("pg_type", it));
    return TableDefinition.alone(new TableName(schema, PublicationPlan.WILDCARD), elements.all());
  }

  /** A table's row type would be made as a composite, and take the table's name. */
  private boolean needsNoTable(long type) {
    Elements needs = new Elements(session);
    needs.add("pg_type", type);
    return !session.test(
        "EXISTS (SELECT FROM pg_type t JOIN pg_class c ON c.oid = typrelid WHERE t.oid = ANY (?::oid[]) AND relkind <> 'c')",
        (Object)
            needs.all().stream()
                .filter(it -> it.kind() == Element.Kind.TYPE)
                .mapToLong(it -> Long.parseLong(it.number()))
                .toArray());
  }

  private List<Long> oids(String query, String schema) {
    return session.query(query, row -> row.getLong(1), schema);
  }
}
