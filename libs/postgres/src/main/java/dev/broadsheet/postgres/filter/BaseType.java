package dev.broadsheet.postgres.filter;

import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.postgres.catalog.ColumnTypes;
import dev.broadsheet.postgres.session.Session;
import java.util.List;

/**
 * What decides how a column's values compare: its type, or for a domain the type beneath it.
 *
 * @param type declared with no length or precision
 * @param category as in {@code pg_type}
 * @param schema the type's own
 * @param operators those in that schema which compare two of its values, if it is not built in
 * @param comparable false for a type without {@code =}, as json is
 */
record BaseType(
    ColumnType type, String category, String schema, List<String> operators, boolean comparable) {
  /** Anyone who may create in a schema can add an operator, so only its type's owner is trusted. */
  private static final String QUERY =
      """
      WITH RECURSIVE chain AS (
        SELECT * FROM pg_type WHERE oid = to_regtype(?)
        UNION ALL
        SELECT t.* FROM pg_type t JOIN chain c ON t.oid = c.typbasetype)
      SELECT t.oid, format_type(t.oid, -1), t.typcategory, n.nspname,
        ARRAY(SELECT o.oprname::text FROM pg_operator o
              WHERE o.oprleft = t.oid AND o.oprright = t.oid AND o.oprowner = t.typowner
                AND o.oprnamespace = n.oid AND n.nspname <> 'pg_catalog'),
        t.typcategory IN ('A', 'C', 'E', 'R') OR EXISTS (
          SELECT FROM pg_operator o
          WHERE o.oprname = '=' AND o.oprleft = o.oprright AND (o.oprleft = t.oid OR o.oprleft IN (
            SELECT casttarget FROM pg_cast WHERE castsource = t.oid AND castcontext = 'i')))
      FROM chain t JOIN pg_namespace n ON n.oid = t.typnamespace
      WHERE t.typtype <> 'd'
      """;

  /** Throws {@link IllegalArgumentException} if the database has no type of that name. */
  static BaseType of(Session session, ColumnType declared) {
    // That is what the catalog calls a type that has been dropped, and it is no name to look up.
    if (declared.declaration().equals("???")) {
      throw new IllegalArgumentException("reads a type that is gone");
    }
    return session
        .first(
            QUERY,
            row ->
                new BaseType(
                    ColumnTypes.of(row.getLong(1), -1, row.getString(2)),
                    row.getString(3),
                    row.getString(4),
                    List.of((String[]) row.getArray(5).getArray()),
                    row.getBoolean(6)),
            declared.declaration())
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "reads the type " + declared.declaration() + ", which is gone"));
  }

  boolean isString() {
    return category.equals("S");
  }

  boolean isComposite() {
    return category.equals("C");
  }

  /** Whether it is for dates and times, or for ranges, which may be of them. */
  boolean mayReadTheClock() {
    return category.equals("D") || category.equals("R");
  }
}
