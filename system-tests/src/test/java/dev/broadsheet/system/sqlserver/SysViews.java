package dev.broadsheet.system.sqlserver;

import dev.broadsheet.system.harness.Database;
import java.util.List;
import java.util.stream.Stream;

/** A database's schema as the {@code sys} views have it. */
final class SysViews {
  private static final String TABLES =
      " JOIN sys.tables t ON t.object_id = x.object_id WHERE t.is_ms_shipped = 0 AND SCHEMA_NAME(t.schema_id) NOT IN ('broadsheet', 'cdc')";

  private static final String COLUMNS =
      """
      SELECT t.name, ROW_NUMBER() OVER (PARTITION BY t.object_id ORDER BY x.column_id), x.name, TYPE_NAME(x.user_type_id),
        x.max_length, x.precision, x.scale, x.is_nullable, x.is_identity, x.collation_name, d.definition, c.definition
      FROM sys.columns x
      LEFT JOIN sys.default_constraints d ON d.parent_object_id = x.object_id AND d.parent_column_id = x.column_id
      LEFT JOIN sys.computed_columns c ON c.object_id = x.object_id AND c.column_id = x.column_id
      """;

  private static final String INDEXES =
      """
      SELECT t.name, %s, x.is_primary_key, x.is_unique, x.type, x.filter_definition, k.key_ordinal, COL_NAME(k.object_id, k.column_id),
        k.is_descending_key, k.is_included_column
      FROM sys.indexes x JOIN sys.index_columns k ON k.object_id = x.object_id AND k.index_id = x.index_id
      """;

  private SysViews() {}

  static List<String> of(Database database, boolean withIndexNames) {
    return Stream.of(
            COLUMNS + TABLES,
            INDEXES.formatted(withIndexNames ? "x.name" : "'index'") + TABLES,
            "SELECT name, TYPE_NAME(system_type_id), CAST(increment AS bigint) FROM sys.sequences WHERE SCHEMA_NAME(schema_id) = 'dbo'")
        .flatMap(query -> database.rows(query).stream())
        .sorted()
        .toList();
  }
}
