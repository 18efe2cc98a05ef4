package dev.broadsheet.sqlserver.tracking;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.session.Sql;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Finds keys that differ only in the last digit of a time. PostgreSQL has no seventh digit, so
 * there a command for one such key acts on the other's row.
 */
public final class NearKeys {
  private static final Set<TypeKind> TIMES =
      Set.of(TypeKind.TIME, TypeKind.TIMESTAMP, TypeKind.TIMESTAMP_WITH_OFFSET);

  private NearKeys() {}

  /**
   * A condition that the table has a row whose key is near that of {@code c}, and not the same. It
   * takes one seek. Empty if no time in the key has so many digits.
   */
  public static Optional<String> condition(Table table, int digits) {
    long step = Math.round(Math.pow(10, 9 - digits));
    StringJoiner near = new StringJoiner(" AND ");
    StringJoiner differs = new StringJoiner(" OR ");
    for (Column column : table.keyOnly().columns()) {
      String name = Sql.name(column.name());
      if (TIMES.contains(column.type().kind()) && column.type().scale() == digits) {
        String last = "DATEPART(nanosecond, c." + name + ") % " + 10 * step;
        near.add(
            "n.%1$s BETWEEN DATEADD(nanosecond, 0 - %2$s, c.%1$s) AND DATEADD(nanosecond, %3$d - %2$s, c.%1$s)"
                .formatted(name, last, 9 * step));
        differs.add("n." + name + " <> c." + name);
      } else {
        near.add("n." + name + " = c." + name);
      }
    }
    return differs.length() == 0
        ? Optional.empty()
        : Optional.of(
            "EXISTS (SELECT 1 FROM "
                + Sql.name(table.name())
                + " AS n WHERE "
                + near
                + " AND ("
                + differs
                + "))");
  }
}
