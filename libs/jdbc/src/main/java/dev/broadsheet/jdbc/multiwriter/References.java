package dev.broadsheet.jdbc.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Checks the foreign keys that the database does not check for replicated rows. */
record References(NodeSql sql) {
  /**
   * Looks at a table's rows that one transaction has recorded, or without an entry at all of them.
   */
  void check(NodeArticle table, OptionalLong entry) {
    TableName name = table.layout().name();
    for (NodeSql.Reference key : sql.references(table)) {
      String children = sql.rows(key.child()) + " AS c" + sql.committed();
      String recorded =
          " JOIN " + sql.table(table.side()) + " AS v ON v.entry = " + entry.orElse(0) + " AND ";
      List<String> own = table.key().stream().map(Column::name).toList();
      if (entry.isPresent() && key.child().equals(name)) {
        refuseOrphans(key, children + recorded + sql.sameKey(table, "c"));
      }
      if (entry.isPresent() && key.parent().equals(name) && own.containsAll(key.key())) {
        refuseOrphans(
            key, children + recorded + pairs(key, column -> "v.k" + (own.indexOf(column) + 1)));
      } else if (key.trusted() && (entry.isEmpty() || key.parent().equals(name))) {
        refuseOrphans(key, children);
      }
    }
  }

  private void refuseOrphans(NodeSql.Reference key, String children) {
    String given =
        key.columns().stream()
            .map(it -> "c." + sql.quote(it) + " IS NOT NULL")
            .collect(joining(" AND "));
    if (sql.session()
        .test(
            "EXISTS (SELECT 1 FROM "
                + children
                + " WHERE "
                + given
                + " AND "
                + sql.lacks(key.parent(), "p", pairs(key, column -> "p." + sql.quote(column)))
                + ")")) {
      String cause =
          "A row of "
              + key.child()
              + " would have no parent in "
              + key.parent()
              + ", against the foreign key "
              + key.name()
              + ".";
      throw Reason.ForeignKeyClash.fault(cause, cause, "").exception();
    }
  }

  private String pairs(NodeSql.Reference key, UnaryOperator<String> parent) {
    return IntStream.range(0, key.columns().size())
        .mapToObj(
            i ->
                key.equal()
                    .get(i)
                    .apply(parent.apply(key.key().get(i)), "c." + sql.quote(key.columns().get(i))))
        .collect(joining(" AND "));
  }
}
