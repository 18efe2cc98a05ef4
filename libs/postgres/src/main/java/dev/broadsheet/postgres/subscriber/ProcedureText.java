package dev.broadsheet.postgres.subscriber;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.Generated;
import dev.broadsheet.model.delivery.Call;
import dev.broadsheet.model.delivery.KeyOrder;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.session.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes the procedure that makes one kind of change to a table. */
record ProcedureText(Target target, Call call, KeyOrder order) {
  /** The types of its parameters. */
  List<String> types() {
    return Stream.concat(
            call.parameters(target.source(), order).stream()
                .map(it -> target.matched().get(it.column()).column().type().declaration()),
            call.hasBitmap() ? Stream.of("bytea") : Stream.<String>empty())
        .toList();
  }

  String create(TableName name) {
    List<String> names =
        Stream.concat(
                call.parameters(target.source(), order).stream().map(Call.Parameter::name),
                Stream.of("bitmap"))
            .toList();
    List<String> types = types();
    return "CREATE PROCEDURE "
        + Sql.name(name)
        + IntStream.range(0, types.size())
            .mapToObj(i -> names.get(i) + " " + types.get(i))
            .collect(joining(", ", " (", ")"))
        + " LANGUAGE plpgsql AS "
        + Sql.literal(body());
  }

  /** It names the types too, so that it changes whenever the signature does. */
  String body() {
    String statements =
        switch (call.operation()) {
          case INSERT ->
              "INSERT INTO "
                  + Sql.name(target.article().name())
                  + " ("
                  + written(this::column)
                  + ")\n  OVERRIDING SYSTEM VALUE VALUES ("
                  + written(i -> value(i, false))
                  + ");";
          case UPDATE -> update();
          case DELETE -> "DELETE FROM " + target.article().ownRows() + " AS t" + where();
        };
    return Generated.signed(
        target.article().name(),
        "\n#variable_conflict use_variable\n-- Signature "
            + Generated.digest(types().toString())
            + "\nDECLARE changed bigint;\nBEGIN\n  "
            + statements);
  }

  private String update() {
    String guards =
        Arrays.stream(target.written())
            .filter(target::isAlwaysIdentity)
            .mapToObj(
                i ->
                    "IF "
                        + (call.hasBitmap() ? isChanged(i) + " AND " : "")
                        + ("EXISTS (SELECT FROM "
                            + target.article().ownRows()
                            + " AS t WHERE "
                            + match()
                            + " AND t."
                            + column(i)
                            + " <> "
                            + value(i, false)
                            + ")")
                        + " THEN RAISE 'An identity column cannot be updated. Give the article the delivery update: SPLIT'; END IF;\n  ")
            .collect(joining());
    String assignments =
        Arrays.stream(target.written())
            .filter(i -> !target.isAlwaysIdentity(i))
            .mapToObj(
                i ->
                    column(i)
                        + " = "
                        + (call.hasBitmap()
                            ? "CASE WHEN "
                                + isChanged(i)
                                + " THEN "
                                + value(i, false)
                                + " ELSE t."
                                + column(i)
                                + " END"
                            : value(i, false)))
            .collect(joining(",\n    "));
    return guards
        + (assignments.isEmpty()
            ? "PERFORM FROM " + target.article().ownRows() + " AS t"
            : "UPDATE " + target.article().ownRows() + " AS t SET\n    " + assignments)
        + where();
  }

  private String where() {
    return "\n  WHERE "
        + match()
        + ";\n  GET DIAGNOSTICS changed = ROW_COUNT;\n  IF changed <> 1 THEN RAISE no_data_found; END IF;";
  }

  private String match() {
    return target.source().key().stream()
        .map(i -> target.equalities().get(i).of("t." + column(i), value(i, true)))
        .collect(joining(" AND "));
  }

  private static String isChanged(int column) {
    return "get_bit(bitmap, " + column + ") = 1";
  }

  private String written(IntFunction<String> each) {
    return Arrays.stream(target.written()).mapToObj(each).collect(joining(", "));
  }

  private String column(int column) {
    return Sql.name(target.matched().get(column).name());
  }

  private String value(int column, boolean old) {
    return call.parameter(target.source(), column, old);
  }
}
