package dev.broadsheet.cli.log;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.log.live.LayoutCatalog;
import dev.broadsheet.sqlserver.log.row.StoredColumn;
import dev.broadsheet.sqlserver.type.SqlType;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * Writes a database's layouts as {@link LayoutFile} reads them. The ids are for a person who
 * compares two such files.
 */
final class LayoutWriter {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private LayoutWriter() {}

  static String write(List<LayoutCatalog.Entry> entries) throws JsonProcessingException {
    ArrayNode tables = MAPPER.createArrayNode();
    for (LayoutCatalog.Entry entry : entries) {
      ArrayNode columns =
          tables
              .addObject()
              .put("table", entry.table().name().name())
              .put("schema", entry.table().name().schema())
              .put("partition_id", entry.storage().partition())
              .put("object_id", entry.table().id())
              .put("heap", entry.storage().heap())
              .put("in_row_alloc_unit", entry.storage().allocationUnit())
              .putArray("columns");
      for (StoredColumn column : entry.columns()) {
        SqlType type = column.type();
        int id =
            entry.table().fields().stream()
                .filter(it -> it.name().equals(column.name()))
                .mapToInt(Field::id)
                .findFirst()
                .orElse(0);
        int length =
            !column.isVariable()
                ? column.length()
                : type.isLarge() ? 8000 : type.size() * (type.name().equals("nvarchar") ? 2 : 1);
        ObjectNode node =
            columns
                .addObject()
                .put("name", column.name())
                .put("id", id)
                .put("type", type.name())
                .put("length", length)
                .put("precision", type.kind() == TypeKind.DECIMAL ? type.size() : 0)
                .put("scale", type.scale())
                .put("key", column.key())
                .put("offset", column.offset())
                .put("nullbit", column.nullBit())
                .put("bit", column.bit());
        if (type.hasCodePage()) {
          node.put("code_page", column.codePage());
        }
        Optional.ofNullable(column.fill())
            .ifPresent(fill -> node.put("default", HexFormat.of().formatHex(fill)));
      }
    }
    return MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(tables);
  }
}
