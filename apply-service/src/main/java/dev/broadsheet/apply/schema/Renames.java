package dev.broadsheet.apply.schema;

import dev.broadsheet.apply.definition.SchemaPass;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.share.Claims;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.engine.subscriber.ExistingSchema;
import dev.broadsheet.engine.subscriber.SchemaEditor;
import dev.broadsheet.engine.subscriber.SchemaStep;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.Partition;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.TableState;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Renames a subscriber's table, with all that is stored of it, when the publisher's is renamed. */
public final class Renames {
  private final Subscriber subscriber;
  private final LifecycleStore lifecycle;
  private final DefinedTables defined;
  private final KnownTables known;
  private final Mapping mapping;
  private final Claims claims;
  private final Shares shares;
  private final Carrier carrier;
  private final Obstacles obstacles;

  public Renames(
      Subscriber subscriber,
      LifecycleStore lifecycle,
      DefinedTables defined,
      KnownTables known,
      Mapping mapping,
      Claims claims,
      Shares shares,
      Carrier carrier,
      Obstacles obstacles) {
    this.subscriber = subscriber;
    this.lifecycle = lifecycle;
    this.defined = defined;
    this.known = known;
    this.mapping = mapping;
    this.claims = claims;
    this.shares = shares;
    this.carrier = carrier;
    this.obstacles = obstacles;
  }

  /**
   * For a layout among the commands. If either name is being worked on, the table waits for a
   * snapshot together with its old name, and is renamed then.
   */
  void follow(Table layout, Runnable flush) {
    TableName name = layout.name();
    TableName old = earlierName(layout).orElse(null);
    if (old == null) {
      return;
    }
    if (isIdle(old) && isIdle(name)) {
      flush.run();
      rename(old, name);
    } else {
      defined.update(name, it -> it.succeeding(old));
      lifecycle.require(List.of(name), TableStates.Need.COPY);
    }
  }

  /** For a table of a snapshot that it is about to be copied from, or compared with. */
  void follow(TableDefinition snapshot) {
    TableName name = snapshot.name();
    snapshot.parts().stream()
        .findFirst()
        .flatMap(this::earlierName)
        .filter(lifecycle::handles)
        .ifPresent(old -> rename(old, name));
    defined.update(name, it -> it.succeeding(null));
  }

  /** The earlier names of some tables that are still to be renamed, and those tables. */
  List<TableName> tiedTo(List<TableName> tables) {
    return tables.stream()
        .flatMap(
            it ->
                Stream.ofNullable(defined.of(it).renamedFrom()).flatMap(old -> Stream.of(it, old)))
        .toList();
  }

  /**
   * Frees the name of a table that was an article, for a partition. If that is the same table, its
   * rows are about to be copied again.
   */
  void freeForPartition(Partition partition) {
    KnownTable was = known.find(partition.name()).orElse(null);
    if (was == null
        || !isIdle(was.name())
        || !carrier.follows(was.name())
        || !subscriber.schema().exists(was.target())) {
      return;
    }
    boolean duplicate =
        was.version().table().equals(partition.table()) && carrier.mirrors(was.name());
    TableName spare = park(was.name());
    if (duplicate && drop(mapping.of(spare))) {
      known.forget(spare);
      claims.forget(spare);
      defined.remove(spare);
    }
  }

  /** Gives an article's table a spare name, under which it stays as a dropped one does. */
  TableName park(TableName name) {
    TableName spare = own(name).named(name).spareName();
    TableStates tables = lifecycle.tables();
    // What it still needs stays with its name.
    if (tables.need(name).isPresent()
        || tables.attached().stream().anyMatch(it -> it.table().equals(name))) {
      known.lapse(name);
    }
    // Those that refer to it are meant for the table that takes its name.
    obstacles.removeForeignKeys(name);
    move(name, spare);
    return spare;
  }

  /** Clears the way for taking a partition's rows out of a table. */
  void beforeSettingAside(TableName table) {
    carrier.beforeAlter();
    obstacles.removeForeignKeys(table);
  }

  /** It stays if the user has built on it. */
  private boolean drop(TableName target) {
    SchemaEditor editor = subscriber.schema().editor();
    Element table = editor.read(target, List.of(), List.of()).table().orElseThrow();
    try {
      if (editor.survivesFailure()) {
        editor.run("", editor.ways(SchemaStep.drop(table, null)).get(0));
      }
      return editor.survivesFailure();
    } catch (ReplicationException e) {
      if (e.fault().severity() == Fault.Severity.TRANSIENT) {
        throw e;
      }
      return false;
    }
  }

  private Optional<TableName> earlierName(Table layout) {
    TableName name = layout.name();
    String id = layout.version().table();
    if (id.isEmpty()
        || known.find(name).filter(it -> it.version().table().equals(id)).isPresent()) {
      return Optional.empty();
    }
    return known.all().stream()
        .filter(
            it ->
                it.version().table().equals(id)
                    && known.owns(it.name())
                    && mapping.constants(it.name()).equals(mapping.constants(name)))
        .map(KnownTable::name)
        .filter(it -> !lifecycle.handles(it) || canMove(it))
        .filter(
            it ->
                mapping.of(it).equals(mapping.of(name))
                    || !subscriber.schema().exists(mapping.of(name))
                    || !lifecycle.handles(name)
                    || (known.owns(name) && canMove(name)))
        .min(Comparator.comparing(it -> known.find(it).orElseThrow().version().lacksChanges()));
  }

  private boolean canMove(TableName table) {
    return carrier.follows(table)
        && shares.isAlone(table)
        && subscriber.schema().exists(mapping.of(table));
  }

  private boolean isIdle(TableName table) {
    TableStates tables = lifecycle.tables();
    return lifecycle.handles(table)
        && tables.of(table) == TableState.Streaming
        && !tables.unindexed().contains(table);
  }

  private void rename(TableName from, TableName to) {
    DefinedTable told = defined.of(to);
    if (known.owns(to) && subscriber.schema().exists(mapping.of(to))) {
      park(to);
    }
    move(from, to);
    told.latest().ifPresent(defined::expect);
  }

  private void move(TableName from, TableName to) {
    carrier.beforeAlter();
    obstacles.removeFrom(from);
    SchemaEditor editor = subscriber.schema().editor();
    if (!mapping.of(from).equals(mapping.of(to))) {
      TableName local = editor.localName(mapping.of(to));
      if (!mapping.of(from).schema().equals(mapping.of(to).schema())) {
        freeMembersNames(from, local.schema());
      }
      SchemaPass.take(editor, SchemaStep.rename(own(from), local, null));
    }
    known.move(from, to);
    claims.move(from, to);
    defined.move(from, to);
  }

  /**
   * A table takes its indexes and sequences to another schema, where a kept table's may have their
   * names.
   */
  private void freeMembersNames(TableName table, String schema) {
    SchemaEditor editor = subscriber.schema().editor();
    ExistingSchema existing = editor.read(mapping.of(table), List.of(), List.of());
    String id = existing.table().orElseThrow().id();
    List<Element> moving =
        existing.elements().stream()
            .filter(
                it ->
                    it.owner().equals(id)
                        && !it.schema().isEmpty()
                        && (it.kind().isIndex()
                            || it.kind() == Element.Kind.IDENTITY
                            || it.kind() == Element.Kind.OWNED_SEQUENCE))
            .map(
                it ->
                    Element.of(
                        it.kind().isIndex() ? it.kind() : Element.Kind.SEQUENCE,
                        it.id(),
                        new TableName(schema, it.name()),
                        ""))
            .toList();
    for (Element holder : editor.read(mapping.of(table), moving, List.of()).holders().values()) {
      if (holder.kind() != Element.Kind.TABLE
          && defined.all().stream()
              .anyMatch(
                  it ->
                      it.carried().retired().contains(holder.number())
                          || it.carried()
                              .own()
                              .anyMatch(own -> own.number().equals(holder.number())))) {
        SchemaPass.take(editor, SchemaStep.rename(holder, holder.spareName(), null));
      }
    }
  }

  private Element own(TableName table) {
    return subscriber
        .schema()
        .editor()
        .read(mapping.of(table), List.of(), List.of())
        .table()
        .orElseThrow();
  }
}
