package dev.broadsheet.apply.schema;

import dev.broadsheet.apply.definition.Carried;
import dev.broadsheet.apply.definition.SchemaPass;
import dev.broadsheet.apply.definition.Scope;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.engine.subscriber.ExistingSchema;
import dev.broadsheet.engine.subscriber.SchemaEditor;
import dev.broadsheet.engine.subscriber.SchemaStep;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Brings the subscriber's tables to a snapshot's definitions, before and after its rows. */
public final class SnapshotSchemas {
  private final Subscriber subscriber;
  private final LifecycleStore lifecycle;
  private final DefinedTables defined;
  private final KnownTables known;
  private final Mapping mapping;
  private final Carrier carrier;
  private final Schemas schemas;
  private final Renames renames;
  private final PartitionRows partitions;
  private final Inheritance inheritance;
  private final Attachments attachments;

  public SnapshotSchemas(
      Subscriber subscriber,
      LifecycleStore lifecycle,
      DefinedTables defined,
      KnownTables known,
      Mapping mapping,
      Carrier carrier,
      Schemas schemas,
      Renames renames,
      PartitionRows partitions,
      Inheritance inheritance,
      Attachments attachments) {
    this.attachments = attachments;
    this.inheritance = inheritance;
    this.subscriber = subscriber;
    this.lifecycle = lifecycle;
    this.defined = defined;
    this.known = known;
    this.mapping = mapping;
    this.carrier = carrier;
    this.schemas = schemas;
    this.renames = renames;
    this.partitions = partitions;
  }

  /**
   * Gives tables the names that they have in a snapshot, and frees those of the tables that have to
   * be created.
   */
  public void name(List<TableDefinition> articles) {
    articles.forEach(renames::follow);
    articles.forEach(attachments::detachFromFormerParents);
    for (TableDefinition article : articles) {
      TableName name = article.name();
      if (known.owns(name)) {
        if (carrier.follows(name)
            && carrier.isAlone(name)
            && subscriber.schema().exists(mapping.of(name))
            && Schemas.isDividedOtherwise(defined.of(name), mapping.of(article))) {
          renames.park(name);
        }
      } else if (defined.all().stream()
          .anyMatch(
              it ->
                  it.leaves() != null
                      && (!it.leaves().isEmpty() || !it.carried().retired().isEmpty()))) {
        takeFromPartition(article);
      }
    }
  }

  /**
   * A partition that has been detached is a new article, under a wildcard. It goes on in the table
   * that has its rows. A table of that name that was another's partition gives way.
   */
  private void takeFromPartition(TableDefinition article) {
    TableName name = article.name();
    SchemaEditor editor = subscriber.schema().editor();
    ExistingSchema existing = editor.read(mapping.of(name), List.of(), List.of());
    Element table = existing.table().orElse(null);
    DefinedTable parent =
        table == null
            ? null
            : defined.all().stream()
                .filter(it -> it.carried().hasOrHadPartition(table))
                .findAny()
                .orElse(null);
    if (table == null || parent == null) {
      return;
    }
    Set<String> retired = parent.carried().retired();
    if (retired.contains(table.number())
        && article.parts().stream()
            .anyMatch(
                it ->
                    it.partitions().isEmpty()
                        && table
                            .qualifiedName()
                            .equals(parent.setAside().get(it.version().table())))) {
      Carried own =
          Carried.found(existing, it -> !it.kind().isIndex() || retired.contains(it.number()));
      known.remember(name, subscriber.schema().describe(mapping.of(name)), TableVersion.UNKNOWN);
      defined.update(name, it -> it.made(true, own));
    } else {
      SchemaPass.take(editor, SchemaStep.rename(table, table.spareName(), null));
    }
  }

  /**
   * Creates a table, with what it needs before its rows. Returns false if it cannot take them: a
   * child whose parents are at another moment gets only their columns, until it is resynchronised
   * with them.
   */
  public boolean create(TableDefinition article, Position position) {
    TableName name = article.name();
    known.forget(name);
    partitions.freeNames(article);
    defined.update(name, it -> it.made(true, it.carried()));
    TableDefinition creatable = inheritance.creatable(article);
    boolean fits = creatable.all(Element.Kind.COLUMN).equals(article.all(Element.Kind.COLUMN));
    carrier.pass(
        creatable,
        true,
        pass -> pass.run(Scope.CREATE, carrier.steps(name, true, any -> true, any -> false)));
    hold(article, position);
    if (!fits) {
      known.remember(name, subscriber.schema().describe(mapping.of(name)), TableVersion.UNKNOWN);
    }
    return fits;
  }

  /**
   * Brings a table that exists to a snapshot's columns, and commits. Its values may be lost.
   * Returns false if it has to wait for a snapshot of its whole family.
   *
   * @param together all the tables that are brought to this snapshot, parents first
   */
  public boolean align(TableDefinition article, Position position, Set<TableName> together) {
    if (!inheritance.mayAlign(article, together)) {
      return false;
    }
    TableName name = article.name();
    boolean ours = known.owns(name) || defined.of(name).wasCreated();
    if (!ours) {
      defined.update(name, it -> it.made(false, Carried.NOTHING));
    }
    boolean whole = ours && carrier.follows(name) && article.all(Element.Kind.STATEMENT).isEmpty();
    // A new label cannot be used in the transaction that adds it.
    inheritance.alter(
        name,
        () -> {
          if (known.owns(name)) {
            partitions.setAsideGone(article);
          }
          carrier.pass(
              article,
              whole,
              pass ->
                  pass.run(Scope.LOOSEN, carrier.steps(name, whole, any -> true, any -> false)));
        });
    boolean[] aligned = {false};
    inheritance.alter(
        name,
        () -> {
          // It may have got a child since the last commit.
          aligned[0] = inheritance.mayAlign(article, together);
          if (aligned[0]) {
            if (known.owns(name)) {
              article.parts().stream()
                  .findFirst()
                  .ifPresent(layout -> schemas.align(layout, whole ? article : null));
            }
            hold(article, position);
          }
        });
    return aligned[0];
  }

  /** Whether nothing but its partitions can keep a table from taking a snapshot's rows. */
  public boolean isAt(TableDefinition article) {
    Function<TableDefinition, List<Element>> own =
        it ->
            it.elements().stream()
                .filter(
                    one ->
                        one.kind().isShared()
                            || one.kind() == Element.Kind.NOT_NULL
                            || (one.refusesDuplicates() && one.owner().startsWith("table ")))
                .toList();
    return defined
        .of(article.name())
        .latest()
        .filter(it -> own.apply(it).equals(own.apply(article)))
        .isPresent();
  }

  /**
   * The columns whose values no snapshot has, and that the subscriber computes in another way than
   * the publisher.
   */
  public List<String> otherFormulas(TableDefinition article) {
    TableDefinition mapped = mapping.of(article);
    List<Element> formulas =
        mapped.all(Element.Kind.GENERATED).stream()
            .filter(
                it ->
                    mapped.parts().stream()
                        .noneMatch(part -> part.columnNames().contains(it.name())))
            .toList();
    if (formulas.isEmpty() || !subscriber.schema().speaks(mapped.parts().get(0).engine())) {
      return List.of();
    }
    List<Element> own =
        subscriber.schema().editor().read(mapped.name(), List.of(), List.of()).elements();
    return formulas.stream()
        .filter(
            it ->
                own.stream()
                    .anyMatch(
                        other ->
                            other.place().equals(it.place()) && !other.body().equals(it.body())))
        .map(Element::name)
        .toList();
  }

  /** Builds the indexes of a table that has been created and loaded. */
  public void finish(TableDefinition article) {
    TableName name = article.name();
    defined.update(name, it -> it.made(true, it.carried()));
    List<String> notices =
        carrier.pass(
            article,
            true,
            pass -> {
              pass.run(Scope.LOADED, carrier.steps(name, true, any -> true, any -> false));
              boolean left =
                  !pass.plan(Scope.WHOLE, SchemaPass.Steps.ALL).isEmpty() || pass.mayRetry();
              defined.update(
                  name,
                  it ->
                      it.beingDue(
                          left || it.reached() == null || !it.reached().isOfSameTimeAs(article)));
              return pass.notices(true);
            });
    defined.update(name, it -> it.noting(notices));
    subscriber.schema().editor().analyze(mapping.of(name));
  }

  /** Has a table that has been corrected or reloaded given the rest of its definition. */
  public void complete(TableName table) {
    if (defined.of(table).due()) {
      lifecycle.update(
          it ->
              it.withUnindexed(Stream.concat(it.unindexed().stream(), Stream.of(table)).toList()));
    }
  }

  private void hold(TableDefinition article, Position position) {
    defined.reachIn(article, position);
    partitions.holdAll(article);
  }
}
