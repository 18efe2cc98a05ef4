package dev.broadsheet.apply.conflict;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.apply.activity.SessionActivity;
import dev.broadsheet.apply.definition.SchemaPass;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowDifference;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.resources.Conflict;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The table {@code broadsheet.conflict}. It is created with its first row, which commits with what
 * it records, and is never dropped.
 */
public final class ConflictLog {
  private static final int FORMAT = 1;

  /** How many characters of a key or a row go into reports. */
  private static final int SHOWN = 300;

  private static final int HELD_BYTES = 1 << 20;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSxxx", Locale.ROOT);

  /** It is no engine's, so each gives it types of its own. */
  private static final Table LAYOUT =
      new Table(
          "broadsheet",
          new TableName("broadsheet", "conflict"),
          List.of(
              column("subscription", TypeKind.UUID, 0, 0),
              column("format", TypeKind.INTEGER, 32, 0),
              column("recorded_at", TypeKind.TIMESTAMP_WITH_OFFSET, 0, 6),
              text("position", 100),
              column("command", TypeKind.INTEGER, 64, 0),
              text("table_name", 600),
              text("operation", 20),
              text("type", 40),
              text("resolution", 20),
              text("row_key", ColumnType.UNBOUNDED),
              text("publisher_row", ColumnType.UNBOUNDED),
              text("subscriber_row", ColumnType.UNBOUNDED)),
          List.of(),
          List.of(),
          List.of());

  private final Subscriber subscriber;
  private final UUID subscription;
  private final SessionActivity activity;
  private final List<Row> held = new ArrayList<>();
  private final Map<String, Long> counts = new HashMap<>();
  private final Map<TableName, Replaced> replaced = new HashMap<>();
  private long bytes;
  private boolean exists;

  /** What was done about a conflict. */
  public enum Resolution {
    Skipped,
    Overwritten,
    Repaired,
    Reinitialized,
    Truncated
  }

  /** How many of a table's rows were deleted or overwritten without a command that named them. */
  public record Replaced(long deleted, long overwritten) {
    Replaced plus(Replaced more) {
      return new Replaced(deleted + more.deleted, overwritten + more.overwritten);
    }
  }

  /**
   * What one transaction has recorded.
   *
   * @param conflicts how many commands of each type
   */
  public record Recorded(Map<String, Long> conflicts, Map<TableName, Replaced> rows) {}

  public ConflictLog(Subscriber subscriber, UUID subscription, SessionActivity activity) {
    this.activity = activity;
    this.subscriber = subscriber;
    this.subscription = subscription;
  }

  /** Records a command, and the subscriber's row that was in its way, if one was. */
  public void add(
      Change change, CommandName name, String type, Resolution resolution, @Nullable Row found) {
    Row given =
        change instanceof Change.Update update
            ? update.after()
            : change instanceof Change.Insert ? change.subject() : null;
    hold(
        change.table().name(),
        name,
        change.operation(),
        type,
        resolution,
        key(change.table(), change.subject()),
        json(change.table(), given),
        json(change.table(), found),
        true);
  }

  /**
   * Records two writes of one key that did not know of each other.
   *
   * @param arrival has the key, even if it was a delete
   */
  public void addWrites(
      Table layout,
      CommandName name,
      String operation,
      String type,
      Resolution resolution,
      Row arrival,
      Row found) {
    hold(
        layout.name(),
        name,
        operation,
        type,
        resolution,
        key(layout, arrival),
        json(layout, arrival),
        json(layout, found),
        true);
  }

  /** Records a subscriber's row that a repair deletes or overwrites. */
  public void addRepaired(Table table, Position position, RowDifference kind, Row lost) {
    boolean extra = kind == RowDifference.Extra;
    hold(
        table.name(),
        new CommandName(position, null),
        extra ? "DELETE" : "UPDATE",
        kind.name(),
        Resolution.Repaired,
        key(table, lost),
        null,
        json(table, lost),
        false);
    replaced.merge(table.name(), new Replaced(extra ? 1 : 0, extra ? 0 : 1), Replaced::plus);
  }

  /**
   * Records how many rows a truncation has deleted or, if the name has no command's number, a
   * reload.
   */
  public void addEmptied(TableName table, CommandName name, long rows) {
    hold(
        table,
        name,
        "TRUNCATE",
        "Emptied",
        name.command() == null ? Resolution.Reinitialized : Resolution.Truncated,
        null,
        null,
        JsonNodeFactory.instance.objectNode().put("rows", Long.toString(rows)).toString(),
        false);
    replaced.merge(table, new Replaced(rows, 0), Replaced::plus);
  }

  /** Records a truncation that was not allowed to delete. */
  public void addNotEmptied(TableName table, CommandName name, String type) {
    hold(table, name, "TRUNCATE", type, Resolution.Skipped, null, null, null, true);
  }

  /** Writes what is held into the open transaction, and returns all that that has recorded. */
  public Recorded flush() {
    write();
    Recorded all = new Recorded(Map.copyOf(counts), Map.copyOf(replaced));
    counts.clear();
    replaced.clear();
    return all;
  }

  /** After a rollback, which may have undone the table's creation. */
  public void discard() {
    held.clear();
    counts.clear();
    replaced.clear();
    bytes = 0;
    exists = false;
  }

  private void hold(
      TableName table,
      CommandName name,
      String operation,
      String type,
      Resolution resolution,
      @Nullable String key,
      @Nullable String given,
      @Nullable String found,
      boolean isConflict) {
    OffsetDateTime now = OffsetDateTime.now(ZoneOffset.UTC);
    activity.conflict(
        table,
        new Conflict(
            now.toInstant().truncatedTo(ChronoUnit.SECONDS).toString(),
            name.toString(),
            table.toString(),
            operation,
            type,
            resolution.name(),
            cut(key),
            cut(given),
            cut(found)),
        isConflict);
    if (isConflict) {
      counts.merge(type, 1L, Long::sum);
    }
    @Nullable Object[] values = {
      subscription,
      FORMAT,
      TIME.format(now),
      name.position().text(),
      name.command(),
      table,
      operation,
      type,
      resolution,
      key,
      given,
      found
    };
    byte[][] encoded = new byte[values.length][];
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      encoded[i] = value == null ? null : value.toString().replace("\0", "\\0").getBytes(UTF_8);
    }
    Row row = new Row(encoded);
    held.add(row);
    bytes += row.weight();
    if (bytes > HELD_BYTES) {
      write();
    }
  }

  /** Creates the table if need be. Until that commits, no other session can record anything. */
  public void createTable() {
    if (!exists && !subscriber.schema().exists(LAYOUT.name())) {
      SchemaPass.create(subscriber.schema().editor(), TableDefinition.bare(LAYOUT));
    }
    exists = true;
  }

  private void write() {
    if (held.isEmpty()) {
      return;
    }
    createTable();
    subscriber.writer(LAYOUT).insert(held);
    held.clear();
    bytes = 0;
  }

  private static @Nullable String cut(@Nullable String text) {
    return text == null || text.length() <= SHOWN
        ? text
        : text.substring(0, SHOWN - (Character.isHighSurrogate(text.charAt(SHOWN - 1)) ? 1 : 0))
            + "...";
  }

  private static @Nullable String key(Table table, @Nullable Row row) {
    return row == null ? null : RowText.key(table, row);
  }

  /** Values are whole, since this may be the only place that has them. */
  private static @Nullable String json(Table table, @Nullable Row row) {
    if (row == null) {
      return null;
    }
    ObjectNode values = JsonNodeFactory.instance.objectNode();
    for (int i = 0; i < row.size(); i++) {
      if (!row.isUnchanged(i)) {
        values.put(
            table.columns().get(i).name(),
            row.get(i) == null ? null : RowText.value(table, row, i, Integer.MAX_VALUE));
      }
    }
    return values.toString();
  }

  private static Column text(String name, int length) {
    return column(name, TypeKind.TEXT, length, 0);
  }

  private static Column column(String name, TypeKind kind, int precision, int scale) {
    return new Column(name, new ColumnType(kind, kind.name(), precision, scale));
  }
}
