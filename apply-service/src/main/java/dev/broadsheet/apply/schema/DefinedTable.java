package dev.broadsheet.apply.schema;

import dev.broadsheet.apply.definition.Carried;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a subscription knows of one table's definition, and has made of it.
 *
 * @param created whether it created the subscriber's table; null until it has looked
 * @param reached the last definition that the table's rows are known to have had
 * @param position at which they had it
 * @param upcoming a later definition, which the rows have not reached
 * @param due whether the first is still to be carried
 * @param leaves the partitions whose rows the subscriber's table has; null until that is known
 * @param setAside the tables that now have the rows of others, by those partitions' numbers
 * @param renamedFrom an earlier name of its table, whose work has to end before it can be renamed
 * @param notices a line for each thing that is left out
 */
@RegisterForReflection(registerFullHierarchy = true)
public record DefinedTable(
    TableName name,
    @Nullable Boolean created,
    Carried carried,
    @Nullable TableDefinition reached,
    Position position,
    @Nullable TableDefinition upcoming,
    boolean due,
    @Nullable List<Outline.Leaf> leaves,
    Map<String, TableName> setAside,
    @Nullable TableName renamedFrom,
    List<String> notices) {

  static DefinedTable unknown(TableName name) {
    return new DefinedTable(
        name,
        null,
        Carried.NOTHING,
        null,
        Position.START,
        null,
        false,
        null,
        Map.of(),
        null,
        List.of());
  }

  boolean wasCreated() {
    return Boolean.TRUE.equals(created);
  }

  /** The latest that it has been told. */
  Optional<TableDefinition> latest() {
    return Optional.ofNullable(upcoming == null ? reached : upcoming);
  }

  /** The latest, unless the subscriber's table has been brought to it. */
  Optional<TableDefinition> uncarried() {
    return latest().filter(any -> upcoming != null || due);
  }

  /** What its copy inherits from. */
  List<Element> ownParents() {
    return carried.own().filter(it -> it.kind() == Element.Kind.PARENT).toList();
  }

  /** Takes the subscriber's element. */
  DefinedTable withoutParent(Element parent) {
    return made(
        wasCreated(),
        carried.with(
            carried.links().stream()
                .filter(it -> it.own() == null || !it.own().id().equals(parent.id()))
                .toList()));
  }

  DefinedTable named(TableName next) {
    return new DefinedTable(
        next,
        created,
        carried,
        reached == null ? null : reached.named(next).unstamped(),
        position,
        upcoming == null ? null : upcoming.named(next),
        due,
        leaves,
        setAside,
        null,
        notices);
  }

  DefinedTable made(boolean here, Carried next) {
    return new DefinedTable(
        name, here, next, reached, position, upcoming, due, leaves, setAside, renamedFrom, notices);
  }

  DefinedTable reaching(TableDefinition definition, Position at, boolean toCarry) {
    return new DefinedTable(
        name,
        created,
        carried,
        definition,
        at,
        null,
        toCarry,
        leaves,
        setAside,
        renamedFrom,
        notices);
  }

  DefinedTable expecting(@Nullable TableDefinition next) {
    return new DefinedTable(
        name,
        created,
        carried,
        reached,
        position,
        next,
        due,
        leaves,
        setAside,
        renamedFrom,
        notices);
  }

  DefinedTable beingDue(boolean now) {
    return new DefinedTable(
        name,
        created,
        carried,
        reached,
        position,
        upcoming,
        now,
        leaves,
        setAside,
        renamedFrom,
        notices);
  }

  DefinedTable holding(@Nullable List<Outline.Leaf> next, Map<String, TableName> aside) {
    return new DefinedTable(
        name,
        created,
        carried,
        reached,
        position,
        upcoming,
        due,
        next,
        aside,
        renamedFrom,
        notices);
  }

  DefinedTable succeeding(@Nullable TableName old) {
    return new DefinedTable(
        name, created, carried, reached, position, upcoming, due, leaves, setAside, old, notices);
  }

  DefinedTable noting(List<String> lines) {
    return new DefinedTable(
        name,
        created,
        carried,
        reached,
        position,
        upcoming,
        due,
        leaves,
        setAside,
        renamedFrom,
        lines);
  }
}
