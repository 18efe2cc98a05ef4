package dev.broadsheet.postgres.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.Layouts;
import dev.broadsheet.postgres.session.Sql;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Another engine's tables in PostgreSQL's names and types, as docs/types.md has them. */
final class ForeignTables {
  static final int FRACTION_DIGITS = 6;
  private static final int NAME_BYTES = 63;
  private static final int ANY = ColumnType.UNBOUNDED;

  private ForeignTables() {}

  /** As much of a name as the server keeps. */
  static String name(String name) {
    CharBuffer rest = CharBuffer.wrap(name);
    UTF_8.newEncoder().encode(rest, ByteBuffer.allocate(NAME_BYTES), true);
    return name.substring(0, rest.position());
  }

  static TableName name(TableName table) {
    return new TableName(name(table.schema()), name(table.name()));
  }

  static boolean isForeign(Table table) {
    return !table.engine().equals(Layouts.ENGINE);
  }

  /** A layout as PostgreSQL has it: the same one, if it came from there. */
  static Table local(Table table) {
    return isForeign(table) ? layout(table) : table;
  }

  private static Table layout(Table table) {
    return new Table(
        Layouts.ENGINE,
        name(table.name()),
        table.columns().stream().map(it -> new Column(name(it.name()), type(it.type()))).toList(),
        table.key(),
        table.computed().stream().map(ForeignTables::name).toList(),
        List.of());
  }

  /**
   * A definition whose elements PostgreSQL can make: the same one, if it came from there with them.
   */
  static TableDefinition inDialect(TableDefinition article) {
    boolean foreign = article.isForeignTo(Layouts.ENGINE);
    if (!foreign && !article.hasOnlyOutline()) {
      return article;
    }
    Outline outline = article.outline();
    List<Table> parts = article.parts().stream().map(ForeignTables::local).toList();
    Element table =
        Element.of(
            Element.Kind.TABLE,
            "table " + article.parts().get(0).version().table(),
            name(article.name()),
            "");
    List<Element> elements = new ArrayList<>();
    if (!foreign) {
      article
          .elements()
          .forEach(
              it ->
                  elements.add(
                      it.kind() == Element.Kind.PARENT
                          ? table.member(it.kind(), it.id(), "", "").named(it.qualifiedName())
                          : it));
    }
    elements.add(table);
    parts
        .get(0)
        .columns()
        .forEach(
            it ->
                elements.add(
                    table.member(
                        Element.Kind.COLUMN,
                        "column " + it.name(),
                        it.name(),
                        it.type().declaration())));
    outline
        .required()
        .forEach(
            it ->
                elements.add(
                    table
                        .member(Element.Kind.NOT_NULL, "required " + it, "", "")
                        .on(List.of(name(it)))));
    outline.counters().forEach(it -> elements.add(identity(table, it)));
    outline.indexes().forEach(it -> elements.add(index(table, it)));
    elements.sort(Comparator.comparing(Element::order));
    return new TableDefinition(
        table.qualifiedName(),
        parts,
        elements,
        outline,
        Stream.concat(outline.dialectOnly().stream(), article.omitted().stream()).toList(),
        article.stamp());
  }

  private static Element identity(Element table, Outline.Counter counter) {
    String body =
        "BY DEFAULT START "
            + counter.start()
            + " INCREMENT "
            + counter.step()
            + (counter.step() > 0 ? " MINVALUE " : " MAXVALUE ")
            + counter.start();
    return table
        .member(Element.Kind.IDENTITY, counter.id(), "", body)
        .on(List.of(name(counter.column())));
  }

  /** The server names it: here an index's name has to be unique in its whole schema. */
  private static Element index(Element table, Outline.Index index) {
    List<String> names = index.columns().stream().map(ForeignTables::name).toList();
    String columns = names.stream().map(Sql::name).collect(joining(", ", "(", ")"));
    return (switch (index.kind()) {
          case PRIMARY -> table.member(Element.Kind.KEY, index.id(), "", "PRIMARY KEY " + columns);
          case UNIQUE -> table.member(Element.Kind.INDEX, index.id(), "", "UNIQUE " + columns);
          case PLAIN -> table.member(Element.Kind.INDEX, index.id(), "", columns);
        })
        .on(names);
  }

  private static ColumnType type(ColumnType type) {
    int precision = type.precision();
    int digits = Math.min(type.scale(), FRACTION_DIGITS);
    return switch (type.kind()) {
      case BOOLEAN -> like(type, "boolean");
      case INTEGER ->
          precision <= 16
              ? new ColumnType(TypeKind.INTEGER, "smallint", 16, 0)
              : like(type, precision <= 32 ? "integer" : "bigint");
      case DECIMAL -> like(type, "numeric(" + precision + "," + type.scale() + ")");
      case FLOAT -> like(type, precision <= 32 ? "real" : "double precision");
      case TEXT -> like(type, precision == ANY ? "text" : "character varying(" + precision + ")");
      case BINARY -> like(type, "bytea");
      case DATE -> like(type, "date");
      case TIME -> new ColumnType(type.kind(), "time(" + digits + ")", ANY, digits);
      case TIMESTAMP -> new ColumnType(type.kind(), "timestamp(" + digits + ")", ANY, digits);
      case TIMESTAMP_WITH_OFFSET ->
          new ColumnType(type.kind(), "timestamptz(" + digits + ")", ANY, digits);
      case UUID -> like(type, "uuid");
      case NATIVE -> new ColumnType(TypeKind.TEXT, "text", ANY, 0);
    };
  }

  private static ColumnType like(ColumnType type, String declaration) {
    return new ColumnType(type.kind(), declaration, type.precision(), type.scale());
  }
}
