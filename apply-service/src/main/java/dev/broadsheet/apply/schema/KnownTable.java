package dev.broadsheet.apply.schema;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.resources.Targets;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The layout that a subscriber's table was last brought to.
 *
 * @param columns empty if only its name has been heard
 * @param version which describes each of the columns
 * @param mappedColumns the names that a mapping has given some of them
 */
@RegisterForReflection(registerFullHierarchy = true)
public record KnownTable(
    TableName name,
    TableName target,
    Map<String, String> constants,
    List<Column> columns,
    @JsonProperty("edition") TableVersion version,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> mappedColumns) {
  public KnownTable {
    constants = requireNonNullElse(constants, Map.of());
    mappedColumns = requireNonNullElse(mappedColumns, Map.of());
  }

  /** Whether its rows and values are where a subscription would now put them. */
  boolean isUnder(Targets targets) {
    Map<String, String> now = targets.mappedColumns(name);
    return target.equals(targets.of(name))
        && constants.equals(targets.constants(name))
        && (now.equals(mappedColumns)
            || columns.stream()
                .map(Column::name)
                .allMatch(it -> Objects.equals(now.get(it), mappedColumns.get(it))));
  }

  /** Whether it is the table that a layout is of, with the same columns. */
  boolean isLike(Table layout) {
    return hasColumnsOf(layout) && version.table().equals(layout.version().table());
  }

  /** A sentence for the history, if a later layout has other columns. */
  public Optional<String> changeTo(Table layout) {
    return columns.isEmpty() || hasColumnsOf(layout)
        ? Optional.empty()
        : new DefinitionChange(
                TableDefinition.bare(
                    new Table(layout.engine(), name, columns, List.of(), List.of(), List.of())),
                TableDefinition.bare(layout))
            .sentence();
  }

  /** The columns of partitions may be in any order. */
  boolean hasColumnsOf(Table layout) {
    return Set.copyOf(columns).equals(Set.copyOf(layout.columns()));
  }
}
