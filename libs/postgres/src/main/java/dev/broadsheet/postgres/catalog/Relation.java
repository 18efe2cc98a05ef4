package dev.broadsheet.postgres.catalog;

import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A table, or something that a user might take for one.
 *
 * @param kind {@code pg_class.relkind}
 * @param parent the OID of the table that this is a partition of, or 0
 * @param replicaIdentity {@code pg_class.relreplident}
 * @param key the columns of the replica identity's index, or else of a primary key that is not
 *     deferrable: a deferrable one holds equal keys in passing
 */
public record Relation(
    long oid,
    TableName name,
    String kind,
    long parent,
    boolean logged,
    String replicaIdentity,
    List<String> key,
    boolean ofExtension) {

  private static final String QUERY =
      """
      SELECT c.oid, n.nspname, c.relname, c.relkind,
             (SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid AND c.relispartition),
             c.relpersistence = 'p', c.relreplident,
             ARRAY(SELECT a.attname::text
                   FROM pg_index i, unnest(i.indkey) WITH ORDINALITY AS k(attnum, n), pg_attribute a
                   WHERE i.indrelid = c.oid AND i.indimmediate AND i.indisvalid
                     AND CASE c.relreplident WHEN 'i' THEN i.indisreplident ELSE i.indisprimary END
                     AND k.n <= i.indnkeyatts AND a.attrelid = c.oid AND a.attnum = k.attnum
                   ORDER BY a.attnum),
             EXISTS (SELECT FROM pg_depend
                     WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND
      """;

  public static Optional<Relation> find(Session session, long oid) {
    return session.first(QUERY + " c.oid = ?::oid", Relation::read, oid);
  }

  public static Optional<Relation> find(Session session, TableName name) {
    return session.first(
        QUERY + " n.nspname = ?::text AND c.relname = ?::text",
        Relation::read,
        name.schema(),
        name.name());
  }

  /** The same, with far less to plan. */
  public static boolean exists(Session session, TableName name) {
    return session.test(
        """
        EXISTS (SELECT FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relname = ?::text
          AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = ?::text))""",
        name.name(),
        name.schema());
  }

  /** Everything in some schemas, and every partition tree wherever it is, oldest first. */
  public static List<Relation> inSchemas(Session session, Collection<String> schemas) {
    return session.query(
        QUERY
            + " (n.nspname = ANY (?::text[]) OR c.relispartition OR c.relkind = 'p') ORDER BY c.oid",
        Relation::read,
        (Object) schemas.toArray(String[]::new));
  }

  /** Every table and view of the users', with the tables that each inherits from. */
  public static List<ArticleNames.Listed> listed(Session session) {
    return session.query(
        """
        SELECT c.oid, n.nspname, c.relname, ARRAY(SELECT inhparent::text FROM pg_inherits WHERE inhrelid = c.oid AND NOT c.relispartition)
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
        """,
        row ->
            new ArticleNames.Listed(
                row.getString(1),
                new TableName(row.getString(2), row.getString(3)),
                List.of((String[]) row.getArray(4).getArray())));
  }

  /** A table and then its partitions, each after its parent. None if it is gone. */
  public static List<Relation> tree(Session session, long oid) {
    return session.query(
        Elements.TREE
            + QUERY
            + " c.oid = ANY (ARRAY(SELECT oid FROM tree)) ORDER BY (SELECT depth FROM tree WHERE oid = c.oid), c.oid",
        Relation::read,
        oid,
        oid);
  }

  public Relation withFullIdentity() {
    return new Relation(oid, name, kind, parent, logged, "f", key, ofExtension);
  }

  public boolean isPartitioned() {
    return kind.equals("p");
  }

  public boolean isTable() {
    return kind.equals("r") || isPartitioned();
  }

  /** The name for a statement that must reach partitions, but not tables that inherit. */
  public String ownRows() {
    return (isPartitioned() ? "" : "ONLY ") + Sql.name(name);
  }

  private static Relation read(ResultSet row) throws SQLException {
    return new Relation(
        row.getLong(1),
        new TableName(row.getString(2), row.getString(3)),
        row.getString(4),
        row.getLong(5),
        row.getBoolean(6),
        row.getString(7),
        List.of((String[]) row.getArray(8).getArray()),
        row.getBoolean(9));
  }
}
