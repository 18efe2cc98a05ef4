package dev.broadsheet.sqlserver.type;

import dev.broadsheet.engine.debezium.ConnectType;
import dev.broadsheet.engine.debezium.ConnectTypes;
import dev.broadsheet.engine.debezium.Connector;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.ColumnType;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SQL Server's types and positions as Debezium writes them. */
public final class SqlServerConnector implements Connector {
  private static final String COMMIT = "commit_lsn";

  @Override
  public ConnectType type(ColumnType column, TypeSettings settings) {
    ConnectType usual = ConnectTypes.of(column, settings.isoTimes());
    return switch (SqlType.parse(column.declaration()).name()) {
      case "xml" -> usual.named("io.debezium.data.Xml");
      case "uniqueidentifier" -> usual.reading(it -> it.toUpperCase(Locale.ROOT));
      default -> usual;
    };
  }

  /** The log also lacks a short value that has overflowed its row. */
  @Override
  public boolean leavesOutOnlyNull(ColumnType column, @Nullable CaptureMethod method) {
    return method != CaptureMethod.Log && !SqlType.parse(column.declaration()).isLarge();
  }

  @Override
  public String forWholeRows() {
    return "Use another capture method than Log, or rebuild the table if the column was added with a default.";
  }

  @Override
  public boolean namesDatabase() {
    return true;
  }

  @Override
  public Map<String, ConnectType> positionFields() {
    Map<String, ConnectType> fields = new LinkedHashMap<>();
    Stream.of("change_lsn", COMMIT).forEach(it -> fields.put(it, ConnectTypes.STRING));
    fields.put("event_serial_no", ConnectTypes.INT64);
    return fields;
  }

  @Override
  public Map<String, Object> position(Position position) {
    return Map.of(COMMIT, position.text().toLowerCase(Locale.ROOT));
  }
}
