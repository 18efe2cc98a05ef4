package dev.broadsheet.postgres.subscriber;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.jdbc.filter.RowSets;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.filter.PostgresCondition;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The subscriber's table for one layout of rows, with its columns matched by name.
 *
 * @param mirrored false if the rows of one partition go into a table that holds others too
 * @param attributes all the table's columns, in its own order
 * @param matched for each of the source's columns, the table's
 * @param equalities for each of the source's columns
 * @param uniqueKeys the column names of each unique or exclusion index, the primary key first
 * @param indexed of a table without a key, the columns that an index can look up
 */
record Target(
    Table source,
    Relation article,
    Relation relation,
    boolean mirrored,
    List<Attribute> attributes,
    List<Attribute> matched,
    List<Equality> equalities,
    List<List<String>> uniqueKeys,
    Set<String> indexed,
    Firing firing,
    TableStamp stamp) {

  private static final String UNIQUE_KEYS =
      """
      SELECT ARRAY(SELECT coalesce(a.attname::text, '')
                   FROM unnest(i.indkey) WITH ORDINALITY AS k(attnum, n)
                   LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
                   WHERE k.n <= i.indnkeyatts)
      FROM pg_index i WHERE i.indrelid = ?::oid AND (i.indisunique OR i.indisexclusion)
      ORDER BY i.indisprimary DESC
      """;

  private static final String INDEXED =
      """
      SELECT a.attname FROM pg_index i, generate_series(0, i.indnkeyatts - 1) AS k,
        pg_opclass c JOIN pg_am m ON m.oid = c.opcmethod, pg_attribute a
      WHERE i.indrelid = ?::oid AND c.oid = i.indclass[k] AND c.opcdefault AND m.amname = 'btree'
        AND a.attrelid = i.indrelid AND a.attnum = i.indkey[k]
      """;

  /**
   * Each column's type with its domains taken off, since a domain over an enum has no equality, and
   * that type's operator. An extension's is not on the empty search path, and its index needs it.
   */
  private static final String EQUALITIES =
      """
      WITH RECURSIVE base(name, type) AS (
        SELECT attname, atttypid FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0
        UNION ALL
        SELECT b.name, t.typbasetype FROM base b JOIN pg_type t ON t.oid = b.type WHERE t.typtype = 'd')
      SELECT b.name, format_type(t.oid, -1), coalesce('OPERATOR(' || o.oprnamespace::regnamespace || '.=)', '=')
      FROM base b JOIN pg_type t ON t.oid = b.type AND t.typtype <> 'd'
      LEFT JOIN pg_operator o ON o.oprname = '=' AND o.oprleft = t.oid AND o.oprright = t.oid
        AND o.oprnamespace = t.typnamespace
      """;

  /** How two values of a column are compared. */
  record Equality(String type, String operator) {
    String of(String left, String right) {
      return "CAST(" + left + " AS " + type + ") " + operator + " CAST(" + right + " AS " + type
          + ")";
    }
  }

  /** Throws if the subscriber's table is missing, or could not hold every row exactly. */
  static Target find(Session session, Table published, boolean replica) {
    Table source = ForeignTables.local(published);

    Relation article = table(session, source.name());
    Optional<Relation> mirror = Partitions.mirror(session, article, source.partitions());
    Relation relation = mirror.orElse(article);
    TableStamp stamp = TableStamp.of(session, article, relation);
    List<Attribute> attributes = Attribute.of(session, relation.oid());
    List<Attribute> matched =
        source.columns().stream()
            .map(column -> match(session, published, relation, attributes, column))
            .toList();

    checkGenerated(source, relation, attributes);

    Firing firing = Firing.of(session, relation);
    if (!replica && firing.ordinary()) {
      throw Reason.PermissionDenied.fault(
              relation.name()
                  + " has triggers or foreign keys on the subscriber, and the Secret's user may not keep them from firing for replicated rows.",
              "Run GRANT SET ON PARAMETER session_replication_role TO "
                  + Sql.name(session.text("SELECT current_user"))
                  + "; (on PostgreSQL 14, use a superuser).")
          .exception();
    }
    Map<String, Equality> equalities =
        session.map(
            EQUALITIES,
            row -> row.getString(1),
            row -> new Equality(row.getString(2), row.getString(3)),
            relation.oid());
    return new Target(
        source,
        article,
        relation,
        mirror.isPresent(),
        attributes,
        matched,
        matched.stream()
            .map(attribute -> requireNonNull(equalities.get(attribute.name())))
            .toList(),
        session.query(
            UNIQUE_KEYS, row -> List.of((String[]) row.getArray(1).getArray()), relation.oid()),
        source.key().isEmpty() ? Set.copyOf(session.texts(INDEXED, relation.oid())) : Set.of(),
        firing,
        stamp);
  }

  static Relation table(Session session, TableName name) {
    return Relation.find(session, name)
        .filter(Relation::isTable)
        .orElseThrow(() -> CommonFaults.noSubscriberTable(name).exception());
  }

  /** A set of a table's rows, as a condition. */
  static String condition(Session session, List<Attribute> attributes, RowSet rows) {
    return RowSets.condition(
        rows,
        attributes.stream().map(Attribute::column).toList(),
        Sql::name,
        columns -> new PostgresCondition(session, columns));
  }

  private static Attribute match(
      Session session, Table published, Relation table, List<Attribute> attributes, Column column) {
    String alter = "Run ALTER TABLE " + Sql.name(table.name());
    String name = Sql.name(column.name());
    Attribute attribute =
        attributes.stream()
            .filter(it -> it.name().equals(column.name()))
            .findFirst()
            .orElseThrow(
                () ->
                    Reason.ColumnNotFound.fault(
                            "The subscriber's " + table.name() + " has no column " + name + ".",
                            alter
                                + " ADD "
                                + name
                                + " "
                                + column.type().declaration()
                                + "; there, with the publisher's default if it has one.")
                        .exception());
    boolean generatedOnBoth =
        attribute.isGenerated()
            && published.computed().stream()
                .map(ForeignTables::name)
                .anyMatch(column.name()::equals);
    if (!generatedOnBoth
        && !TextColumns.holds(attribute.column().type(), column.type())
        && !(ForeignTables.isForeign(published)
            && OriginalColumns.takesBack(session, attribute, column.type()))) {
      throw Reason.TypeMismatch.fault(
              "Column "
                  + name
                  + " of "
                  + table.name()
                  + " is "
                  + column.type().declaration()
                  + " on the publisher and "
                  + attribute.column().type().declaration()
                  + " on the subscriber, which could change a value.",
              alter
                  + " ALTER "
                  + name
                  + " TYPE "
                  + column.type().declaration()
                  + " USING "
                  + name
                  + "::text::"
                  + column.type().declaration()
                  + "; on the subscriber.")
          .exception();
    }
    return attribute;
  }

  /** A column's values must either travel and be written, or be generated on both sides. */
  private static void checkGenerated(Table source, Relation table, List<Attribute> attributes) {
    Set<String> travelling = source.columns().stream().map(Column::name).collect(toSet());
    for (Attribute attribute : attributes) {
      boolean travels = travelling.contains(attribute.name());
      boolean computed = source.computed().contains(attribute.name());
      if (attribute.isGenerated() ? travels && !computed : computed && !travels) {
        throw Reason.TypeMismatch.fault(
                "Column "
                    + Sql.name(attribute.name())
                    + " of "
                    + table.name()
                    + " is generated only on the "
                    + (computed ? "publisher" : "subscriber")
                    + ", so its values would differ.",
                "Define it on the subscriber as it is on the publisher.")
            .exception();
      }
    }
  }

  /** The source's columns that are written: the subscriber computes its generated ones itself. */
  int[] written() {
    return IntStream.range(0, matched.size()).filter(i -> !matched.get(i).isGenerated()).toArray();
  }

  /** Whether a column stores padded text without its padding, which would count there. */
  boolean dropsPadding(int column) {
    return ForeignTables.isPadded(source.columns().get(column).type())
        && TextColumns.isCitext(matched.get(column).column().type());
  }

  /** Whether a column has room for fewer characters than its values may have. */
  boolean isNarrower(int column) {
    ColumnType wanted = source.columns().get(column).type();
    return wanted.kind() == TypeKind.TEXT
        && matched.get(column).column().type().precision() < wanted.precision();
  }

  /** Whether a column may take a value for equal that is spelled otherwise. */
  boolean comparesLoosely(int column) {
    return matched.get(column).collation() != 0
        || TextColumns.isCitext(matched.get(column).column().type());
  }

  /** Whether a column's type is sure to have an equality, by which equal texts are equal. */
  boolean hasEquality(int column) {
    Attribute attribute = matched.get(column);
    return attribute.column().type().kind() != TypeKind.NATIVE
        || indexed.contains(attribute.name());
  }

  boolean isAlwaysIdentity(int column) {
    return matched.get(column).identity().equals("a");
  }

  /** Whether an update that leaves the key alone can still meet another row's unique value. */
  boolean hasSecondaryUniqueKey() {
    Set<String> key = source.key().stream().map(i -> matched.get(i).name()).collect(toSet());
    return relation.isPartitioned()
        || uniqueKeys.stream().anyMatch(names -> !Set.copyOf(names).equals(key));
  }
}
