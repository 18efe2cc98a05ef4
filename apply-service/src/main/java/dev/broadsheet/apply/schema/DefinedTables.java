package dev.broadsheet.apply.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.apply.activity.SessionActivity;
import dev.broadsheet.apply.definition.Carried;
import dev.broadsheet.apply.definition.Neighbours;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.engine.Engines;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.progress.OperationRecord;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each table's {@link DefinedTable} in the state records. */
public final class DefinedTables {
  public static final String PREFIX = "definition/";

  private final StateRecords records;
  private final Supplier<List<DefinedTable>> all;
  private final Supplier<List<Descent>> descents;
  private final Supplier<Map<String, TableName>> byNumber;
  private final KnownTables known;
  private final SessionActivity activity;

  public DefinedTables(StateRecords records, KnownTables known, SessionActivity activity) {
    this.activity = activity;
    this.known = known;
    this.byNumber = records.cached(this::byNumber);
    this.records = records;
    this.descents = records.cached(this::descents);
    this.all = records.cached(() -> records.all(PREFIX, DefinedTable.class));
  }

  /**
   * Takes a definition from among the commands, and the position that the table had it at. Returns
   * whether its values may have changed unseen since the last.
   */
  public boolean reach(TableDefinition told, Position position) {
    TableDefinition definition = withOneLayout(told);
    TableDefinition before = of(told.name()).reached();
    update(
        told.name(),
        it -> {
          TableDefinition was = it.reached();
          boolean same = was != null && it.upcoming() == null && isSame(was, definition);
          return same ? it : it.reaching(definition, position, true);
        });
    return before != null
        && Engines.all().stream()
            .anyMatch(
                it -> !told.isForeignTo(it.type()) && it.mayHaveBeenRewritten(before, definition));
  }

  /** The same from a snapshot, unless the commands have already brought a later one. */
  void reachIn(TableDefinition snapshot, Position position) {
    update(
        snapshot.name(),
        it ->
            it.position().isAfter(position) && it.reached() != null
                ? it.beingDue(true)
                : it.reaching(withOneLayout(snapshot), position, true));
  }

  /** Takes a definition that may be from later than the table's rows. */
  public void expect(TableDefinition told) {
    update(
        told.name(),
        it ->
            it.upcoming() == null && it.reached() != null && told.isOfSameTimeAs(it.reached())
                ? it
                : it.expecting(withOneLayout(told)));
  }

  /** Takes one that was expected, and has turned out to be no later than the table's copy. */
  public void stopExpecting(TableDefinition told) {
    update(
        told.name(),
        it ->
            it.upcoming() != null && told.isOfSameTimeAs(it.upcoming())
                ? it.expecting(null).beingDue(true)
                : it);
  }

  /** A line for each thing that is left out of a table. */
  public List<String> notices(Predicate<TableName> published) {
    return all().stream()
        .filter(it -> !it.notices().isEmpty() && published.test(it.name()))
        .flatMap(it -> it.notices().stream())
        .sorted()
        .toList();
  }

  /** The names of the sequences and types that have definitions of their own. */
  public Stream<TableName> standingAlone() {
    return all().stream()
        .filter(it -> it.latest().filter(TableDefinition::standsAlone).isPresent())
        .map(DefinedTable::name);
  }

  /** The tables that one inherits from, as far as it has been told. */
  public List<TableName> parents(TableName table) {
    return of(table).latest().map(TableDefinition::parents).orElse(List.of());
  }

  /**
   * The subscriber's tables that one inherits from or that inherit from it, however remotely, and
   * itself.
   */
  public Set<TableName> family(TableName table) {
    return reachable(table, true);
  }

  /** The subscriber's tables that inherit from one, however remotely. */
  List<TableName> descendants(TableName table) {
    return reachable(table, false).stream().skip(1).toList();
  }

  private Set<TableName> reachable(TableName table, boolean upwards) {

    Set<TableName> found = new LinkedHashSet<>(List.of(table));
    for (int size = 0; size < found.size(); ) {
      size = found.size();
      for (Descent it : descents.get()) {
        if (found.contains(it.parent()) || (upwards && found.contains(it.child()))) {
          found.addAll(List.of(it.parent(), it.child()));
        }
      }
    }
    return found;
  }

  private record Descent(TableName parent, TableName child) {}

  private List<Descent> descents() {
    return all().stream()
        .flatMap(
            child ->
                child.ownParents().stream()
                    .flatMap(it -> copyOf(it).stream())
                    .map(it -> new Descent(it, child.name())))
        .toList();
  }

  /**
   * The table whose copy is a parent of the subscriber's. One that the user created is known only
   * by its name.
   */
  Optional<TableName> copyOf(Element parent) {
    return Optional.ofNullable(byNumber.get().get(parent.number()))
        .or(
            () ->
                Optional.of(known.articleOf(parent.qualifiedName()))
                    .filter(it -> known.owns(it) && !of(it).wasCreated()));
  }

  private Map<String, TableName> byNumber() {
    Map<String, TableName> names = new HashMap<>();
    for (DefinedTable table : all()) {
      table
          .carried()
          .own()
          .filter(it -> it.kind() == Element.Kind.TABLE)
          .forEach(it -> names.put(it.number(), table.name()));
    }
    return names;
  }

  DefinedTable of(TableName table) {
    return records.get(key(table), DefinedTable.class).orElseGet(() -> DefinedTable.unknown(table));
  }

  /** The same list until a record changes. */
  List<DefinedTable> all() {
    return all.get();
  }

  void update(TableName table, UnaryOperator<DefinedTable> change) {
    DefinedTable old = of(table);
    DefinedTable next = change.apply(old);
    if (!next.equals(old)) {
      records.put(key(table), next);
      noteChange(table, old.reached(), next.reached());
    }
  }

  private void noteChange(
      TableName table, @Nullable TableDefinition before, @Nullable TableDefinition after) {
    if (before != null && after != null && !before.equals(after)) {
      DefinitionChange change = new DefinitionChange(before, after);
      change.sentence().ifPresent(it -> activity.note(OperationRecord.Type.SchemaChanged, it));
      if (change.losesPartitions()) {
        activity.loseCount(table);
      }
    }
  }

  void move(TableName from, TableName to) {
    records.put(key(to), of(from).named(to));
    records.remove(key(from));
    activity.renamed(from, to);
    activity.note(
        OperationRecord.Type.SchemaChanged, "The copy of " + from + " is now " + to + ".");
  }

  void remove(TableName table) {
    records.remove(key(table));
  }

  Neighbours neighbours(TableName table) {
    Function<Predicate<DefinedTable>, List<Carried>> others =
        which ->
            all().stream()
                .filter(it -> !it.name().equals(table) && which.test(it))
                .map(DefinedTable::carried)
                .toList();
    Position position = of(table).position();
    return new Neighbours(
        () -> others.apply(any -> true),
        () -> others.apply(it -> it.upcoming() == null && position.isAfter(it.position())));
  }

  private static boolean isSame(TableDefinition one, TableDefinition other) {
    return one.isOfSameTimeAs(other)
        && one.omitted().equals(other.omitted())
        && one.outline().indexes().equals(other.outline().indexes())
        && columns(one).equals(columns(other));
  }

  private static Set<Column> columns(TableDefinition table) {
    return table.parts().stream().flatMap(it -> it.columns().stream()).collect(toSet());
  }

  private static TableDefinition withOneLayout(TableDefinition table) {
    return table.withParts(
        table.parts().stream().limit(1).map(it -> it.at(it.name(), List.of())).toList());
  }

  private static String key(TableName table) {
    return PREFIX + UUID.nameUUIDFromBytes(table.toString().getBytes(UTF_8));
  }
}
