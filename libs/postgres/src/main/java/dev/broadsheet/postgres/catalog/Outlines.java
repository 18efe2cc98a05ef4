package dev.broadsheet.postgres.catalog;

import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.session.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Describes a table for a subscriber of another engine. */
final class Outlines {
  /** The columns are given only for an index that any engine can build. */
  private static final String INDEXES =
      """
      SELECT x.relname, CASE WHEN i.indisprimary THEN 'PRIMARY' WHEN i.indisunique THEN 'UNIQUE' ELSE 'PLAIN' END,
        ARRAY(SELECT a.attname::text FROM unnest(i.indkey) WITH ORDINALITY AS k(attnum, n)
          JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
          WHERE k.n <= i.indnkeyatts AND m.amname = 'btree' AND i.indpred IS NULL AND i.indexprs IS NULL
          ORDER BY k.n), x.oid
      FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam
      WHERE i.indrelid = ?::oid AND i.indisvalid
      ORDER BY i.indisprimary DESC, x.oid
      """;

  private static final String OMITTED =
      """
      SELECT CASE contype WHEN 'f' THEN 'foreign key ' ELSE 'check ' END || conname
      FROM pg_constraint WHERE conrelid = ?::oid AND contype IN ('f', 'c')
      UNION ALL
      SELECT 'trigger ' || tgname FROM pg_trigger WHERE tgrelid = ?::oid AND NOT tgisinternal
        AND NOT starts_with(tgname, 'broadsheet_')
      ORDER BY 1
      """;

  private Outlines() {}

  static Outline of(Session session, Relation table, List<Outline.Leaf> leaves) {
    List<String> required = new ArrayList<>();
    List<Outline.Counter> counters = new ArrayList<>();
    List<String> dialectOnly = new ArrayList<>();
    Set<String> travelling = new HashSet<>();
    for (Attribute column : Attribute.of(session, table.oid())) {
      if (!column.isLogged(session.version())) {
        dialectOnly.add("generated column " + column.name());
        continue;
      }
      travelling.add(column.name());
      if (column.notNull()) {
        required.add(column.name());
      }
      if (column.sequence() != 0 && column.column().type().kind() == TypeKind.INTEGER) {
        counters.addAll(
            session.query(
                "SELECT seqstart, seqincrement FROM pg_sequence WHERE seqrelid = ?::oid",
                row ->
                    new Outline.Counter(
                        SequenceDefinitions.id(column.sequence()),
                        column.name(),
                        row.getLong(1),
                        row.getLong(2)),
                column.sequence()));
      } else if (column.expression() != null) {
        dialectOnly.add(
            (column.isGenerated() ? "the expression of " : "the default of ") + column.name());
      }
      if (column.collation() != 0) {
        dialectOnly.add("the collation of " + column.name());
      }
    }
    List<Outline.Index> indexes = new ArrayList<>();
    for (Outline.Index index : session.query(INDEXES, Outlines::index, table.oid())) {
      if (!index.columns().isEmpty() && travelling.containsAll(index.columns())) {
        indexes.add(index);
      } else {
        dialectOnly.add("index " + index.name());
      }
    }
    if (table.isPartitioned()) {
      dialectOnly.add("its partitions");
    }
    return new Outline(required, counters, indexes, dialectOnly, leaves);
  }

  /** What the publisher enforces, and a copy need not. */
  static List<String> omitted(Session session, Relation table) {
    return session.texts(OMITTED, table.oid(), table.oid());
  }

  private static Outline.Index index(ResultSet row) throws SQLException {
    return new Outline.Index(
        "index " + row.getLong(4),
        row.getString(1),
        Outline.Kind.valueOf(row.getString(2)),
        List.of((String[]) row.getArray(3).getArray()));
  }
}
