package dev.broadsheet.apply.sink.table;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.apply.sink.RowFaults;
import dev.broadsheet.apply.sink.SnapshotLoader;
import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.SubscriptionSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Creates a subscriber's tables, writes a snapshot's rows to them, and builds their indexes. It can
 * be resumed at any commit.
 */
final class TableLoader implements SnapshotLoader {
  /** A database holds a lock on each table until the commit, and has room for only so many. */
  private static final int TABLES_PER_COMMIT = 100;

  private final TableSink sink;
  private final LifecycleStore lifecycle;
  private final Mapping mapping;
  private final Shares shares;
  private final List<TableDefinition> articles;
  private final Map<Table, Table> layouts = new HashMap<>();
  private int uncommitted;

  TableLoader(TableSink sink, List<TableDefinition> articles) {
    this.sink = sink;
    this.lifecycle = sink.session().lifecycle();
    this.mapping = sink.mapping();
    this.shares = sink.shares();
    // Without a partition, only its own statements could say what a table's columns are.
    this.articles =
        articles.stream()
            .filter(it -> !it.parts().isEmpty() || !mapping.of(it).hasOnlyOutline())
            .toList();
  }

  @Override
  public List<TableDefinition> articles() {
    return articles;
  }

  @Override
  public boolean isPrepared() {
    return articles.stream()
        .allMatch(
            it ->
                it.parts().isEmpty() ? schema().exists(target(it)) : sink.known().owns(it.name()));
  }

  /** Nothing is created until all tables have been accepted. */
  @Override
  public List<TableName> prepare(Position position, Predicate<TableName> reloaded) {
    sink.inheritance().awaitParents(articles, it -> sink.selection(it).isPresent());
    sink.snapshots().name(articles);
    schema().checkNames(articles.stream().map(mapping::of).toList());
    articles.stream().flatMap(it -> it.parts().stream().limit(1)).forEach(sink.claims()::register);
    List<TableDefinition> existing =
        articles.stream().filter(it -> schema().exists(target(it))).toList();
    existing.forEach(it -> requireNoRows(it, mayClear(it.name(), reloaded)));
    Set<TableName> together = articles.stream().map(TableDefinition::name).collect(toSet());
    Set<TableName> unaligned = new HashSet<>();
    for (TableDefinition article : existing) {
      if (sink.snapshots().align(article, position, together)) {
        // Making a writer refuses a table that cannot hold the rows.
        article.parts().forEach(mapping::writer);
      } else {
        unaligned.add(article.name());
      }
    }
    List<TableName> replaced = new ArrayList<>();
    for (TableDefinition article : articles) {
      TableName name = article.name();
      boolean exists = schema().exists(target(article));
      boolean aligned = exists ? !unaligned.contains(name) : create(article, position);
      boolean clears = exists && mayClear(name, reloaded);
      boolean copies = aligned && (!clears || canCopy(name, reloaded));
      if (copies && !clears) {
        shares.copying(name);
      } else if (copies && shares.hasOwnRows(name)) {
        replaced.add(name);
      } else if (copies) {
        clear(name, position);
      }
      article.parts().stream().findFirst().filter(any -> aligned).ifPresent(sink.schemas()::adopt);
      lifecycle.update(it -> it.without(name::equals));
      if (!copies) {
        lifecycle.require(List.of(name), TableStates.Need.RESYNC);
      }
      step(article);
    }
    if (!replaced.isEmpty()) {
      sink.conflicts().createTable();
    }
    return replaced;
  }

  @Override
  public void clear(TableName table, Position position) {
    shares.clear(table, position);
    shares.copying(table);
  }

  /**
   * It may have changed since the snapshot began, and then some of its partitions are from before.
   */
  @Override
  public void start(Table part) {
    if (!sink.known().isAt(part)) {
      sink.schemas().align(part, null);
      if (!part.partitions().isEmpty()) {
        lifecycle.require(List.of(part.name()), TableStates.Need.RESYNC);
      }
    }
  }

  @Override
  public void restart(Table part, Position position) {
    if ((part.leaf().isPresent() && !schema().editor().confines(mapping.renamed(part)))
        || shares.truncate(part, new CommandName(position, null)) != Shares.Left.NOTHING) {
      lifecycle.require(List.of(part.name()), TableStates.Need.RESYNC);
    }
  }

  @Override
  public void write(Table part, List<Row> rows, Position position) {
    try {
      writer(part).load(rows, late -> refusal(part.name(), late));
    } catch (ReplicationException e) {
      throw refusal(part.name(), e);
    }
  }

  private ReplicationException refusal(TableName table, ReplicationException e) {
    Fault fault = e.fault();
    return fault.severity() != Fault.Severity.ROW
        ? e
        : shares
            .keyTaken(table)
            .filter(any -> fault.is(Reason.DuplicateKey))
            .orElseGet(
                () ->
                    RowFaults.ofSnapshot(
                        table, fault, fault.remedyForDuplicateOr("Change the subscriber's table.")))
            .exception(e);
  }

  /** In a table that it shares, a row with such a key may be another subscription's. */
  @Override
  public boolean removesRows(TableName table) {
    return shares.othersColumns(table).isEmpty();
  }

  @Override
  public void remove(Table part, List<Row> keys) {
    schema().unconstrained(List.of(mapping.of(part.name())), () -> writer(part).delete(keys));
  }

  @Override
  public void finish() {
    for (TableDefinition article : articles) {
      Optional<TableStates.Need> need = lifecycle.tables().need(article.name());
      if (need.isEmpty()) {
        shares.copied(article.name());
      }
      if (!lifecycle.tables().unindexed().contains(article.name())) {
        sink.snapshots().complete(article.name());
      } else if (need.orElse(TableStates.Need.RESYNC) == TableStates.Need.RESYNC) {
        sink.snapshots().finish(article);
        lifecycle.update(
            it ->
                it.withUnindexed(
                    it.unindexed().stream().filter(name -> !name.equals(article.name())).toList()));
        step(article);
      }
    }
    sink.afterNewTables();
    sink.attachments().review();
  }

  /** Returns whether it can take the rows. Another subscription may be creating the same table. */
  private boolean create(TableDefinition article, Position position) {
    try {
      if (!sink.snapshots().create(article, position)) {
        return false;
      }
    } catch (ReplicationException e) {
      sink.session().rollback();
      throw schema().exists(target(article))
          ? Reason.DatabaseBusy.fault(
                  target(article) + " has just been created by another.", "It will be tried again.")
              .exception(e)
          : e;
    }
    lifecycle.update(
        it ->
            it.withUnindexed(
                Stream.concat(it.unindexed().stream(), Stream.of(article.name())).toList()));
    return true;
  }

  /** A first copy goes beside rows that may be others', and stops at a key that is taken. */
  private boolean canCopy(TableName table, Predicate<TableName> reloaded) {
    return switch (shares.remainder(table)) {
      case NOTHING -> true;
      case OWN_ROWS -> false;
      case UNKNOWN_ROWS -> !hasWritten(table, reloaded) && !shares.isSuccessor(table);
    };
  }

  private boolean mayClear(TableName table, Predicate<TableName> reloaded) {
    return sink.subscription().spec().existingTables() == SubscriptionSpec.ExistingTables.Replace
        || hasWritten(table, reloaded);
  }

  private boolean hasWritten(TableName table, Predicate<TableName> reloaded) {
    return sink.known().owns(table) || reloaded.test(table);
  }

  private void requireNoRows(TableDefinition article, boolean mayClear) {
    if (!mayClear && shares.hasRows(article.name())) {
      throw Reason.TableNotEmpty.fault(
              "The subscriber's "
                  + target(article)
                  + " already has rows where this subscription's would go.",
              "Delete them. To have that done, set existingTables: Replace, or run "
                  + Remedies.reinitialize(article.name().toString())
                  + ".")
          .exception();
    }
  }

  private SubscriberSchema schema() {
    return sink.subscriber().schema();
  }

  private TableWriter writer(Table part) {
    return mapping.writer(layouts.computeIfAbsent(part, same -> same));
  }

  private TableName target(TableDefinition article) {
    return mapping.of(article.name());
  }

  private void step(TableDefinition article) {
    uncommitted += article.parts().size();
    if (uncommitted >= TABLES_PER_COMMIT) {
      sink.session().commit();
      uncommitted = 0;
    }
  }
}
