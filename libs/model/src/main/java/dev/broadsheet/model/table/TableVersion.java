package dev.broadsheet.model.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the publisher's catalog said of a table when a layout was read. Two versions tell a
 * subscriber how the table changed in between, or that only comparing its rows can tell.
 *
 * @param table the catalog's number for the table; empty if it was gone by then
 * @param capturePeriod changes whenever the stream may lack some of the table's changes, or selects
 *     other ones
 * @param storage changes when the rows are rewritten. For a table that was gone, the number that it
 *     had, if that is known
 * @param definition changes when a column is altered. If both change, values may have, unlogged
 * @param lastId the highest id that a column of the table has had
 * @param exact whether the columns are the layout's own. If not, they may be from later
 * @param keepsDeleted whether subscribers keep the rows that the publisher deletes
 * @param oldRows whether an old row has more than its key: every value, or unchanged for one that
 *     is not known
 */
public record TableVersion(
    String table,
    @JsonProperty("tenure") String capturePeriod,
    String storage,
    String definition,
    @JsonProperty("slots") List<ColumnVersion> columns,
    int lastId,
    boolean exact,
    boolean keepsDeleted,
    boolean oldRows) {
  public static final TableVersion UNKNOWN =
      new TableVersion("", "", "", "", List.of(), 0, false, false, false);

  /**
   * The capture period of a table whose changes could not all be passed on. It continues no other.
   */
  public static final String BROKEN = "broken";

  public TableVersion {
    columns = List.copyOf(columns);
  }

  /**
   * A column.
   *
   * @param id outlasts a rename, and is higher for a column added later
   * @param hasOldValue whether updates and deletes carry the value that it had before
   * @param fill what adding it gave the rows that were there; null if that is not known
   */
  public record ColumnVersion(
      int id, String name, boolean required, boolean hasOldValue, @Nullable Fill fill) {}

  /** A value as a row has it, but in hexadecimal if it is binary. */
  public record Fill(@Nullable String text) {
    public byte @Nullable [] value(TypeKind kind) {
      if (text == null) {
        return null;
      }
      return kind == TypeKind.BINARY ? HexFormat.of().parseHex(text) : text.getBytes(UTF_8);
    }
  }

  /** For a table that is gone. Takes the number that the catalog had for it. */
  public static TableVersion dropped(String table) {
    return new TableVersion("", "", table, "", List.of(), 0, false, false, false);
  }

  /** Whether it is known to be of a dropped table that was not another version's. */
  public boolean wasDroppedBeside(TableVersion other) {
    return wasDropped()
        && !storage.isEmpty()
        && !other.table.isEmpty()
        && !storage.equals(other.table);
  }

  public Optional<ColumnVersion> column(String name) {
    return columns.stream().filter(it -> it.name().equals(name)).findFirst();
  }

  /** Whether some of the table's changes could not be passed on. */
  public boolean lacksChanges() {
    return capturePeriod.equals(BROKEN);
  }

  /** Whether the table was gone by the time that the catalog was read. */
  public boolean wasDropped() {
    return table.isEmpty() && !lacksChanges();
  }

  /** Whether it differs from another in more than its columns' descriptions. */
  public boolean hasOtherStamps(TableVersion other) {
    return !capturePeriod.equals(other.capturePeriod)
        || !storage.equals(other.storage)
        || !definition.equals(other.definition);
  }

  public TableVersion withCapturePeriod(String next) {
    return new TableVersion(
        table, next, storage, definition, columns, lastId, exact, keepsDeleted, oldRows);
  }

  public TableVersion withDefinition(String next) {
    return new TableVersion(
        table, capturePeriod, storage, next, columns, lastId, exact, keepsDeleted, oldRows);
  }

  public TableVersion withTable(String next) {
    return new TableVersion(
        next, capturePeriod, storage, definition, columns, lastId, exact, keepsDeleted, oldRows);
  }

  public TableVersion keepingDeleted(boolean keeps) {
    return new TableVersion(
        table, capturePeriod, storage, definition, columns, lastId, exact, keeps, oldRows);
  }

  public TableVersion withOldRows(boolean has) {
    return new TableVersion(
        table, capturePeriod, storage, definition, columns, lastId, exact, keepsDeleted, has);
  }

  public TableVersion withColumns(List<ColumnVersion> next, int highest) {
    return new TableVersion(
        table, capturePeriod, storage, definition, next, highest, exact, keepsDeleted, oldRows);
  }
}
