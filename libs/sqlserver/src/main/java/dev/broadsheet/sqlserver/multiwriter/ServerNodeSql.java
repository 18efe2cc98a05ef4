package dev.broadsheet.sqlserver.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.multiwriter.Counter;
import dev.broadsheet.jdbc.multiwriter.NodeArticle;
import dev.broadsheet.jdbc.multiwriter.NodeSql;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Index;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Relationship;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.SqlType;
import dev.broadsheet.sqlserver.type.ValueReader;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's objects on SQL Server are in the schema broadsheet, and their names end in its UID. */
public final class ServerNodeSql implements NodeSql {
  static final String CLOCK =
      "DATEDIFF_BIG(microsecond, CAST('19700101' AS datetime2), SYSUTCDATETIME())";
  static final String APPLYING = "broadsheet.applying";

  private final Session session;
  private final UUID uid;

  public ServerNodeSql(Session session, UUID uid) {
    this.session = session;
    this.uid = uid;
  }

  /** The UIDs of a database's nodes. */
  public static List<UUID> all(Session session) {
    return session
        .texts(
            "SELECT name FROM sys.tables WHERE schema_id = SCHEMA_ID('broadsheet') AND LEFT(name, 5) = 'node_'")
        .stream()
        .map(
            it ->
                new UUID(
                    HexFormat.fromHexDigitsToLong(it, 5, 21),
                    HexFormat.fromHexDigitsToLong(it, 21, 37)))
        .toList();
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
    return new TableName("broadsheet", object + "_" + uid.toString().replace("-", ""));
  }

  @Override
  public boolean exists(TableName table) {
    return session.test("OBJECT_ID(?) IS NOT NULL", Sql.name(table));
  }

  @Override
  public String quote(String name) {
    return Sql.name(name);
  }

  @Override
  public String rows(TableName table) {
    return Sql.name(table);
  }

  @Override
  public Optional<NodeArticle> describe(long id) {
    return shape(id)
        .map(
            it ->
                new NodeArticle(id, it.layout(), it.travelling().stream().map(Field::id).toList()));
  }

  /**
   * Without the columns that each server fills in for itself, and with a ROWGUIDCOL's index as the
   * key where no primary key is.
   */
  Optional<Shape> shape(long id) {
    return Relation.withIds(session, List.of((int) id)).stream()
        .findFirst()
        .map(it -> Shape.of(session, it))
        .map(
            all -> {
              List<String> guid =
                  session.texts(
                      "SELECT name FROM sys.columns WHERE object_id = ? AND is_rowguidcol = 1",
                      all.id());
              return new Shape(
                  all.relation(),
                  all.fields().stream()
                      .filter(it -> it.isWritable() || it.is(Field.Trait.COMPUTED))
                      .toList(),
                  all.indexes().stream()
                      .sorted(
                          Comparator.comparing((Index it) -> it.role() != Index.Role.PRIMARY_KEY)
                              .thenComparing(it -> !it.columns().equals(guid)))
                      .toList());
            });
  }

  @Override
  public List<BinaryOperator<String>> equalities(NodeArticle table) {
    return Collections.nCopies(table.key().size(), ServerNodeSql::equal);
  }

  private static String equal(String left, String right) {
    return left + " = " + right;
  }

  @Override
  public ColumnType text() {
    return new SqlType("nvarchar", SqlType.MAX, 0).columnType();
  }

  /** The parts as a select list. */
  public static String select(List<Part> parts) {
    return parts.stream()
        .map(it -> new ValueReader(it.columns()).select(it.alias()))
        .collect(joining(", "));
  }

  /** Reads what that lists. */
  public static ValueReader reader(List<Part> parts) {
    return new ValueReader(parts.stream().flatMap(it -> it.columns().stream()).toList());
  }

  @Override
  public Supplier<@Nullable Row> cursor(List<Part> parts, String from, TableName of) {
    ValueReader reader = reader(parts);
    return session.cursor(
            "SELECT " + select(parts) + " FROM " + from, row -> new Row(reader.read(row, 1)))
        ::next;
  }

  /** A writer with an old snapshot has to read the latest too. */
  String roundQuery() {
    return "SELECT value FROM " + table("round") + " WITH (READUNCOMMITTED)";
  }

  @Override
  public long round() {
    return session.number(roundQuery());
  }

  @Override
  public void round(long next) {
    session.perform("UPDATE " + table("round") + " SET value = ? WHERE value < ?", next, next);
  }

  @Override
  public String clock() {
    return CLOCK;
  }

  @Override
  public void mark(long batch, String condition) {
    session.updateInSteps("UPDATE " + table("queue") + " SET batch = ? WHERE " + condition, batch);
  }

  @Override
  public boolean deleteSome(String object, String condition) {
    return session.updateSome(
        "DELETE FROM "
            + table(object)
            + " WITH (READPAST, READCOMMITTEDLOCK, ROWLOCK) WHERE "
            + condition);
  }

  @Override
  public boolean hasAny(String object, String condition) {
    return session.test(
        "EXISTS (SELECT 1 FROM "
            + table(object)
            + " WITH (READUNCOMMITTED) WHERE "
            + condition
            + ")");
  }

  /** The server checks the others itself. */
  @Override
  public List<Reference> references(NodeArticle table) {
    return Relationship.around(session, (int) table.id()).stream()
        .filter(Relationship::notForReplication)
        .map(
            it ->
                new Reference(
                    it.name(),
                    it.child(),
                    it.parent(),
                    it.childColumns(),
                    it.parentColumns(),
                    Collections.nCopies(it.childColumns().size(), ServerNodeSql::equal),
                    true))
        .toList();
  }

  @Override
  public String lacks(TableName table, String alias, String condition) {
    return "NOT EXISTS (SELECT 1 FROM "
        + rows(table)
        + " AS "
        + alias
        + " WITH (REPEATABLEREAD) WHERE "
        + condition
        + ")";
  }

  @Override
  public void beginApplying() {
    session.execute(
        "SET LOCK_TIMEOUT "
            + Sessions.LOCK_TIMEOUT_MILLIS
            + "; EXEC sp_set_session_context N'"
            + APPLYING
            + "', N'"
            + uid
            + "'");
  }

  @Override
  public void yieldLocks() {
    session.execute("SET LOCK_TIMEOUT 1000; SET DEADLOCK_PRIORITY LOW");
  }

  @Override
  public void lock(TableName table) {
    session.execute(
        "SET LOCK_TIMEOUT "
            + Sessions.LOCK_TIMEOUT_MILLIS
            + "; SELECT TOP (1) 1 FROM "
            + rows(table)
            + " WITH (TABLOCK, UPDLOCK, HOLDLOCK)");
  }

  @Override
  public List<Counter> counters(NodeArticle table) {
    return Stream.concat(IdentityCounter.of(this, table).stream(), SequenceCounter.of(this, table))
        .toList();
  }

  @Override
  public String committed() {
    return " WITH (READCOMMITTEDLOCK)";
  }
}
