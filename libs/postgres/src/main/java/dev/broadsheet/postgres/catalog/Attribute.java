package dev.broadsheet.postgres.catalog;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.postgres.session.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as the catalog describes it.
 *
 * @param number its place, counting the columns that have been dropped
 * @param collation its OID if that is not the type's own, else 0
 * @param identity empty, {@code a} for always, or {@code d} for by default
 * @param generated empty, {@code s} for stored, or {@code v} for virtual
 * @param expression the default, or what generates the column
 * @param inherited whether the table has it only from a parent
 * @param sequence the OID of the sequence that numbers the column, or 0
 */
public record Attribute(
    Column column,
    int number,
    long typeOid,
    long collation,
    boolean notNull,
    String identity,
    String generated,
    @Nullable String expression,
    boolean inherited,
    long sequence) {

  private static final String QUERY =
      """
      SELECT a.attname, a.atttypid, a.atttypmod, format_type(a.atttypid, a.atttypmod),
             CASE WHEN a.attcollation <> t.typcollation THEN a.attcollation ELSE 0::oid END,
             a.attnotnull AND NOT EXISTS (
               SELECT FROM pg_constraint n
               WHERE n.conrelid = a.attrelid AND n.contype = 'n' AND NOT n.convalidated
                 AND a.attnum = ANY (n.conkey)),
             a.attidentity, a.attgenerated, pg_get_expr(d.adbin, d.adrelid),
             (SELECT min(s.seqrelid) FROM pg_sequence s WHERE s.seqrelid IN (
                SELECT objid FROM pg_depend
                WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass
                  AND refobjid = a.attrelid AND refobjsubid = a.attnum AND deptype = 'i'
                UNION ALL
                SELECT refobjid FROM pg_depend
                WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid
                  AND refclassid = 'pg_class'::regclass)),
             a.attnum, NOT a.attislocal
      FROM pg_attribute a
      JOIN pg_type t ON t.oid = a.atttypid
      LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
      WHERE a.attrelid = ?::oid AND a.attnum > 0 AND NOT a.attisdropped
      ORDER BY a.attnum
      """;

  /** The columns of a table or a composite type, in order. */
  public static List<Attribute> of(Session session, long relation) {
    return session.query(
        QUERY,
        row ->
            new Attribute(
                new Column(
                    row.getString(1),
                    ColumnTypes.of(row.getLong(2), row.getInt(3), row.getString(4))),
                row.getInt(11),
                row.getLong(2),
                row.getLong(5),
                row.getBoolean(6),
                row.getString(7),
                row.getString(8),
                row.getString(9),
                row.getBoolean(12),
                row.getLong(10)),
        relation);
  }

  public String name() {
    return column.name();
  }

  public boolean isGenerated() {
    return !generated.isEmpty();
  }

  /** Whether the log carries the column's values: generated ones only if stored, and from 18. */
  public boolean isLogged(int serverVersion) {
    return !isGenerated() || (generated.equals("s") && serverVersion >= 18);
  }
}
