package dev.broadsheet.sqlserver.subscriber;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.Generated;
import dev.broadsheet.model.delivery.Call;
import dev.broadsheet.model.delivery.KeyOrder;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.SqlType;
import dev.broadsheet.sqlserver.type.Wire;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;

/**
 * Writes the procedure that makes one kind of change to a table, with the name and parameters that
 * native replication gives it.
 */
record ProcedureText(Session session, Target target, Call call) {
  /** A user's errors are above 50,000, so this stands for 20598. */
  static final int NO_ROW = 70_598;

  TableName name() {
    TableName table = target.shape().name();
    String name = call.generatedName(table);
    return new TableName(
        "dbo", name.length() <= 128 ? name : name.substring(0, 120) + Generated.digest(name));
  }

  /** What follows CREATE, up to its last END. */
  String text(KeyOrder order) {
    Table layout = target.source();
    String collation = Platform.of(session).collation();
    StringJoiner parameters = new StringJoiner(",\n  ");
    for (Call.Parameter parameter : call.parameters(layout, order)) {
      parameters.add(
          "@"
              + parameter.name()
              + " "
              + type(target.type(parameter.column()), collation).bare()
              + (call.syntax() == Call.Syntax.SCALL ? " = NULL" : ""));
    }
    if (call.hasBitmap()) {
      parameters.add("@bitmap binary(" + Call.bitmapBytes(layout) + ")");
    }
    String body =
        switch (call.operation()) {
          case INSERT ->
              target.withIdentityInsert(
                  "INSERT INTO "
                      + target.table()
                      + " ("
                      + each(target::name)
                      + ")\n  VALUES ("
                      + each(i -> value(i, false))
                      + ")");
          case UPDATE -> update();
          case DELETE -> "DELETE FROM " + target.table() + where();
        };
    return "PROCEDURE " + Sql.name(name()) + "\n  " + parameters + "\nAS BEGIN\n  " + body + ";";
  }

  /** A parameter has its database's code page. */
  private SqlType type(SqlType column, String collation) {
    return column.hasCodePage() && !column.sharesCodePage(session, collation)
        ? Wire.of(column)
        : column;
  }

  /** Setting a key moves its row, whatever the value, so that is done only if it has changed. */
  private String update() {
    List<Integer> settable =
        Arrays.stream(target.written()).filter(i -> !target.isIdentity(i)).boxed().toList();
    List<Integer> key = settable.stream().filter(target.source().key()::contains).toList();
    String guard =
        Arrays.stream(target.written())
            .filter(target::isIdentity)
            .mapToObj(
                i ->
                    "IF "
                        + (call.hasBitmap() ? isChanged(i) + " AND " : "")
                        + "EXISTS (SELECT 1 FROM "
                        + target.table()
                        + " WHERE "
                        + match()
                        + " AND "
                        + target.name(i)
                        + " <> "
                        + value(i, false)
                        + ")"
                        + " THROW 50000, 'An identity column cannot be updated. Give the article the delivery update: SPLIT.', 1;\n  ")
            .collect(joining());
    return guard
        + (!call.hasBitmap() || key.isEmpty()
            ? update(settable)
            : "IF "
                + key.stream().map(ProcedureText::isChanged).collect(joining(" OR "))
                + " BEGIN\n  "
                + update(settable)
                + ";\n  END ELSE BEGIN\n  "
                + update(settable.stream().filter(i -> !key.contains(i)).toList())
                + ";\n  END");
  }

  private String update(List<Integer> columns) {
    return (columns.isEmpty()
            ? "DECLARE @found int; SELECT @found = 1 FROM " + target.table()
            : "UPDATE "
                + target.table()
                + " SET\n    "
                + columns.stream()
                    .map(
                        i ->
                            target.name(i)
                                + " = "
                                + (call.hasBitmap()
                                    ? "CASE WHEN "
                                        + isChanged(i)
                                        + " THEN "
                                        + value(i, false)
                                        + " ELSE "
                                        + target.name(i)
                                        + " END"
                                    : value(i, false)))
                    .collect(joining(",\n    ")))
        + where();
  }

  private String where() {
    return "\n  WHERE "
        + match()
        + ";\n  IF @@ROWCOUNT <> 1 THROW "
        + NO_ROW
        + ", 'The row was not found, or more than one was.', 1";
  }

  private String match() {
    return target.source().key().stream()
        .map(i -> target.name(i) + " = " + value(i, true))
        .collect(joining(" AND "));
  }

  private static String isChanged(int column) {
    return "CAST(SUBSTRING(@bitmap, "
        + (1 + column / 8)
        + ", 1) AS int) & "
        + (1 << (column % 8))
        + " <> 0";
  }

  private String each(IntFunction<String> text) {
    return Arrays.stream(target.written()).mapToObj(text).collect(joining(", "));
  }

  private String value(int column, boolean old) {
    return "@" + call.parameter(target.source(), column, old);
  }
}
