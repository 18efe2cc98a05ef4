package dev.broadsheet.sqlserver.session;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.table.TableName;
import java.util.List;

/** Puts names and text into T-SQL so that they stay names and text. */
public final class Sql {
  private Sql() {}

  /** The driver takes an escaped bracket for a name's end, so such a name gets double quotes. */
  public static String name(String identifier) {
    return identifier.contains("]")
        ? '"' + identifier.replace("\"", "\"\"") + '"'
        : '[' + identifier + ']';
  }

  public static String name(TableName table) {
    return name(table.schema()) + "." + name(table.name());
  }

  public static String names(List<String> identifiers) {
    return identifiers.stream().map(Sql::name).collect(joining(", "));
  }

  /** The condition that two tables, by their aliases, have equal values in some columns. */
  public static String equal(String left, String right, List<String> columns) {
    return columns.stream()
        .map(Sql::name)
        .map(it -> left + "." + it + " = " + right + "." + it)
        .collect(joining(" AND "));
  }

  /** T-SQL drops a backslash that ends a line, so one is given a second to lose. */
  public static String literal(String text) {
    return "N'" + text.replace("'", "''").replaceAll("\\\\(\r?\n)", "\\\\\\\\$1$1") + "'";
  }
}
