package dev.broadsheet.sqlserver.subscriber;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.engine.subscriber.SchemaStep;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Elements;
import dev.broadsheet.sqlserver.session.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Writes the statements for a change to the schema. */
final class SqlServerStatements {
  private static final Element.Kind[] DEPENDANTS = {
    Element.Kind.GENERATED, Element.Kind.DEFAULT, Element.Kind.KEY, Element.Kind.INDEX
  };

  private SqlServerStatements() {}

  /**
   * A column cannot gain or lose its identity property.
   *
   * @param plain takes from a type the collation that a column would get anyway
   */
  static List<List<String>> ways(SchemaStep step, UnaryOperator<String> plain) {
    if (step.kind() == Element.Kind.IDENTITY) {
      return List.of();
    }
    if (step.kind() == Element.Kind.NOT_NULL) {
      Element column = step.related(Element.Kind.COLUMN).get(0);
      return redeclare(step, plain.apply(column.body()), step.action() != SchemaStep.Action.DROP);
    }
    return switch (step.action()) {
      case CREATE -> List.of(List.of(create(step)));
      case ALTER -> alter(step, plain);
      case RENAME -> List.of(rename(step));
      case DROP -> withDependants(step, List.of(drop(step)));
    };
  }

  private static String create(SchemaStep step) {
    Element it = step.element();
    String full = Sql.name(it.qualifiedName());
    return switch (it.kind()) {
      case TYPE -> "CREATE TYPE " + full + " FROM " + it.body();
      case SEQUENCE -> "CREATE SEQUENCE " + full + " " + it.body();
      case TABLE ->
          step.related(Element.Kind.COLUMN, Element.Kind.GENERATED).stream()
              .filter(column -> !column.optional())
              .map(column -> column(column, step))
              .collect(joining(", ", "CREATE TABLE " + full + " (", ")"));
      case COLUMN -> table(step) + "ADD " + Sql.name(it.name()) + " " + it.body() + " NULL";
      case GENERATED -> table(step) + "ADD " + Sql.name(it.name()) + " " + it.body();
      case DEFAULT -> table(step) + "ADD " + withDefault(it) + " FOR " + Sql.name(it.column());
      case KEY, INDEX -> Elements.creation(it, step.ownerName());
      default -> it.body();
    };
  }

  private static String column(Element column, SchemaStep table) {
    Function<Element.Kind, Optional<Element>> property =
        kind ->
            table.related(kind).stream().filter(it -> it.column().equals(column.name())).findAny();
    return Sql.name(column.name())
        + " "
        + column.body()
        + (column.kind() == Element.Kind.GENERATED
            ? ""
            : property
                    .apply(Element.Kind.IDENTITY)
                    .map(it -> " IDENTITY(" + it.body() + ")")
                    .orElse("")
                + (property.apply(Element.Kind.NOT_NULL).isPresent() ? " NOT NULL" : " NULL")
                + property
                    .apply(Element.Kind.DEFAULT)
                    .filter(it -> !it.optional())
                    .map(it -> " " + withDefault(it))
                    .orElse(""));
  }

  private static String withDefault(Element it) {
    return (it.name().isEmpty() ? "" : "CONSTRAINT " + Sql.name(it.name()) + " ")
        + "DEFAULT "
        + it.body();
  }

  private static List<List<String>> alter(SchemaStep step, UnaryOperator<String> plain) {
    Element it = step.element();
    if (it.kind() == Element.Kind.SEQUENCE) {
      return List.of(
          List.of(
              "ALTER SEQUENCE "
                  + Sql.name(it.qualifiedName())
                  + it.body().substring(it.body().indexOf(" INCREMENT BY"))));
    }
    if (it.kind() != Element.Kind.COLUMN || step.existing().kind() != Element.Kind.COLUMN) {
      return withDependants(step, List.of(drop(step), create(step)));
    }
    List<List<String>> ways =
        new ArrayList<>(
            redeclare(
                step, plain.apply(it.body()), !step.related(Element.Kind.NOT_NULL).isEmpty()));
    // The values are lost, and what is dropped is made again once the rows are right.
    ways.add(
        Stream.concat(
                drops(step).stream(),
                Stream.of(
                    alterColumn(step, plain.apply(step.existing().body()), false),
                    "UPDATE "
                        + Sql.name(step.ownerName())
                        + " SET "
                        + Sql.name(it.name())
                        + " = NULL",
                    alterColumn(step, plain.apply(it.body()), false)))
            .toList());
    ways.add(Stream.concat(drops(step).stream(), Stream.of(drop(step), create(step))).toList());
    return ways;
  }

  /** The server refuses most changes to a column for as long as anything depends on it. */
  private static List<List<String>> redeclare(SchemaStep step, String type, boolean required) {
    List<String> alter = List.of(alterColumn(step, type, required));
    List<String> again =
        step.related(DEPENDANTS).stream()
            .map(it -> create(SchemaStep.create(it, step.owner())))
            .toList();
    return Stream.of(
            alter,
            Stream.of(drops(step), alter, again).flatMap(List::stream).toList(),
            Stream.of(drops(step), alter).flatMap(List::stream).toList())
        .distinct()
        .toList();
  }

  private static List<List<String>> withDependants(SchemaStep step, List<String> statements) {
    return List.of(
        step.existing().kind().isColumn()
            ? Stream.concat(drops(step).stream(), statements.stream()).toList()
            : statements);
  }

  private static List<String> drops(SchemaStep step) {
    List<Element> dependants = new ArrayList<>(step.related(DEPENDANTS));
    dependants.removeIf(it -> it.equals(step.own()));
    Collections.reverse(dependants);
    return dependants.stream().map(it -> drop(SchemaStep.drop(it, step.owner()))).toList();
  }

  /** The column allows NULL unless it is told not to, whatever the session's settings. */
  private static String alterColumn(SchemaStep step, String type, boolean required) {
    return table(step)
        + "ALTER COLUMN "
        + Sql.name(step.element().column())
        + " "
        + type
        + (required ? " NOT NULL" : "");
  }

  private static List<String> rename(SchemaStep step) {
    Element own = step.existing();
    Element it = step.element();
    if (!own.owner().isEmpty()) {
      boolean constraint = it.kind() == Element.Kind.KEY || it.kind() == Element.Kind.DEFAULT;
      return List.of(
          rename(
              (constraint
                      ? Sql.name(step.owner() == null ? own.schema() : step.ownerName().schema())
                      : Sql.name(step.ownerName()))
                  + "."
                  + Sql.name(own.name()),
              it.name(),
              constraint ? "OBJECT" : it.kind().isColumn() ? "COLUMN" : "INDEX"));
    }
    boolean type = it.kind() == Element.Kind.TYPE;
    List<String> statements = new ArrayList<>();
    if (!own.name().equals(it.name())) {
      statements.add(
          rename(Sql.name(own.qualifiedName()), it.name(), type ? "USERDATATYPE" : "OBJECT"));
    }
    if (!own.schema().equals(it.schema())) {
      statements.add(
          "ALTER SCHEMA "
              + Sql.name(it.schema())
              + " TRANSFER "
              + (type ? "TYPE::" : "")
              + Sql.name(new TableName(own.schema(), it.name())));
    }
    return statements;
  }

  static String rename(String object, String to, String kind) {
    return "EXEC sp_rename " + Sql.literal(object) + ", " + Sql.literal(to) + ", '" + kind + "'";
  }

  private static String drop(SchemaStep step) {
    Element it = step.existing();
    return switch (it.kind()) {
      case COLUMN, GENERATED -> table(step) + "DROP COLUMN " + Sql.name(it.name());
      case DEFAULT, KEY -> table(step) + "DROP CONSTRAINT " + Sql.name(it.name());
      case INDEX -> "DROP INDEX " + Sql.name(it.name()) + " ON " + Sql.name(step.ownerName());
      default -> "DROP " + it.kind() + " " + Sql.name(it.qualifiedName());
    };
  }

  private static String table(SchemaStep step) {
    return "ALTER TABLE " + Sql.name(step.ownerName()) + " ";
  }
}
