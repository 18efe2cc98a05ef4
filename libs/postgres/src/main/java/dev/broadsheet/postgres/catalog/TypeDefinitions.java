package dev.broadsheet.postgres.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Collects the elements of types and of all they rest on, each after what it needs. */
public final class TypeDefinitions {
  /** The bodies of types, or how they start. */
  public static final String ENUM = "ENUM";

  public static final String COMPOSITE = "COMPOSITE";
  public static final String DOMAIN_OF = "DOMAIN AS ";

  private static final long FIRST_USER_OID = 16384;
  private static final String TYPE =
      """
      SELECT n.nspname, t.typname, t.typtype, t.typrelid,
             coalesce((SELECT e.oid FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid),
                      (SELECT r.rngtypid FROM pg_range r WHERE r.rngmultitypid = t.oid))
      FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
      WHERE t.oid = ?::oid AND n.nspname NOT IN ('pg_catalog', 'information_schema')
      """;
  private static final String MEMBERSHIP =
      "SELECT refobjid FROM pg_depend WHERE classid = 'pg_type'::regclass AND objid = ?::oid AND deptype = 'e'";
  private static final String EXTENSION =
      "SELECT n.nspname, e.extname FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace WHERE e.oid = ?::oid";
  private static final String LABELS =
      "SELECT 'label ' || oid, enumlabel, xmin::text FROM pg_enum WHERE enumtypid = ?::oid ORDER BY enumsortorder";
  private static final String DOMAIN =
      """
      SELECT t.typbasetype, format_type(t.typbasetype, t.typtypmod),
             CASE WHEN t.typcollation <> b.typcollation THEN t.typcollation ELSE 0::oid END
      FROM pg_type t JOIN pg_type b ON b.oid = t.typbasetype WHERE t.oid = ?::oid
      """;
  private static final String DOMAIN_RULES =
      """
      SELECT 'required ' || oid || '/' || xmin, '', 'NOT NULL' FROM pg_type WHERE oid = ?::oid AND typnotnull
      UNION ALL
      SELECT 'default ' || oid || '/' || md5(typdefaultbin::text), '', 'DEFAULT ' || pg_get_expr(typdefaultbin, 0)
      FROM pg_type WHERE oid = ?::oid AND typdefaultbin IS NOT NULL
      UNION ALL
      (SELECT 'check ' || oid, conname, pg_get_constraintdef(oid)
       FROM pg_constraint WHERE contypid = ?::oid AND contype = 'c' ORDER BY oid)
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
  private final Map<String, Element> elements;

  /** Adds to elements by their ids, in a map that keeps its order. */
  TypeDefinitions(Session session, Map<String, Element> elements) {
    this.session = session;
    this.elements = elements;
  }

  private record Type(TableName name, String kind, long relation, long element) {}

  /** A type that another is built on, with a collation or 0, and some SQL that says so. */
  private record Basis(long type, long collation, String sql) {}

  /** Adds what a column needs, and returns its type and collation as SQL. */
  String addColumn(Attribute attribute) {
    addType(attribute.typeOid());
    return attribute.column().type().declaration() + collate(" COLLATE ", attribute.collation());
  }

  void addType(long oid) {
    if (oid >= FIRST_USER_OID && !elements.containsKey("type " + oid)) {
      session
          .first(
              TYPE,
              row -> new Type(name(row), row.getString(3), row.getLong(4), row.getLong(5)),
              oid)
          .ifPresent(type -> add(oid, type));
    }
  }

  /** Takes whether only something optional needs it. */
  void addExtension(long oid, boolean optional) {
    session
        .first(EXTENSION, TypeDefinitions::name, oid)
        .map(
            it ->
                Element.of(Element.Kind.EXTENSION, "extension " + oid, it, "").asOptional(optional))
        .ifPresent(it -> elements.merge(it.id(), it, (old, again) -> old.optional() ? again : old));
  }

  /** Returns its name as SQL. */
  String addCollation(long oid) {
    return session
        .first(
            COLLATION,
            row ->
                Element.of(Element.Kind.COLLATION, "collation " + oid, name(row), row.getString(3)),
            oid)
        .map(it -> Sql.name((it.schema().equals("pg_catalog") ? it : put(it)).qualifiedName()))
        .orElseThrow();
  }

  private void add(long oid, Type type) {
    Optional<Long> extension = session.first(MEMBERSHIP, row -> row.getLong(1), oid);
    if (extension.isPresent()) {
      addExtension(extension.get(), false);
    } else if (type.element() != 0) {
      addType(type.element());
    } else if (type.kind().equals("e")) {
      addMembers(define(oid, type, ENUM), Element.Kind.LABEL, LABELS, oid);
    } else if (type.kind().equals("c")) {
      List<Attribute> fields = Attribute.of(session, type.relation());
      List<String> bodies = fields.stream().map(this::addColumn).toList();
      Element composite = define(oid, type, COMPOSITE);
      for (int i = 0; i < fields.size(); i++) {
        Attribute field = fields.get(i);
        put(
            composite.member(
                Element.Kind.FIELD,
                "field " + oid + "." + field.number(),
                field.name(),
                bodies.get(i)));
      }
    } else if (type.kind().equals("r")) {
      Basis range =
          session
              .query(RANGE, row -> new Basis(row.getLong(1), row.getLong(2), row.getString(3)), oid)
              .get(0);
      addType(range.type());
      define(
          oid, type, "RANGE (" + range.sql() + collate(", collation = ", range.collation()) + ")");
    } else if (type.kind().equals("d")) {
      Basis base =
          session
              .query(
                  DOMAIN, row -> new Basis(row.getLong(1), row.getLong(3), row.getString(2)), oid)
              .get(0);
      addType(base.type());
      Element domain =
          define(oid, type, DOMAIN_OF + base.sql() + collate(" COLLATE ", base.collation()));
      addMembers(domain, Element.Kind.RULE, DOMAIN_RULES, oid, oid, oid);
    }
  }

  private Element define(long oid, Type type, String body) {
    return put(Element.of(Element.Kind.TYPE, "type " + oid, type.name(), body));
  }

  private void addMembers(Element type, Element.Kind kind, String query, Object... parameters) {
    session
        .query(
            query,
            row ->
                type.member(
                    kind,
                    row.getString(1),
                    row.getString(2),
                    requireNonNullElse(row.getString(3), "")),
            parameters)
        .stream()
        .filter(it -> !it.body().isEmpty())
        .forEach(it -> put(it.asOptional(kind == Element.Kind.RULE)));
  }

  private String collate(String prefix, long oid) {
    return oid == 0 ? "" : prefix + addCollation(oid);
  }

  private Element put(Element element) {
    elements.putIfAbsent(element.id(), element);
    return element;
  }

  private static TableName name(ResultSet row) throws SQLException {
    return new TableName(row.getString(1), row.getString(2));
  }
}
