package dev.broadsheet.sqlserver.subscriber;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Ddl;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.TableDefinitions;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Another engine's tables as statements that SQL Server can run. */
final class ForeignTables {

  /** Tells apart keys that differ only in case or accent, as the publisher does. */
  private static final String EXACT = "Latin1_General_100_BIN2";

  private ForeignTables() {}

  /** No schema can be named public, which is a role's name. */
  static TableName name(TableName table) {
    return table.schema().equals("public") ? new TableName("dbo", table.name()) : table;
  }

  /**
   * A definition whose statements SQL Server can run: the same one, if it came from there with
   * them.
   */
  static TableDefinition inDialect(TableDefinition article) {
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
    StringJoiner columns = new StringJoiner(", ");
    for (Column column : layout.columns()) {
      SqlType type =
          foreign
              ? ForeignTypes.type(column.type(), keys.contains(column.name()))
              : SqlType.parse(column.type().declaration());
      if (type.isLarge()) {
        large.add(column.name());
      }
      columns.add(column(column.name(), type, outline));
    }
    outline.counters().stream()
        .skip(1)
        .forEach(it -> omitted.add("the numbering of " + it.column()));
    List<Ddl> creation = new ArrayList<>(TableDefinitions.creation(name, columns.toString()));
    List<Ddl> afterLoad = new ArrayList<>();
    for (Outline.Index index : outline.indexes()) {
      if (Collections.disjoint(large, index.columns())) {
        (index.kind() == Outline.Kind.PRIMARY ? creation : afterLoad)
            .add(
                new Ddl(
                    Ddl.Kind.INDEX,
                    name.schema(),
                    index.name(),
                    index(name, index, outline),
                    false));
      } else {
        omitted.add("index " + index.name());
      }
    }
    omitted.addAll(article.omitted());
    return new TableDefinition(name, article.parts(), creation, afterLoad, outline, omitted);
  }

  /** A table has one identity column at most, and it refuses NULL. */
  private static String column(String name, SqlType type, Outline outline) {
    boolean unique =
        outline.indexes().stream()
            .anyMatch(it -> it.kind() != Outline.Kind.PLAIN && it.columns().contains(name));
    boolean required = outline.required().contains(name);
    String identity =
        outline.counters().stream()
            .limit(1)
            .filter(it -> required && it.column().equals(name))
            .map(it -> " IDENTITY(" + it.start() + ", " + it.step() + ")")
            .collect(joining());
    return Sql.name(name)
        + " "
        + type.bare()
        + (unique && type.kind() == TypeKind.TEXT && type.collation() == null
            ? " COLLATE " + EXACT
            : type.collate())
        + identity
        + (required ? " NOT NULL" : " NULL");
  }

  /** Here two NULLs are duplicates, so a unique index leaves the rows that have one out. */
  private static String index(TableName table, Outline.Index index, Outline outline) {
    String columns = " (" + Sql.names(index.columns().stream().distinct().toList()) + ")";
    String on = " INDEX " + Sql.name(index.name()) + " ON " + Sql.name(table) + columns;
    String filter =
        index.columns().stream()
            .filter(it -> !outline.required().contains(it))
            .map(it -> Sql.name(it) + " IS NOT NULL")
            .collect(joining(" AND "));
    return switch (index.kind()) {
      case PRIMARY -> "ALTER TABLE " + Sql.name(table) + " ADD PRIMARY KEY" + columns;
      case UNIQUE -> "CREATE UNIQUE" + on + (filter.isEmpty() ? "" : " WHERE " + filter);
      case PLAIN -> "CREATE" + on;
    };
  }
}
