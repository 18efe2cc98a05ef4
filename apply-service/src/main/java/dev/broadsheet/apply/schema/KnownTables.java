package dev.broadsheet.apply.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.state.Ledger;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Edition;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.SubscriptionSpec;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The tables that a subscription has met, each with the layout that it last had. Any sink keeps
 * them.
 */
public final class KnownTables {
  private static final String TABLE = "table/";
  private static final String ROSTER = "roster";

  private final Ledger ledger;
  private final LifecycleStore lifecycle;
  private final SubscriptionSpec spec;
  private final IdentityHashMap<Table, Boolean> admitted = new IdentityHashMap<>();
  private long admittedAt;

  public KnownTables(Ledger ledger, LifecycleStore lifecycle, SubscriptionSpec spec) {
    this.ledger = ledger;
    this.lifecycle = lifecycle;
    this.spec = spec;
  }

  /**
   * Returns whether rows of a layout may be written now. A table that is new needs a copy first.
   *
   * @param follow brings a table that is streaming to the layout, or returns false
   */
  public boolean admit(Table layout, Predicate<Table> follow) {
    if (admittedAt != ledger.version()) {
      admitted.clear();
    }
    Boolean verdict = admitted.get(layout);
    if (verdict == null) {
      admittedAt = ledger.version();
      verdict =
          lifecycle.tables().need(layout.name()).isEmpty()
              && !requestIfNew(layout)
              && follow.test(layout);
      admitted.put(layout, verdict);
    }
    return verdict;
  }

  private boolean requestIfNew(Table layout) {
    Edition edition = layout.edition();
    if (owns(layout.name()) || edition.wasDropped() || !knowsRoster()) {
      return false;
    }
    all().stream()
        .filter(it -> !edition.lacksChanges() && it.edition().table().equals(edition.table()))
        .forEach(renamed -> lapse(renamed.name()));
    lifecycle.require(List.of(layout.name()), TableStates.Need.COPY);
    return true;
  }

  /**
   * Takes a table's name and edition from a layout that is too old to follow. Returns whether it
   * was news.
   */
  public boolean hear(Table layout) {
    boolean news = !knowsRoster() && !owns(layout.name());
    if (news) {
      remember(
          layout.name(),
          List.of(),
          layout.edition().lacksChanges() ? Edition.UNKNOWN : layout.edition());
    }
    return news;
  }

  /** Notes a table of which nothing but its name is known. */
  public void claim(TableName table) {
    if (!owns(table)) {
      remember(table, List.of(), Edition.UNKNOWN);
    }
  }

  /** Takes word of how many articles there are. Once it knows them all, any other table is new. */
  public void roster(int articles) {
    if (lifecycle.session() == 0 && !knowsRoster() && all().size() >= articles) {
      ledger.put(ROSTER, true);
    }
  }

  public boolean knowsRoster() {
    return ledger.get(ROSTER, Boolean.class).isPresent();
  }

  public List<KnownTable> all() {
    return ledger.all(TABLE, KnownTable.class);
  }

  /** What went elsewhere under an earlier mapping does not count. */
  public Optional<KnownTable> find(TableName table) {
    return ledger
        .get(key(table), KnownTable.class)
        .filter(
            it ->
                it.target().equals(spec.target(table))
                    && it.constants().equals(spec.constants(table)));
  }

  /** Whether the subscriber's table of that name is this subscription's copy. */
  public boolean owns(TableName table) {
    return find(table).isPresent();
  }

  /** Whether a table is in a snapshot's layout. */
  public boolean isAt(Table layout) {
    return find(layout.name()).filter(it -> it.edition().equals(layout.edition())).isPresent();
  }

  /** Whether the stream has brought a table to a snapshot's columns, as far as it knows any. */
  public boolean hasColumnsOf(Table layout) {
    return find(layout.name())
        .map(
            it ->
                it.columns().isEmpty()
                    || (it.hasColumnsOf(layout)
                        && LayoutChange.continues(it.edition(), layout.edition())))
        .orElse(!knowsRoster());
  }

  /**
   * Notes that a table's changes are no longer coming, so that it is resynchronised if they do
   * again.
   */
  public void lapse(TableName table) {
    find(table)
        .filter(any -> lifecycle.handles(table))
        .ifPresent(it -> remember(table, it.columns(), it.edition().withTenure(Edition.BROKEN)));
  }

  public void remember(TableName table, List<Column> columns, Edition edition) {
    ledger.put(
        key(table),
        new KnownTable(table, spec.target(table), spec.constants(table), columns, edition));
  }

  /** Throws if a table would go where another of the publisher's does. */
  public void checkTargets(List<TableName> articles) {
    Map<TableName, TableName> sources = new HashMap<>();
    for (TableName article :
        Stream.concat(
                all().stream()
                    .filter(it -> it.target().equals(spec.target(it.name())))
                    .map(KnownTable::name),
                articles.stream())
            .toList()) {
      TableName other = sources.computeIfAbsent(spec.target(article), unused -> article);
      if (!other.equals(article) && articles.contains(article)) {
        throw Reason.NameClash.fault(
                "The tables "
                    + other
                    + " and "
                    + article
                    + " would both go to "
                    + spec.target(article)
                    + ".",
                "Correct spec.mappings. If one of them is no longer published, map it to any other name.")
            .exception();
      }
    }
  }

  private static String key(TableName table) {
    return TABLE + UUID.nameUUIDFromBytes(table.toString().getBytes(UTF_8));
  }
}
