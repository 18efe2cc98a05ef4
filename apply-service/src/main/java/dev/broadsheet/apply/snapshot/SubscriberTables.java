package dev.broadsheet.apply.snapshot;

import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.schema.Schemas;
import dev.broadsheet.model.engine.SubscriberSchema;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import dev.broadsheet.runtime.work.Run;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** The work on a subscriber's tables before and after the load. It can be resumed at any commit. */
final class SubscriberTables {
  /** A database holds a lock on each table until the commit, and has room for only so many. */
  private static final int TABLES_PER_COMMIT = 100;

  private final Destination destination;
  private final Schemas schemas;
  private final List<TableDefinition> articles;
  private final Run run;
  private final List<String> notices = new ArrayList<>();
  private int uncommitted;

  SubscriberTables(Destination destination, List<TableDefinition> articles, Run run) {
    this.destination = destination;
    this.schemas = destination.schemas();
    this.articles = articles;
    this.run = run;
  }

  /** Whether a load can go on: the snapshot is the same one, and no mapping has been edited. */
  boolean arePrepared(Initialization state, SnapshotFeed.Opening opening) {
    return state.snapshot().equals(opening.id())
        && articles.stream()
            .allMatch(
                it ->
                    state.owned().contains(target(it))
                        && (it.parts().isEmpty() || schemas.owns(it.name())));
  }

  /**
   * Leaves every table there, with its share empty. One whose share may not be emptied is left to
   * be mended instead. No row is deleted until all tables have been accepted.
   */
  Initialization prepare(Initialization from, SnapshotOrder order, SnapshotFeed.Opening opening) {
    Initialization before = from.from(from.own(), from.earlier());
    SubscriberSchema schema = destination.schema();
    List<TableName> names = articles.stream().map(TableDefinition::name).toList();
    schemas.checkTargets(names);
    schema.checkNames(articles.stream().map(destination.mapping()::of).toList());
    articles.stream()
        .flatMap(it -> it.parts().stream().limit(1))
        .forEach(destination.claims()::register);
    List<TableName> toMend = new ArrayList<>();
    Set<TableName> owned = new LinkedHashSet<>(before.owned());
    Set<TableName> created = new LinkedHashSet<>(before.created());
    for (TableDefinition article : articles) {
      if (schema.exists(target(article))) {
        check(schema, article, mayClear(article.name(), before));
        step(article, () -> before);
      }
    }
    for (TableDefinition article : articles) {
      if (!schema.exists(target(article))) {
        create(schema, article);
        created.add(target(article));
      } else if (mayClear(article.name(), before) && !clear(article.name(), before, opening)) {
        toMend.add(article.name());
      }
      if (!toMend.contains(article.name())) {
        destination.shares().copying(article.name());
      }
      destination.messenger().ifPresent(it -> it.emptied(article.name(), opening.position()));
      owned.add(target(article));
      article.parts().stream().findFirst().ifPresent(schemas::adopt);
      step(article, () -> before.with(owned, created));
    }
    for (TableName asked : Objects.requireNonNullElse(order.tables(), List.<TableName>of())) {
      if (!names.contains(asked)) {
        schemas.lapse(asked);
        notices.add(asked + " was not copied, since it is not published.");
      }
    }
    if (before.coversAll()) {
      schemas.roster(0);
    }
    destination.agenda().thaw(before::covers);
    toMend.forEach(schemas::resynchronize);
    return commit(
        before.with(owned, created).prepared(opening.id(), opening.offset(), opening.position()));
  }

  /** Builds the indexes of the tables that this subscription created. */
  Initialization index(Initialization loaded) {
    SubscriberSchema schema = destination.schema();
    Set<TableName> unindexed = new LinkedHashSet<>(loaded.created());
    for (TableDefinition article : articles) {
      if (!destination.agenda().isFrozen(article.name())) {
        destination.shares().copied(article.name());
      }
      if (unindexed.remove(target(article))) {
        notices.addAll(schema.index(destination.mapping().of(article)));
        step(article, () -> loaded.with(loaded.owned(), unindexed));
      }
    }
    return commit(loaded.with(loaded.owned(), unindexed));
  }

  /** Another subscription may be creating the same table. */
  private void create(SubscriberSchema schema, TableDefinition article) {
    try {
      notices.addAll(schema.create(destination.mapping().of(article)));
    } catch (ReplicationException e) {
      destination.rollback();
      throw destination.schema().exists(target(article))
          ? Fault.retry(
                  "DatabaseBusy",
                  target(article) + " has just been created by another.",
                  "It will be tried again.")
              .exception(e)
          : e;
    }
  }

  /**
   * Returns whether the table can be loaded. A first copy goes beside rows that may be others', and
   * stops at a key that is taken.
   */
  private boolean clear(TableName table, Initialization state, SnapshotFeed.Opening opening) {
    return switch (destination.shares().clear(table, opening.position())) {
      case NOTHING -> true;
      case OWN_ROWS -> false;
      case UNKNOWN_ROWS -> !hasWritten(table, state) && !destination.shares().isSuccessor(table);
    };
  }

  private boolean mayClear(TableName table, Initialization state) {
    return destination.subscription().spec().existingTables()
            == SubscriptionSpec.ExistingTables.Replace
        || hasWritten(table, state);
  }

  /**
   * A subscription that came with its own rows loads them all only when it is told to reinitialize.
   */
  private boolean hasWritten(TableName table, Initialization state) {
    return state.owned().contains(destination.mapping().of(table))
        || schemas.owns(table)
        || (destination.subscription().spec().initialize() == SubscriptionSpec.Initialize.None
            && state.coversAll());
  }

  private void check(SubscriberSchema schema, TableDefinition article, boolean mayClear) {
    if (!mayClear && destination.shares().hasRows(article.name())) {
      throw Fault.stop(
              "TableNotEmpty",
              "The subscriber's "
                  + target(article)
                  + " already has rows where this subscription's would go.",
              "Delete them. To have that done, set existingTables: Replace, or annotate the Subscription with "
                  + Requests.REINITIALIZE
                  + "="
                  + article.name()
                  + "@1.")
          .exception();
    }
    schema.checkTypes(destination.mapping().of(article));
    if (schemas.owns(article.name())) {
      article.parts().stream().findFirst().ifPresent(schemas::align);
    }
    // Making a writer refuses a table that cannot hold the rows.
    article.parts().forEach(destination::writer);
  }

  private TableName target(TableDefinition article) {
    return destination.mapping().of(article.name());
  }

  private void step(TableDefinition article, Supplier<Initialization> state) {
    uncommitted += article.parts().size();
    if (uncommitted >= TABLES_PER_COMMIT) {
      commit(state.get());
    }
  }

  private Initialization commit(Initialization state) {
    destination.commit(destination.durable().withInitialization(state.toText()));
    uncommitted = 0;
    run.notices(notices);
    return state;
  }
}
