package dev.broadsheet.postgres.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.engine.Engines;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TextComparison;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.Layouts;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.List;
import java.util.UUID;

/** Another engine's tables in PostgreSQL's names and types, as docs/reference/types.md has them. */
final class ForeignTables {
  static final int FRACTION_DIGITS = 6;
  private static final String PADDED = "character(";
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
        table.columns().stream()
            .map(it -> new Column(name(it.name()), type(table, it.type())))
            .toList(),
        table.key(),
        table.computed().stream().map(ForeignTables::name).toList(),
        List.of());
  }

  /**
   * Text that is filled up with spaces is {@code character}, which a {@code character varying}
   * holds too.
   */
  static ColumnType type(Table layout, ColumnType type) {
    return comparison(layout, type).padded()
        ? like(type, PADDED + type.precision() + ")")
        : type(type);
  }

  static TextComparison comparison(Table layout, ColumnType type) {
    return Engines.of(layout).map(it -> it.comparison(type)).orElse(TextComparison.EXACT);
  }

  static boolean isPadded(ColumnType local) {
    return local.declaration().startsWith(PADDED);
  }

  static ColumnType type(ColumnType type) {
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
