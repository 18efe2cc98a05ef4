package dev.broadsheet.postgres.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.multiwriter.Counter;
import dev.broadsheet.jdbc.multiwriter.NodeArticle;
import dev.broadsheet.jdbc.multiwriter.NodeSql;
import dev.broadsheet.jdbc.multiwriter.NodeState;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.catalog.ColumnTypes;
import dev.broadsheet.postgres.catalog.Layouts;
import dev.broadsheet.postgres.catalog.ObjectNames;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import dev.broadsheet.postgres.value.CopyCursor;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/** A node's objects on PostgreSQL are in one schema, named after its UID. */
public final class PostgresNodeSql implements NodeSql {
  static final String CLOCK = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint";
  static final String APPLYING = "broadsheet.applying";
  private static final int ROWS_PER_DELETE = 10_000;

  /** The operator of a key's index. An extension's is not on the empty search path. */
  private static final String EQUALITIES =
      """
      SELECT 'OPERATOR(' || o.oprnamespace::regnamespace || '.' || o.oprname || ')', format_type(c.opcintype, -1), t.typtype = 'p'
      FROM pg_index i, unnest(i.indkey, i.indclass) AS k(attnum, opclass), pg_opclass c, pg_amop a, pg_operator o, pg_type t
      WHERE i.indrelid = ?::oid AND i.indisprimary AND c.oid = k.opclass AND a.amopfamily = c.opcfamily AND t.oid = c.opcintype
        AND a.amoplefttype = c.opcintype AND a.amoprighttype = c.opcintype AND a.amopstrategy = 3 AND o.oid = a.amopopr
      ORDER BY k.attnum
      """;

  private static final String REFERENCES =
      """
      SELECT f.conname, f.conrelid, f.confrelid, f.convalidated,
        array_agg(c.attname::text ORDER BY k.n), array_agg(p.attname::text ORDER BY k.n),
        array_agg('OPERATOR(' || o.oprnamespace::regnamespace || '.' || o.oprname || ')' ORDER BY k.n)
      FROM pg_constraint f, unnest(f.conkey, f.confkey, f.conpfeqop) WITH ORDINALITY AS k(child, parent, op, n), pg_attribute c, pg_attribute p, pg_operator o
      WHERE f.contype = 'f' AND f.conparentid = 0 AND ?::oid IN (f.conrelid, f.confrelid) AND o.oid = k.op
        AND (c.attrelid, c.attnum) = (f.conrelid, k.child) AND (p.attrelid, p.attnum) = (f.confrelid, k.parent)
      GROUP BY f.oid
      """;

  private final Session session;
  private final UUID uid;
  private final Map<NodeArticle, List<BinaryOperator<String>>> equalities = new HashMap<>();
  private final Set<TableName> partitioned = new HashSet<>();

  public PostgresNodeSql(Session session, UUID uid) {
    this.session = session;
    this.uid = uid;
  }

  /** The UIDs of a database's nodes. */
  public static List<UUID> all(Session session) {
    return session.query(
        "SELECT substr(n.nspname, 12)::uuid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relname = ? AND n.nspname ~ '^broadsheet_[0-9a-f]{32}$'",
        row -> row.getObject(1, UUID.class),
        NodeState.TABLE);
  }

  @Override
  public Session session() {
    return session;
  }

  @Override
  public UUID uid() {
    return uid;
  }

  @Override
  public TableName own(String object) {
    return new TableName(ObjectNames.of(uid), object);
  }

  @Override
  public boolean exists(TableName table) {
    return Relation.find(session, table).isPresent();
  }

  @Override
  public String quote(String name) {
    return Sql.name(name);
  }

  @Override
  public String rows(TableName table) {
    return (partitioned.contains(table) ? "" : "ONLY ") + Sql.name(table);
  }

  /** Generated columns do not travel, and only the primary key counts. */
  @Override
  public Optional<NodeArticle> describe(long id) {
    return Relation.find(session, id)
        .map(
            table -> {
              List<Column> columns =
                  Attribute.of(session, id).stream()
                      .filter(it -> !it.isGenerated())
                      .map(Attribute::column)
                      .toList();
              List<String> key =
                  session.texts(
                      "SELECT attname FROM pg_index, pg_attribute WHERE indrelid = ?::oid AND indisprimary AND indimmediate AND attrelid = indrelid AND attnum = ANY ((indkey::int2[])[:indnkeyatts - 1])",
                      id);
              return new NodeArticle(
                  id,
                  Layouts.of(session, List.of(table), columns, key),
                  session.query(
                      "SELECT attnum FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum",
                      row -> row.getInt(1),
                      id));
            });
  }

  @Override
  public List<BinaryOperator<String>> equalities(NodeArticle table) {
    return equalities.computeIfAbsent(
        table,
        unused ->
            session.query(
                EQUALITIES,
                row -> {
                  String operator = row.getString(1);
                  String cast = row.getBoolean(3) ? "" : "::" + row.getString(2);
                  return (left, right) -> left + cast + " " + operator + " " + right + cast;
                },
                table.id()));
  }

  @Override
  public ColumnType text() {
    return ColumnTypes.of(Oid.TEXT, -1, "text");
  }

  /** The parts as a select list. */
  private static String select(List<Part> parts) {
    return parts.stream()
        .flatMap(
            part -> part.columns().stream().map(it -> part.alias() + "." + Sql.name(it.name())))
        .collect(joining(", "));
  }

  static List<Column> columns(List<Part> parts) {
    return parts.stream().flatMap(it -> it.columns().stream()).toList();
  }

  /**
   * A table that was rewritten after the snapshot began would read as empty, and its rows as
   * deleted.
   */
  @Override
  public Supplier<@Nullable Row> cursor(List<Part> parts, String from, TableName of) {
    session.execute("LOCK TABLE ONLY " + Sql.name(of) + " IN ACCESS SHARE MODE");
    if (!session.test(
        "EXISTS (SELECT FROM pg_class WHERE oid = ?::regclass AND relfilenode = pg_relation_filenode(oid))",
        Sql.name(of))) {
      throw Reason.TableRewritten.fault(
              of + " was rewritten as it was about to be read.", "It will be read again.")
          .exception();
    }
    return new CopyCursor(
            session, "SELECT " + select(parts) + " FROM " + from, columns(parts), "of " + of)
        ::next;
  }

  /** It is a sequence's, so that a writer with an old snapshot reads the latest too. */
  @Override
  public long round() {
    return session.number("SELECT last_value FROM " + table("round"));
  }

  @Override
  public void round(long next) {
    session.texts(
        "SELECT setval('" + table("round") + "', greatest(last_value, ?)) FROM " + table("round"),
        next);
  }

  @Override
  public String clock() {
    return CLOCK;
  }

  @Override
  public void mark(long batch, String condition) {
    session.update("UPDATE " + table("queue") + " SET batch = ? WHERE " + condition, batch);
  }

  @Override
  public boolean deleteSome(String object, String condition) {
    return session.update(
            "DELETE FROM "
                + table(object)
                + " WHERE ctid = ANY (ARRAY(SELECT ctid FROM "
                + table(object)
                + " WHERE "
                + condition
                + " LIMIT "
                + ROWS_PER_DELETE
                + " FOR UPDATE SKIP LOCKED))")
        == ROWS_PER_DELETE;
  }

  @Override
  public boolean hasAny(String object, String condition) {
    return session.test("EXISTS (SELECT FROM " + table(object) + " WHERE " + condition + ")");
  }

  @Override
  public List<Reference> references(NodeArticle table) {
    return session.query(
        REFERENCES,
        row ->
            new Reference(
                row.getString(1),
                name(row.getLong(2)),
                name(row.getLong(3)),
                texts(row, 5),
                texts(row, 6),
                texts(row, 7).stream()
                    .<BinaryOperator<String>>map(
                        operator -> (left, right) -> left + " " + operator + " " + right)
                    .toList(),
                row.getBoolean(4)),
        table.id());
  }

  private static List<String> texts(ResultSet row, int column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }

  private TableName name(long oid) {
    Relation table = Relation.find(session, oid).orElseThrow();
    if (table.isPartitioned()) {
      partitioned.add(table.name());
    }
    return table.name();
  }

  @Override
  public String lacks(TableName table, String alias, String condition) {
    return "NOT EXISTS (SELECT FROM "
        + rows(table)
        + " AS "
        + alias
        + " WHERE "
        + condition
        + " FOR KEY SHARE)";
  }

  @Override
  public void beginApplying() {
    session.execute(
        "SET LOCAL session_replication_role = replica; SET LOCAL " + APPLYING + " = '" + uid + "'");
  }

  /**
   * It is well below deadlock_timeout's default, after which the server might end the application's
   * transaction instead.
   */
  @Override
  public void yieldLocks() {
    session.execute("SET LOCAL lock_timeout = '200ms'");
  }

  @Override
  public void lock(TableName table) {
    session.execute(
        "SET LOCAL lock_timeout = '10s'; LOCK TABLE ONLY "
            + Sql.name(table)
            + " IN EXCLUSIVE MODE");
  }

  @Override
  public List<Counter> counters(NodeArticle table) {
    return Attribute.of(session, table.id()).stream()
        .filter(it -> it.sequence() != 0)
        .<Counter>map(it -> new SequenceCounter(this, table.layout().name(), it))
        .toList();
  }
}
