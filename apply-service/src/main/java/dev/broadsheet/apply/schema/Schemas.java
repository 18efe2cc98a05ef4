package dev.broadsheet.apply.schema;

import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.share.Claims;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.engine.subscriber.SubscriberColumns;
import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings the subscriber's tables to each layout that arrives, in the transaction of its rows.
 *
 * <p>Where that would not leave the rows right, the table is resynchronised instead.
 */
public final class Schemas {

  private final Subscriber subscriber;
  private final KnownTables known;
  private final LifecycleStore lifecycle;
  private final Mapping mapping;
  private final Claims claims;
  private final Shares shares;
  private final Obstacles obstacles;

  private Runnable onAlter = () -> {};

  /** Clears away what depends on columns that are about to change. */
  @FunctionalInterface
  public interface Obstacles {
    void remove(TableName table, Collection<String> altered, Collection<String> redeclared);
  }

  public Schemas(
      Subscriber subscriber,
      KnownTables known,
      LifecycleStore lifecycle,
      Mapping mapping,
      Claims claims,
      Shares shares,
      Obstacles obstacles) {
    this.claims = claims;
    this.shares = shares;
    this.obstacles = obstacles;
    this.subscriber = subscriber;
    this.known = known;
    this.lifecycle = lifecycle;
    this.mapping = mapping;
  }

  /** Sets what has to let go of the tables before one is altered. */
  public void onAlter(Runnable release) {
    onAlter = release;
  }

  /**
   * Returns whether rows of a layout may be written now.
   *
   * @param flush writes the rows that came before it
   */
  public boolean admit(Table layout, Runnable flush) {
    return known.admit(layout, it -> follow(it, flush));
  }

  /** Brings a table to a snapshot's layout, for rows that are about to be replaced or corrected. */
  public void align(Table layout) {
    known
        .find(layout.name())
        .filter(it -> !it.columns().isEmpty())
        .ifPresent(
            was -> {
              SubscriberColumns columns = subscriber.schema().columns(mapping.of(layout));
              LayoutChange change = LayoutChange.toSnapshot(was, layout);
              alter(columns, change, layout);
              for (int i = 0; i < layout.columns().size(); i++) {
                if (!columns.has(layout.columns().get(i).name())) {
                  columns.add(i, null);
                }
              }
            });
    adopt(layout);
  }

  /** Notes that a table has a snapshot's layout. */
  public void adopt(Table layout) {
    claims.register(layout);
    known.remember(layout.name(), layout.columns(), layout.version());
  }

  private boolean follow(Table layout, Runnable flush) {
    TableName name = layout.name();
    TableVersion version = layout.version();
    KnownTable was = known.find(name).orElse(null);
    if (version.wasDropped()) {
      return was == null || was.columns().isEmpty() || was.hasColumnsOf(layout) || refuse(name);
    }
    claims.register(layout);
    if (version.lacksChanges()) {
      return refuse(name);
    }
    return (was == null || was.columns().isEmpty())
        ? meet(was, layout)
        : change(was, layout, flush);
  }

  /** Takes the first layout of a table that came with its own rows. */
  private boolean meet(@Nullable KnownTable heard, Table layout) {
    TableVersion version = layout.version();
    if (heard != null && heard.version().lacksChanges()) {
      // It was asked for before it was published.
      lifecycle.require(List.of(layout.name()), TableStates.Need.COPY);
      return false;
    }
    if (heard != null
        && !heard.version().table().isEmpty()
        && !LayoutChange.continues(heard.version(), version)) {
      return refuse(layout.name());
    }
    Optional<TableVersion> own =
        version.exact()
            ? Optional.of(version)
            : LayoutChange.identify(TableVersion.UNKNOWN, layout);
    own.ifPresent(it -> known.remember(layout.name(), layout.columns(), it));
    return own.isPresent() || refuse(layout.name());
  }

  private boolean change(KnownTable was, Table layout, Runnable flush) {
    TableName name = layout.name();
    LayoutChange change = LayoutChange.certain(was, layout).orElse(null);
    if (change == null) {
      return refuse(name);
    }
    if (touchesEveryRow(change, layout) && shares.othersColumns(name).isPresent()) {
      return refuse(name);
    }
    if (!change.isEmpty()) {
      flush.run();
      SubscriberColumns columns = subscriber.schema().columns(mapping.of(layout));
      // Nothing is known of the values in a column that somebody has added here already.
      if (change.added().stream()
          .map(layout.columnNames()::get)
          .anyMatch(
              it ->
                  columns.has(it)
                      && !change.dropped().contains(it)
                      && !change.renamed().containsKey(it))) {
        return refuse(name);
      }
      alter(columns, change, layout);
    }
    // Partitions and the table above them describe one layout in several ways.
    if (!change.isEmpty() || change.version().hasOtherStamps(was.version())) {
      known.remember(name, layout.columns(), change.version());
    }
    return true;
  }

  /**
   * Where rows are others' too, the subscription's own get their values by being resynchronised.
   */
  private static boolean touchesEveryRow(LayoutChange change, Table layout) {
    return !change.renamed().isEmpty()
        || change.added().stream().anyMatch(it -> change.fill(layout.columns().get(it)) != null);
  }

  private boolean refuse(TableName table) {
    resynchronize(table);
    return false;
  }

  /**
   * Has a table's commands passed over until it has been resynchronised. Rows that refer to its
   * own, or that those refer to, would be refused; so their tables wait too.
   */
  public void resynchronize(TableName table) {
    if (!known.knowsAllArticles()) {
      known.claim(table);
    }
    lifecycle.require(
        Stream.concat(Stream.of(table), tiedTo(List.of(table)).stream()).toList(),
        TableStates.Need.RESYNC);
  }

  /**
   * The tables that a checked foreign key may tie to any of some. None, if no such key touches
   * those.
   */
  public List<TableName> tiedTo(List<TableName> tables) {
    SubscriberSchema schema = subscriber.schema();
    return tables.stream().noneMatch(it -> schema.isConstrained(mapping.of(it)))
        ? List.of()
        : known.all().stream()
            .filter(it -> !it.version().lacksChanges() && schema.isConstrained(it.target()))
            .map(KnownTable::name)
            .toList();
  }

  private void alter(SubscriberColumns columns, LayoutChange change, Table layout) {
    if (!change.isEmpty()) {
      onAlter.run();
      Alteration alteration = new Alteration(change, layout);
      shares
          .othersColumns(layout.name())
          .ifPresentOrElse(
              theirs -> alteration.runShared(columns, obstacles, theirs),
              () -> alteration.run(columns, obstacles, shares.keepsRows(layout.name())));
    }
  }
}
