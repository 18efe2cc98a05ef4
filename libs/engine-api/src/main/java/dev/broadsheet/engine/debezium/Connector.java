package dev.broadsheet.engine.debezium;

import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableDefinition;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What Debezium's connector for one engine does in a way of its own. */
public interface Connector {
  /**
   * What a column's type depends on besides its declaration.
   *
   * @param userTypes what {@link Connector#userTypes} has given for the publication's tables
   * @param isoTimes whether dates and times are text, as under {@code
   *     time.precision.mode=isostring}
   */
  record TypeSettings(Map<String, String> userTypes, boolean isoTimes) {}

  ConnectType type(ColumnType column, TypeSettings settings);

  /**
   * What {@link #type} has to know of the types that a table's owner has defined, by their names.
   */
  default Map<String, String> userTypes(TableDefinition table) {
    return Map.of();
  }

  /**
   * Whether an update lacks a stored value of this type only if that is NULL, as it was before.
   *
   * @param method null for the engine's default
   */
  default boolean leavesOutOnlyNull(ColumnType column, @Nullable CaptureMethod method) {
    return false;
  }

  /** A sentence that says how to have capture give the values that an update has left alone. */
  String forWholeRows();

  /** Whether a table's topic has the database's name before the schema's. */
  boolean namesDatabase();

  /** The last fields of an event's source, which say where in the log it is. All are optional. */
  Map<String, ConnectType> positionFields();

  /** The values of those that are known. */
  Map<String, Object> position(Position position);
}
