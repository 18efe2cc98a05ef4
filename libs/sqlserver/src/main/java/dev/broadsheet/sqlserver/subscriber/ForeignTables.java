package dev.broadsheet.sqlserver.subscriber;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Another engine's tables as elements that SQL Server can make. */
final class ForeignTables {

  /** Tells apart keys that differ only in case or accent, as the publisher does. */
  private static final String EXACT = "Latin1_General_100_BIN2";

  private ForeignTables() {}

  /** No schema can be named public, which is a role's name. */
  static TableName name(TableName table) {
    return table.schema().equals("public") ? new TableName("dbo", table.name()) : table;
  }

  /**
   * A definition whose elements SQL Server can make: the same one, if it came from there with them.
   */
  static TableDefinition inDialect(TableDefinition article) {
    if (article.standsAlone()) {
      return article
          .withElements(article.all(Element.Kind.SEQUENCE))
          .outlined(name(article.name()), List.of());
    }
    if (article.parts().isEmpty()) {
      throw Reason.CannotCreateTable.fault(
              article.name()
                  + " is a partitioned table with no partition, so its columns are not known.",
              "Create the table on the subscriber yourself.")
          .exception();
    }
    boolean foreign = article.isForeignTo(Shape.ENGINE);
    if (!foreign && !article.hasOnlyOutline()) {
      return article;
    }
    TableName name = name(article.name());
    Outline outline = article.outline();
    Table layout = article.parts().get(0);
    Set<String> keys =
        new HashSet<>(layout.key().stream().map(i -> layout.columns().get(i).name()).toList());
    outline.indexes().stream()
        .filter(it -> it.kind() == Outline.Kind.PRIMARY)
        .forEach(it -> keys.addAll(it.columns()));
    List<String> omitted = new ArrayList<>(outline.dialectOnly());
    Set<String> large = new HashSet<>();
    Element table = Element.of(Element.Kind.TABLE, "table " + layout.version().table(), name, "");
    List<Element> elements = new ArrayList<>(List.of(table));
    for (Column column : layout.columns()) {
      SqlType type =
          foreign
              ? ForeignTypes.type(column.type(), keys.contains(column.name()))
              : SqlType.parse(column.type().declaration());
      if (type.isLarge()) {
        large.add(column.name());
      }
      elements.add(
          table.member(
              Element.Kind.COLUMN,
              "column " + column.name(),
              column.name(),
              type(column.name(), type, outline)));
    }
    outline
        .required()
        .forEach(
            it ->
                elements.add(
                    table.member(Element.Kind.NOT_NULL, "required " + it, "", "").on(List.of(it))));
    // A table has one identity column at most, and it refuses NULL.
    outline.counters().stream()
        .limit(1)
        .filter(it -> outline.required().contains(it.column()))
        .forEach(
            it ->
                elements.add(
                    table
                        .member(Element.Kind.IDENTITY, it.id(), "", it.start() + ", " + it.step())
                        .on(List.of(it.column()))));
    outline.counters().stream()
        .skip(1)
        .forEach(it -> omitted.add("the numbering of " + it.column()));
    for (Outline.Index index : outline.indexes()) {
      if (Collections.disjoint(large, index.columns())) {
        elements.add(index(table, index, outline).on(index.columns()));
      } else {
        omitted.add("index " + index.name());
      }
    }
    omitted.addAll(article.omitted());
    return new TableDefinition(name, article.parts(), elements, outline, omitted, article.stamp());
  }

  private static String type(String column, SqlType type, Outline outline) {
    boolean unique =
        outline.indexes().stream()
            .anyMatch(it -> it.kind() != Outline.Kind.PLAIN && it.columns().contains(column));
    return type.bare()
        + (unique && type.kind() == TypeKind.TEXT && type.collation() == null
            ? " COLLATE " + EXACT
            : type.collate());
  }

  /** Here two NULLs are duplicates, so a unique index leaves the rows that have one out. */
  private static Element index(Element table, Outline.Index index, Outline outline) {
    String columns = "(" + Sql.names(index.columns().stream().distinct().toList()) + ")";
    String filter =
        index.columns().stream()
            .filter(it -> !outline.required().contains(it))
            .map(it -> Sql.name(it) + " IS NOT NULL")
            .collect(joining(" AND "));
    return switch (index.kind()) {
      case PRIMARY -> table.member(Element.Kind.KEY, index.id(), "", "PRIMARY KEY " + columns);
      // Its filter changes with its columns' NOT NULL.
      case UNIQUE ->
          table.member(
              Element.Kind.INDEX,
              index.id() + "/" + filter.length(),
              index.name(),
              "UNIQUE " + columns + (filter.isEmpty() ? "" : " WHERE " + filter));
      case PLAIN -> table.member(Element.Kind.INDEX, index.id(), index.name(), columns);
    };
  }
}
