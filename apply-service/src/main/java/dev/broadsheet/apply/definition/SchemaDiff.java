package dev.broadsheet.apply.definition;

import dev.broadsheet.engine.subscriber.ExistingSchema;
import dev.broadsheet.engine.subscriber.SchemaStep;
import dev.broadsheet.model.table.Element;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps from what a subscriber has to a definition. It does no I/O. */
final class SchemaDiff {
  private static final Set<Element.Kind> MUTABLE =
      EnumSet.of(
          Element.Kind.SEQUENCE,
          Element.Kind.COLUMN,
          Element.Kind.GENERATED,
          Element.Kind.IDENTITY,
          Element.Kind.DEFAULT);

  /** These have only another's name, or are renamed with their rows. */
  private static final Set<Element.Kind> NEVER_RENAMED =
      EnumSet.of(
          Element.Kind.TABLE,
          Element.Kind.PARENT,
          Element.Kind.OWNED_SEQUENCE,
          Element.Kind.COLUMN);

  private final List<Element> elements;
  private final ElementIndex wanted;
  private final ExistingSchema schema;
  private final ElementIndex existing;
  private final Matching matching;
  private final Set<String> inUse = new HashSet<>();
  private final Set<String> linked = new HashSet<>();
  private final Predicate<Element> ours;
  private final Predicate<String> neededElsewhere;

  /** Steps are taken by stage, since each stage changes what the next one finds. */
  enum Stage {
    DROP,
    FREE_NAMES,
    RENAME,
    CREATE_TYPES,
    RENAME_MEMBERS,
    ADD_MEMBERS,
    CREATE_TABLE,
    COLUMNS,
    PARTITIONS,
    NOT_NULL,
    PROPERTIES,
    INDEXES,
    DROP_UNUSED
  }

  record Staged(Stage stage, SchemaStep step) {}

  SchemaDiff(
      List<Element> wanted,
      ExistingSchema schema,
      Matching matching,
      Predicate<Element> ours,
      Predicate<String> neededElsewhere) {
    this.elements = wanted;
    this.wanted = new ElementIndex(wanted);
    this.schema = schema;
    this.existing = new ElementIndex(schema.elements());
    this.matching = matching;
    this.ours = ours;
    this.neededElsewhere = neededElsewhere;
    wanted.forEach(it -> matching.own(it.id()).ifPresent(own -> inUse.add(own.id())));
    linked.addAll(inUse);
    matching
        .unwanted()
        .forEach(it -> Optional.ofNullable(it.own()).ifPresent(own -> linked.add(own.id())));
  }

  /** In the order in which they are to be taken. */
  List<Staged> steps() {
    List<Staged> steps = new ArrayList<>();
    List<Element> gone = new ArrayList<>(schema.elements());
    gone.removeIf(it -> !linked.contains(it.id()) || inUse.contains(it.id()));
    Collections.reverse(gone);
    gone.forEach(it -> drop(it, steps));
    misplacedColumns()
        .forEach(
            it ->
                steps.add(
                    new Staged(
                        Stage.DROP, onColumn(SchemaStep.drop(it.asOptional(true), owner(it))))));
    elements.forEach(it -> bring(it, steps));
    steps.sort(Comparator.comparing(Staged::stage));
    return steps;
  }

  /** The publisher's elements, where the subscriber has them as they are to be. */
  List<Link> links() {
    return Stream.concat(
            elements.stream()
                .flatMap(
                    it ->
                        matching
                            .of(it)
                            .map(
                                link ->
                                    needsRename(link, it) || needsAlter(link, it)
                                        ? link
                                        : new Link(it, link.own()))
                            .stream()),
            matching.unwanted().stream()
                .filter(it -> !inUse.contains(it.local().id()) || it.own() == null))
        .toList();
  }

  private void drop(Element own, List<Staged> steps) {
    if (own.owner().isEmpty()) {
      if (own.kind() != Element.Kind.TABLE
          && own.kind() != Element.Kind.EXTENSION
          && !neededElsewhere.test(own.id())) {
        steps.add(new Staged(Stage.DROP_UNUSED, SchemaStep.drop(own, null)));
      }
    } else if ((inUse.contains(own.owner()) || isLeftBehind(own))
        && own.kind() != Element.Kind.COLUMN
        && own.kind() != Element.Kind.LABEL) {
      steps.add(new Staged(Stage.DROP, onColumn(SchemaStep.drop(own, owner(own)))));
    }
  }

  /** A domain that passes to another table keeps no rule which that table does not know of. */
  private boolean isLeftBehind(Element own) {
    return own.kind() == Element.Kind.RULE
        && neededElsewhere.test(own.owner())
        && !neededElsewhere.test(own.id());
  }

  private void bring(Element it, List<Staged> steps) {
    Element owner = matching.own(it.owner()).orElse(null);
    Link link = matching.of(it).orElse(null);
    if (link == null && (owner != null || it.owner().isEmpty())) {
      freeName(it, owner, null, steps);
      steps.add(new Staged(creation(it), withRelated(SchemaStep.create(it, owner))));
    } else if (link != null && needsRename(link, it)) {
      freeName(it, owner, link.own(), steps);
      boolean holdsOthers = it.owner().isEmpty() || it.kind() == Element.Kind.PARTITION;
      steps.add(
          new Staged(
              holdsOthers ? Stage.RENAME : Stage.RENAME_MEMBERS,
              new SchemaStep(SchemaStep.Action.RENAME, it, link.own(), owner, List.of())));
    }
    if (link != null && needsAlter(link, it)) {
      steps.add(
          new Staged(
              it.kind().isColumn() ? Stage.COLUMNS : Stage.PROPERTIES,
              onColumn(new SchemaStep(SchemaStep.Action.ALTER, it, link.own(), owner, List.of()))));
    }
  }

  private Stage creation(Element it) {
    return switch (it.kind()) {
      case RULE -> takesNoLaterRule(it.owner()) ? Stage.ADD_MEMBERS : Stage.PROPERTIES;
      case EXTENSION, COLLATION, TYPE, SEQUENCE -> Stage.CREATE_TYPES;
      case LABEL, FIELD -> Stage.ADD_MEMBERS;
      case TABLE -> Stage.CREATE_TABLE;
      case COLUMN, GENERATED -> Stage.COLUMNS;
      case PARTITION -> Stage.PARTITIONS;
      case NOT_NULL -> Stage.NOT_NULL;
      case KEY, INDEX -> Stage.INDEXES;
      default -> Stage.PROPERTIES;
    };
  }

  /** A domain can get no check once a column holds it inside an array or another type. */
  private boolean takesNoLaterRule(String domain) {
    String name = wanted.byId(domain).orElseThrow().name();
    return matching.own(domain).filter(matching::isFresh).isPresent()
        && elements.stream()
            .filter(it -> it.body().contains(name))
            .anyMatch(
                it ->
                    it.kind().isColumn()
                        ? it.body().contains("[]")
                        : it.kind() == Element.Kind.FIELD || it.kind() == Element.Kind.TYPE);
  }

  /** Something of the subscription's own that has the name gets a spare one. */
  private void freeName(
      Element it, @Nullable Element owner, @Nullable Element own, List<Staged> steps) {
    if (it.name().isEmpty()
        || NEVER_RENAMED.contains(it.kind())
        || it.kind() == Element.Kind.EXTENSION) {
      return;
    }
    Optional.ofNullable(schema.holders().get(it.id()))
        .or(
            () ->
                existing
                    .at(owner == null ? "" : owner.id(), it)
                    .filter(holder -> holder.name().equals(it.name())))
        .filter(holder -> own == null || !holder.number().equals(own.number()))
        .map(
            holder ->
                schema.elements().stream()
                    .filter(
                        known ->
                            known.kind() == Element.Kind.PARTITION
                                && holder.kind() == Element.Kind.TABLE
                                && known.number().equals(holder.number()))
                    .findAny()
                    .orElse(holder))
        .filter(holder -> linked.contains(holder.id()) || ours.test(holder))
        .ifPresent(
            holder ->
                steps.add(
                    new Staged(
                        Stage.FREE_NAMES,
                        SchemaStep.rename(holder, holder.spareName(), owner(holder)))));
  }

  private static boolean needsRename(Link link, Element it) {
    Element own = link.own();
    return own != null
        && !it.name().isEmpty()
        && !(it.kind() == Element.Kind.NOT_NULL && own.name().isEmpty())
        && !NEVER_RENAMED.contains(it.kind())
        && !hasName(own, it)
        && (!hasName(link.source(), it) || Element.hasSpareName(own.name()));
  }

  /** An index or an identity's sequence goes with its table from schema to schema. */
  private static boolean hasName(Element one, Element other) {
    return one.name().equals(other.name())
        && (one.schema().equals(other.schema())
            || (!one.owner().isEmpty() && one.kind() != Element.Kind.PARTITION));
  }

  private static boolean needsAlter(Link link, Element it) {
    Element own = link.own();
    return own != null
        && MUTABLE.contains(it.kind())
        && !own.body().equals(it.body())
        && (!link.source().body().equals(it.body()) || Element.hasSpareName(own.body()));
  }

  /**
   * Where another table has taken the place of the publisher's, the columns that stand in the way
   * of its order. None if the user has an index on one of them.
   */
  private List<Element> misplacedColumns() {
    if (!matching.isOtherTable()) {
      return List.of();
    }
    List<Element> columns =
        schema.elements().stream()
            .filter(it -> it.kind().isColumn() && inUse.contains(it.id()))
            .toList();
    List<Element> order = elements.stream().filter(it -> it.kind().isColumn()).toList();
    List<Element> misplaced = new ArrayList<>(columns);
    for (int i = 0, last = -1; i < order.size(); i++) {
      int at = columns.indexOf(matching.own(order.get(i).id()).orElse(order.get(i)));
      if (at <= last) {
        break;
      }
      misplaced.remove(columns.get(at));
      last = at;
    }
    return schema.elements().stream()
            .anyMatch(it -> it.kind().isIndex() && !linked.contains(it.id()))
        ? List.of()
        : misplaced;
  }

  private SchemaStep withRelated(SchemaStep step) {
    Element it = step.element();
    if (it.kind() == Element.Kind.LABEL) {
      return step.with(
          wanted.members(it.owner()).stream()
              .dropWhile(label -> !label.equals(it))
              .flatMap(label -> matching.own(label.id()).stream())
              .limit(1)
              .toList());
    }
    return it.owner().isEmpty()
        ? step.with(
            wanted.members(it.id()).stream()
                .filter(member -> member.kind() != Element.Kind.RULE)
                .toList())
        : onColumn(step);
  }

  private SchemaStep onColumn(SchemaStep step) {
    Element owner = step.owner();
    if (owner == null || !(step.kind().isColumn() || step.kind() == Element.Kind.NOT_NULL)) {
      return step;
    }
    String column = step.element().column();
    return step.with(
        existing.members(owner.id()).stream()
            .filter(
                it ->
                    (it.kind() == Element.Kind.COLUMN && it.name().equalsIgnoreCase(column))
                        || (it.columns().stream().anyMatch(column::equalsIgnoreCase)
                            && (linked.contains(it.id()) || it.kind() == Element.Kind.NOT_NULL)))
            .toList());
  }

  private @Nullable Element owner(Element own) {
    return existing.byId(own.owner()).orElse(null);
  }
}
