package dev.broadsheet.sqlserver.log.live;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Index;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.log.row.CodePage;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.type.SqlType;
import java.util.ArrayList;
import java.util.List;

/** Refuses what the decoder cannot read, before anything is marked. */
record LogChecks(Session session) {
  private static final String STORED_OTHERWISE =
      """
      SELECT 'is compressed' FROM sys.partitions WHERE object_id = ? AND index_id <= 1 AND data_compression > 0
      UNION SELECT 'has a sparse, FILESTREAM or typed xml column' FROM sys.columns WHERE object_id = ? AND (is_sparse = 1 OR is_filestream = 1 OR xml_collection_id <> 0)
      UNION SELECT 'has the option large value types out of row' FROM sys.tables
      WHERE object_id = ? AND large_value_types_out_of_row = 1
      """;

  /**
   * What is undone then stays on the page, and may be logged as the old values of the next update.
   * Versions before 2019 lack the column.
   */
  boolean acceleratesRecovery() {
    return session
        .ifAvailable(
            "SELECT is_accelerated_database_recovery_on FROM sys.databases WHERE name = DB_NAME()",
            row -> row.getBoolean(1))
        .orElse(List.of())
        .contains(true);
  }

  List<Finding> of(Shape table) {
    List<String> reasons =
        new ArrayList<>(session.texts(STORED_OTHERWISE, table.id(), table.id(), table.id()));
    if (table.relation().history()
        || table.indexes().stream().anyMatch(it -> it.type() == Index.CLUSTERED_COLUMNSTORE)) {
      reasons.add("is a history table or has a clustered columnstore index");
    }
    for (Field field : table.travelling()) {
      SqlType type = field.type();
      if (type.isLegacy() || type.name().equals("json")) {
        reasons.add("has the column " + field.name() + " of type " + type.name());
      } else if (type.hasCodePage() && !CodePage.isExact(Storage.codePage(session, type))) {
        reasons.add("has the column " + field.name() + " in a code page of two bytes a character");
      }
    }
    if (table.key().isEmpty()
        && (table.travelling().stream().anyMatch(it -> it.type().isLarge())
            || acceleratesRecovery())) {
      reasons.add(
          "has no key, and either a large column or accelerated database recovery, with which old rows are not logged whole");
    }
    return reasons.stream()
        .map(
            why ->
                Finding.error(
                    Reason.UnsupportedTable,
                    table.name() + " " + why + ", so its log cannot be decoded.",
                    "Leave it out of spec.articles, or use another capture method."))
        .toList();
  }
}
