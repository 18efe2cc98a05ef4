package dev.broadsheet.postgres.subscriber;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.subscriber.ExistingSchema;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.SchemaEditor;
import dev.broadsheet.engine.subscriber.SchemaStep;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.Elements;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads and changes a subscriber's schema. */
final class PostgresEditor implements SchemaEditor {
  private static final long LARGE_BYTES = 4 << 20;

  /** Whatever has each name, in the catalog that an element of its kind would be in. */
  private static final String HOLDERS =
      """
      SELECT s.id, CASE WHEN c.relkind IN ('i', 'I') THEN 'INDEX' WHEN c.relkind = 'S' THEN 'SEQUENCE' WHEN c.oid IS NOT NULL THEN 'TABLE' ELSE s.kind END,
        coalesce(c.oid, CASE s.kind
          WHEN 'TYPE' THEN (SELECT oid FROM pg_type WHERE typnamespace = n.oid AND typname = s.name)
          WHEN 'COLLATION' THEN (SELECT min(oid) FROM pg_collation WHERE collnamespace = n.oid AND collname = s.name)
          WHEN 'EXTENSION' THEN (SELECT oid FROM pg_extension WHERE extname = s.name) END), s.schema, s.name
      FROM unnest(?::text[], ?::text[], ?::text[], ?::text[]) AS s (id, kind, schema, name)
      LEFT JOIN pg_namespace n ON n.nspname = s.schema::name
      LEFT JOIN pg_class c ON s.kind NOT IN ('TYPE', 'COLLATION', 'EXTENSION') AND c.relnamespace = n.oid AND c.relname = s.name::name
      """;

  /**
   * The first release kept no record of what it made. It made it as this user, after its own first
   * table; a table's defaults in the table's transaction; and all its indexes in one other, or in
   * savepoints, whose ids follow it without a gap.
   */
  private static final String LIKELY_OURS =
      """
      WITH own AS (SELECT to_regclass('broadsheet.position')::oid AS first, (SELECT oid FROM pg_roles WHERE rolname = current_user) AS role),
        t AS (SELECT c.oid, d.xmin::text AS created FROM own, pg_class c
              JOIN pg_depend d ON d.classid = 'pg_type'::regclass AND d.objid = c.reltype AND d.deptype = 'i'
              WHERE c.oid = ?::oid AND c.oid > first AND c.relowner = role),
        built AS (SELECT i.indexrelid, i.indisprimary, min(d.xmin::text::bigint) AS built FROM t JOIN pg_index i ON i.indrelid = t.oid
              JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = i.indexrelid GROUP BY 1, 2)
      SELECT 'numbering ' || coalesce(first, 0) FROM own
      UNION ALL SELECT 'table ' || oid FROM t
      UNION ALL SELECT i.inhrelid || '/' || i.xmin FROM own, t JOIN pg_inherits i ON i.inhparent = t.oid JOIN pg_class c ON c.oid = i.inhrelid
        WHERE c.relispartition AND c.relowner = role
      UNION ALL SELECT kind || t.oid || '.' || f.adnum FROM unnest('{"default ", "column "}'::text[]) AS kind, t
        JOIN pg_attrdef f ON f.adrelid = t.oid AND f.xmin::text = t.created
      UNION ALL SELECT 'index ' || b.indexrelid FROM built b, built key WHERE key.indisprimary
        AND b.built - key.built = (SELECT count(DISTINCT built) FROM built o WHERE o.built > key.built AND o.built <= b.built)
        AND NOT EXISTS (SELECT FROM t JOIN pg_attribute a ON a.attrelid = t.oid AND a.xmin::text::bigint = key.built)
      UNION ALL SELECT 'sequence ' || c.oid FROM own, pg_class c WHERE c.oid = ANY (?::oid[]) AND c.oid > first AND c.relowner = role
      UNION ALL SELECT 'type ' || y.oid FROM own, pg_type y WHERE y.oid = ANY (?::oid[]) AND y.oid > first AND y.typowner = role
        AND NOT EXISTS (SELECT FROM pg_class WHERE oid = y.typrelid AND relkind <> 'c')
      """;

  private static final Map<Element.Kind, String> CATALOGS =
      Map.of(
          Element.Kind.EXTENSION, "pg_extension",
          Element.Kind.COLLATION, "pg_collation",
          Element.Kind.TYPE, "pg_type",
          Element.Kind.SEQUENCE, "pg_class");

  private final Session session;

  PostgresEditor(Session session) {
    this.session = session;
  }

  /** NOT NULL has a name only from 18. */
  @Override
  public TableDefinition inDialect(TableDefinition definition, Predicate<String> ours) {
    TableDefinition local = PostgresOutline.inDialect(session, definition);
    return session.version() >= 18
        ? local
        : local.withElements(
            local.elements().stream()
                .map(
                    it -> it.kind() == Element.Kind.NOT_NULL ? it.named(new TableName("", "")) : it)
                .toList());
  }

  @Override
  public TableName localName(TableName table) {
    return ForeignTables.name(table);
  }

  @Override
  public ExistingSchema read(TableName table, List<Element> sought, List<Element> known) {
    return Plans.reusing(session, () -> existing(table, sought, known));
  }

  private ExistingSchema existing(TableName table, List<Element> sought, List<Element> known) {
    Map<String, Element> holders = holders(sought);
    Elements elements = new Elements(session);
    long oid = oid(table);
    if (oid != 0) {
      elements.addTable(oid);
    }
    Stream.concat(holders.values().stream(), known.stream())
        .filter(it -> CATALOGS.containsKey(it.kind()))
        .forEach(
            it ->
                elements.add(requireNonNull(CATALOGS.get(it.kind())), Long.parseLong(it.number())));
    List<Element> all = elements.all();
    long[] shared =
        all.stream()
            .filter(it -> CATALOGS.containsKey(it.kind()))
            .mapToLong(it -> Long.parseLong(it.number()))
            .toArray();
    List<String> marks = session.texts(LIKELY_OURS, oid, shared, shared);
    return new ExistingSchema(
        all, holders, Set.copyOf(marks.subList(1, marks.size())), marks.get(0));
  }

  private Map<String, Element> holders(List<Element> sought) {
    List<Element> named =
        sought.stream()
            .filter(it -> !it.schema().isEmpty() && !it.name().isEmpty())
            .filter(
                it -> it.kind() != Element.Kind.PARENT && it.kind() != Element.Kind.OWNED_SEQUENCE)
            .toList();
    Map<String, Element> holders =
        session.map(
            HOLDERS,
            row -> row.getString(1),
            row ->
                Element.of(
                    Element.Kind.valueOf(row.getString(2)),
                    row.getString(2).toLowerCase(Locale.ROOT) + " " + row.getLong(3),
                    new TableName(row.getString(4), row.getString(5)),
                    ""),
            named.stream().map(Element::id).toArray(String[]::new),
            named.stream().map(it -> it.kind().name()).toArray(String[]::new),
            named.stream().map(Element::schema).toArray(String[]::new),
            named.stream().map(Element::name).toArray(String[]::new));
    holders.values().removeIf(it -> it.number().equals("0"));
    return holders;
  }

  @Override
  public List<List<String>> ways(SchemaStep step) {
    return PostgresStatements.ways(step);
  }

  @Override
  public void run(String schema, List<String> statements) {
    // Another session may be creating the same schema, type or table.
    if (statements.stream()
        .anyMatch(
            it -> it.matches("(?s)CREATE (TABLE|TYPE|DOMAIN|EXTENSION|COLLATION|SEQUENCE) .*"))) {
      session.execute(PositionTable.LOCK_SCHEMA);
    }
    try {
      session.undoingOnFailure(
          () -> {
            if (!schema.isEmpty() && lacks(schema)) {
              session.execute("CREATE SCHEMA " + Sql.name(schema));
            }
            statements.forEach(session::execute);
          });
    } catch (ReplicationException e) {
      throw LooseKeys.explain(e, session);
    }
  }

  private boolean lacks(String schema) {
    return !session.test("EXISTS (SELECT FROM pg_namespace WHERE nspname = ?::name)", schema);
  }

  @Override
  public boolean survivesFailure() {
    return true;
  }

  @Override
  public boolean isLarge(TableName table) {
    return Relation.tree(session, oid(table)).stream()
            .mapToLong(it -> session.number("SELECT pg_relation_size(?::oid)", it.oid()))
            .sum()
        > LARGE_BYTES;
  }

  @Override
  public boolean lockDescendants(TableName table) {
    long oid = oid(table);
    if (!session.test(
        "EXISTS (SELECT FROM pg_class WHERE oid = ?::oid AND relkind = 'r' AND NOT relispartition AND has_table_privilege(oid, 'UPDATE, DELETE, TRUNCATE'))",
        oid)) {
      return false;
    }
    session.execute(
        "LOCK " + Sql.name(ForeignTables.name(table)) + " IN SHARE UPDATE EXCLUSIVE MODE");
    return session.test(
        "EXISTS (SELECT FROM pg_inherits WHERE ?::oid IN (inhrelid, inhparent))", oid);
  }

  private long oid(TableName table) {
    return Relation.find(session, ForeignTables.name(table))
        .filter(Relation::isTable)
        .map(Relation::oid)
        .orElse(0L);
  }

  @Override
  public void analyze(TableName table) {
    session.execute("ANALYZE " + Sql.name(ForeignTables.name(table)));
  }

  @Override
  public boolean advance(Element sequence, BigInteger value) {
    long oid = Long.parseLong(sequence.number());
    boolean found =
        session.test(
            "to_regclass(?)::oid IS NOT DISTINCT FROM ?::oid",
            Sql.name(sequence.qualifiedName()),
            oid);
    if (found && value.bitLength() < Long.SIZE) {
      Counters.advance(session, oid, value.longValue());
    }
    return found;
  }

  @Override
  public boolean confines(Table partition) {
    return Partitions.canTell(session, partition);
  }

  @Override
  public boolean isInTheWay(Element dependant, boolean renaming) {
    return dependant.kind() == Element.Kind.GENERATED && !renaming;
  }

  @Override
  public boolean isEmpty(Table partition) {
    return Partitions.isEmpty(session, partition);
  }

  @Override
  public boolean mirrors(Table partition) {
    return Partitions.isMirrored(session, partition);
  }

  @Override
  public Optional<Element> setAside(Table partition, RowSet rows) {
    return Partitions.setAside(session, partition, rows);
  }
}
