package dev.broadsheet.cli.log;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.log.record.Undecodable;
import dev.broadsheet.sqlserver.log.row.StoredColumn;
import dev.broadsheet.sqlserver.log.row.StoredTable;
import dev.broadsheet.sqlserver.log.row.StoredVariant;
import dev.broadsheet.sqlserver.type.SqlType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The JSON that says how tables' rows are laid out: an array with an object for each partition. See
 * docs/reference/capture.md.
 */
public final class LayoutFile implements StoredTable.Finder {
  private static final ObjectMapper MAPPER =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final int WESTERN = 1252;

  private final Map<Long, NavigableMap<Lsn, StoredTable>> partitions = new HashMap<>();

  private LayoutFile() {}

  public static LayoutFile read(Path file) {
    String where = "";
    try {
      JsonNode tables = MAPPER.readTree(Files.readAllBytes(file));
      if (!tables.isArray()) {
        throw new IllegalArgumentException("it is not an array of tables");
      }
      LayoutFile layouts = new LayoutFile();
      for (JsonNode table : tables) {
        where = "";
        String name = field(table, "table", JsonNode::isTextual).asText();
        where = "in the table " + name + ", ";
        layouts.add(table, name);
      }
      return layouts;
    } catch (JsonProcessingException e) {
      throw new UserError(
          file
              + ":"
              + e.getLocation().getLineNr()
              + " is not JSON: "
              + e.getOriginalMessage()
              + ".",
          e);
    } catch (IOException e) {
      throw new UserError(
          file + " cannot be read. Give --layout a file that broadsheet log layout wrote.", e);
    } catch (IllegalArgumentException | Undecodable e) {
      throw new UserError(
          StatusTable.plain(
              file
                  + " is not a layout: "
                  + where
                  + e.getMessage()
                  + ". Write one with broadsheet log layout."),
          e);
    }
  }

  @Override
  public @Nullable StoredTable at(long partition, Lsn lsn) {
    NavigableMap<Lsn, StoredTable> layouts = partitions.get(partition);
    Map.Entry<Lsn, StoredTable> inForce = layouts == null ? null : layouts.floorEntry(lsn);
    return inForce == null ? null : inForce.getValue();
  }

  private void add(JsonNode table, String name) {
    String from = table.path("from").asText(Lsn.ZERO.position().text());
    if (!from.matches("\\p{XDigit}{8}:\\p{XDigit}{8}:\\p{XDigit}{4}")) {
      throw new IllegalArgumentException("from is not an LSN such as 0000002A:000001C8:0002");
    }
    String qualified =
        table.has("schema") ? new TableName(table.path("schema").asText(), name).toString() : name;
    StoredTable stored =
        new StoredTable(
            qualified,
            field(table, "columns", JsonNode::isArray)
                .valueStream()
                .map(LayoutFile::column)
                .toList(),
            id -> new StoredVariant.Collation(null, WESTERN));
    if (partitions
            .computeIfAbsent(
                field(table, "partition_id", JsonNode::isIntegralNumber).asLong(),
                unused -> new TreeMap<>())
            .put(Lsn.of(new Position(from)), stored)
        != null) {
      throw new IllegalArgumentException("its partition is listed twice from the same LSN");
    }
  }

  private static StoredColumn column(JsonNode column) {
    int length = number(column, "length", -1, 8016);
    SqlType type =
        SqlType.of(
            column.path("type").asText().toLowerCase(Locale.ROOT),
            length,
            column.path("precision").asInt(),
            column.has("scale") ? number(column, "scale", 0, 38) : 0,
            null);
    int offset = number(column, "offset", -4096, 8060);
    if (offset >= 0 && (offset < 4 || length < 1)) {
      throw new IllegalArgumentException(
          "a fixed column has the offset " + offset + " and the length " + length);
    }
    return new StoredColumn(
        column.path("name").textValue(),
        type,
        column.path("code_page").asInt(WESTERN),
        offset,
        length,
        number(column, "nullbit", 1, 4096),
        column.path("bit").asInt() & 7,
        column.path("key").asInt(),
        column.has("default") ? HexFormat.of().parseHex(column.path("default").asText()) : null);
  }

  private static int number(JsonNode node, String name, int least, int most) {
    return field(node, name, it -> it.isInt() && it.asInt() >= least && it.asInt() <= most).asInt();
  }

  private static JsonNode field(JsonNode node, String name, Predicate<JsonNode> fits) {
    if (!fits.test(node.path(name))) {
      throw new IllegalArgumentException("the field " + name + " is missing or has a wrong value");
    }
    return node.path(name);
  }
}
