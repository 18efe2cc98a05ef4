package dev.broadsheet.apply.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.share.Claims;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.apply.state.Agenda;
import dev.broadsheet.apply.state.Ledger;
import dev.broadsheet.model.engine.Subscriber;
import dev.broadsheet.model.engine.SubscriberColumns;
import dev.broadsheet.model.engine.SubscriberSchema;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Edition;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings the subscriber's tables to each layout that arrives, in the transaction of its rows.
 *
 * <p>Where that would not leave the rows right, the table is frozen instead, to be copied or
 * mended.
 */
public final class Schemas {
  private static final String TABLE = "table/";
  private static final String ROSTER = "roster";

  private final Subscriber subscriber;
  private final Ledger ledger;
  private final Agenda agenda;
  private final Mapping mapping;
  private final Claims claims;
  private final Shares shares;
  private final Obstacles obstacles;
  private final IdentityHashMap<Table, Boolean> admitted = new IdentityHashMap<>();
  private long admittedAt;
  private Runnable onAlter = () -> {};

  /** Clears away what depends on columns that are about to change. */
  @FunctionalInterface
  public interface Obstacles {
    void remove(TableName table, Collection<String> altered, Collection<String> redeclared);
  }

  public Schemas(
      Subscriber subscriber,
      Ledger ledger,
      Mapping mapping,
      Claims claims,
      Shares shares,
      Obstacles obstacles) {
    this.claims = claims;
    this.shares = shares;
    this.obstacles = obstacles;
    this.subscriber = subscriber;
    this.ledger = ledger;
    this.agenda = new Agenda(ledger);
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
    if (admittedAt != ledger.version()) {
      admitted.clear();
    }
    Boolean verdict = admitted.get(layout);
    if (verdict == null) {
      admittedAt = ledger.version();
      verdict = !agenda.isFrozen(layout.name()) && follow(layout, flush);
      admitted.put(layout, verdict);
    }
    return verdict;
  }

  /** Takes a table's name and edition from a layout that is too old to follow. */
  public void hear(Table layout) {
    if (!knowsRoster() && !owns(layout.name())) {
      boolean broken = layout.edition().tenure().equals(Edition.BROKEN);
      remember(layout.name(), List.of(), broken ? Edition.UNKNOWN : layout.edition());
      claims.register(layout);
    }
  }

  /** Lets a copy replace the rows that a table has, whoever put them there. */
  public void claim(TableName table) {
    if (known(table).isEmpty()) {
      remember(table, List.of(), Edition.UNKNOWN);
    }
  }

  /** Takes word of how many articles there are. Once it knows them all, any other table is new. */
  public void roster(int articles) {
    if (!knowsRoster() && tables().size() >= articles) {
      ledger.put(ROSTER, true);
    }
  }

  public boolean knowsRoster() {
    return ledger.get(ROSTER, Boolean.class).isPresent();
  }

  public List<KnownTable> tables() {
    return ledger.all(TABLE, KnownTable.class);
  }

  /** Whether the subscriber's table of that name is this subscription's copy. */
  public boolean owns(TableName table) {
    return known(table).isPresent();
  }

  /** Whether a table is in a snapshot's layout. */
  public boolean isAt(Table layout) {
    return known(layout.name()).filter(it -> it.edition().equals(layout.edition())).isPresent();
  }

  /** Brings a table to a snapshot's layout, for rows that are about to be replaced or mended. */
  public void align(Table layout) {
    known(layout.name())
        .filter(it -> !it.columns().isEmpty())
        .ifPresent(
            known -> {
              SubscriberColumns columns = subscriber.schema().columns(mapping.of(layout));
              LayoutChange change = LayoutChange.toSnapshot(known, layout);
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
    remember(layout.name(), layout.columns(), layout.edition());
  }

  /** Notes that a table's changes are no longer coming, so that it is mended if they do again. */
  public void lapse(TableName table) {
    known(table)
        .ifPresent(it -> remember(table, it.columns(), it.edition().withTenure(Edition.BROKEN)));
  }

  /** Throws if a table would go where another of the publisher's does. */
  public void checkTargets(List<TableName> articles) {
    Map<TableName, TableName> sources = new HashMap<>();
    for (TableName article :
        Stream.concat(
                tables().stream()
                    .filter(it -> it.target().equals(mapping.of(it.name())))
                    .map(KnownTable::name),
                articles.stream())
            .toList()) {
      TableName other = sources.computeIfAbsent(mapping.of(article), unused -> article);
      if (!other.equals(article) && articles.contains(article)) {
        throw Fault.stop(
                "NameClash",
                "The tables "
                    + other
                    + " and "
                    + article
                    + " would both go to "
                    + mapping.of(article)
                    + ".",
                "Correct spec.mappings. If one of them is no longer published, map it to any other name.")
            .exception();
      }
    }
  }

  private boolean follow(Table layout, Runnable flush) {
    TableName name = layout.name();
    Edition edition = layout.edition();
    KnownTable known = known(name).orElse(null);
    boolean broken = edition.tenure().equals(Edition.BROKEN);
    boolean dropped = edition.table().isEmpty() && !broken;
    if (!dropped) {
      claims.register(layout);
    }
    if (known == null && !dropped && knowsRoster()) {
      tables().stream()
          .filter(it -> !broken && it.edition().table().equals(edition.table()))
          .forEach(renamed -> lapse(renamed.name()));
      agenda.load(name);
      return false;
    }
    if (!subscriber.holdsRows()) {
      return (!broken && (dropped || passOn(known, layout))) || freeze(name);
    }
    boolean unseen = known == null || known.columns().isEmpty();
    if (broken || dropped) {
      return (dropped && (known == null || unseen || known.hasColumnsOf(layout))) || freeze(name);
    }
    if (known != null && unseen && known.edition().tenure().equals(Edition.BROKEN)) {
      // It was asked for before it was published.
      agenda.load(name);
      return false;
    }
    if (known != null
        && unseen
        && !known.edition().table().isEmpty()
        && !LayoutChange.continues(known.edition(), edition)) {
      return freeze(name);
    }
    if (known == null || unseen) {
      Optional<Edition> own =
          edition.exact() ? Optional.of(edition) : LayoutChange.identify(Edition.UNKNOWN, layout);
      own.ifPresent(it -> remember(name, layout.columns(), it));
      return own.isPresent() || freeze(name);
    }
    LayoutChange change = LayoutChange.certain(known, layout).orElse(null);
    if (change == null) {
      return freeze(name);
    }
    if (touchesEveryRow(change, layout) && shares.othersColumns(name).isPresent()) {
      return freeze(name);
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
        return freeze(name);
      }
      alter(columns, change, layout);
    }
    // Partitions and the table above them describe one layout in several ways.
    Edition next = change.edition();
    if (!change.isEmpty()
        || !next.tenure().equals(known.edition().tenure())
        || !next.storage().equals(known.edition().storage())
        || !next.definition().equals(known.edition().definition())) {
      remember(name, layout.columns(), next);
    }
    return true;
  }

  /** Where rows are others' too, the subscription's own get their values by being mended. */
  private static boolean touchesEveryRow(LayoutChange change, Table layout) {
    return !change.renamed().isEmpty()
        || change.added().stream().anyMatch(it -> change.fill(layout.columns().get(it)) != null);
  }

  /**
   * A message names its own columns, so all that matters is whether the stream has every change.
   */
  private boolean passOn(@Nullable KnownTable known, Table layout) {
    Edition was = known == null ? Edition.UNKNOWN : known.edition();
    Edition now = layout.edition();
    if (!was.equals(Edition.UNKNOWN) && !LayoutChange.continues(was, now)) {
      return false;
    }
    if (was.equals(Edition.UNKNOWN)
        || !was.tenure().equals(now.tenure())
        || !was.storage().equals(now.storage())
        || !was.definition().equals(now.definition())) {
      remember(layout.name(), layout.columns(), now);
    }
    return true;
  }

  private boolean freeze(TableName table) {
    resynchronize(table);
    return false;
  }

  /**
   * Has a table's commands passed over until it has been mended. Rows that refer to its own, or
   * that those refer to, would be refused; so their tables wait too.
   */
  public void resynchronize(TableName table) {
    if (!knowsRoster()) {
      claim(table);
    }
    agenda.mend(List.of(table));
    SubscriberSchema schema = subscriber.schema();
    if (schema.isConstrained(mapping.of(table))) {
      agenda.mend(
          tables().stream()
              .filter(it -> schema.isConstrained(it.target()))
              .map(KnownTable::name)
              .toList());
    }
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

  /** What went elsewhere under an earlier mapping does not count. */
  private Optional<KnownTable> known(TableName table) {
    return ledger
        .get(key(table), KnownTable.class)
        .filter(
            it ->
                it.target().equals(mapping.of(table))
                    && it.constants().equals(mapping.constants(table)));
  }

  private void remember(TableName table, List<Column> columns, Edition edition) {
    ledger.put(
        key(table),
        new KnownTable(table, mapping.of(table), mapping.constants(table), columns, edition));
  }

  private static String key(TableName table) {
    return TABLE + UUID.nameUUIDFromBytes(table.toString().getBytes(UTF_8));
  }
}
