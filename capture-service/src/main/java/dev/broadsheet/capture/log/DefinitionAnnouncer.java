package dev.broadsheet.capture.log;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.frame.CatalogEntries;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the articles' definitions into the stream, each twice.
 *
 * <p>It goes in as soon as it is found, so that a subscriber which has refused a row can be
 * loosened for it. It goes in again once the reader has passed a point after it was found, if it is
 * still the same. Only then are the rows known to keep its rules.
 */
final class DefinitionAnnouncer {
  /** How soon the catalog is looked at again while rows come, and while none do. */
  private static final Duration BUSY = Duration.ofSeconds(1);

  private static final Duration IDLE = Duration.ofSeconds(10);
  private static final Duration SEQUENCES = Duration.ofSeconds(5);

  /** How many times as long as a look took it rests afterwards, since changes wait meanwhile. */
  private static final int REST = 20;

  private final DefinitionSource source;
  private final UnaryOperator<TableDefinition> published;
  private final Clock clock;
  private final Map<TableName, TableDefinition> told = new HashMap<>();
  private final Map<TableName, Instant> unreached = new HashMap<>();
  private final Map<String, BigInteger> values = new HashMap<>();
  private final Set<TableName> tooLarge = new LinkedHashSet<>();
  private Set<String> tableIds = Set.of();
  private @Nullable Instant tableIdsFound;
  private Instant passed = Instant.MIN;
  private Instant lastLook = Instant.EPOCH;
  private Instant lastValues = Instant.EPOCH;
  private Instant notBefore = Instant.MIN;
  private boolean unaccounted = true;
  private boolean all = true;

  /**
   * What a look has found.
   *
   * @param altered whether any table is not as it was
   */
  record News(CatalogEntries entries, boolean altered) {}

  /** Takes what gives the definition that subscribers get for a table's. */
  DefinitionAnnouncer(
      DefinitionSource source, UnaryOperator<TableDefinition> published, Clock clock) {
    this.source = source;
    this.published = published;
    this.clock = clock;
  }

  /** Has everything told again, for a subscriber that may have missed some. */
  void repeat() {
    all = true;
  }

  /** Notes that something has been sent which a subscriber may refuse. */
  void sent() {
    unaccounted = true;
  }

  boolean awaitsProbe() {
    return all || !unreached.isEmpty() || tableIdsFound != null;
  }

  void passed(ChangeStream.Passed probe) {
    passed = probe.asOf();
  }

  List<String> notices() {
    return tooLarge.stream()
        .map(
            it ->
                "The definition of "
                    + it
                    + " is too large to be passed on, so only its columns follow.")
        .toList();
  }

  boolean isDue() {
    Instant now = clock.instant();
    boolean urgent =
        all
            || Stream.concat(unreached.values().stream(), Stream.ofNullable(tableIdsFound))
                .anyMatch(passed::isAfter);
    return !now.isBefore(notBefore)
        && (urgent || !now.isBefore(lastLook.plus(unaccounted ? BUSY : IDLE)));
  }

  /** Between transactions, reads the catalog. */
  News look() {
    Instant began = clock.instant();
    CatalogEntries entries = new CatalogEntries();
    Optional<List<TableDefinition>> found = source.read();
    boolean altered = found.map(it -> tell(it, entries)).orElse(false);
    if (!began.isBefore(lastValues.plus(SEQUENCES)) || altered || source.followsStream()) {
      Map<String, BigInteger> moved = new HashMap<>(source.sequences());
      moved.entrySet().removeAll(values.entrySet());
      values.putAll(moved);
      entries.sequences(moved);
      lastValues = began;
    }
    Duration took = Duration.between(began, clock.instant());
    lastLook = began;
    notBefore =
        clock
            .instant()
            .plus(
                found.isEmpty()
                    ? took.plusMillis(100)
                    : altered
                        ? Duration.ZERO
                        : Collections.min(List.of(took.multipliedBy(REST), IDLE)));
    return new News(entries, altered);
  }

  /** Subscribers know a table to be gone when it is not among all the definitions. */
  private boolean tell(List<TableDefinition> found, CatalogEntries entries) {
    Set<TableName> names = found.stream().map(TableDefinition::name).collect(toSet());
    all |= told.keySet().retainAll(names);
    unreached.keySet().retainAll(names);
    tooLarge.retainAll(names);
    boolean altered = all;
    for (TableDefinition table : found) {
      boolean changed = !table.equals(told.put(table.name(), table));
      Instant since = unreached.get(table.name());
      altered |= changed;
      if (changed || all) {
        add(table, source.followsStream(), entries);
        if (!source.followsStream() && (changed || since == null)) {
          unreached.put(table.name(), clock.instant());
        }
      } else if (since != null && passed.isAfter(since)) {
        add(table, true, entries);
        unreached.remove(table.name());
      }
    }
    tellTableIds(found, entries);
    if (unaccounted || altered) {
      entries.definitionsRead(all);
    }
    unaccounted = false;
    all = false;
    return altered;
  }

  /** They wait for the reader, so that they come after the copy of any table that they lack. */
  private void tellTableIds(List<TableDefinition> found, CatalogEntries entries) {
    Set<String> ids =
        found.stream()
            .flatMap(it -> it.all(Element.Kind.TABLE).stream())
            .map(Element::number)
            .collect(toCollection(TreeSet::new));
    if (all || !ids.containsAll(tableIds) || (tableIdsFound == null && !ids.equals(tableIds))) {
      tableIdsFound = clock.instant();
    }
    tableIds = ids;
    if (tableIdsFound != null && (source.followsStream() || passed.isAfter(tableIdsFound))) {
      Optional.of(new CatalogEntries().tableIds(ids))
          .filter(CatalogEntries::fit)
          .ifPresent(entries::add);
      tableIdsFound = null;
    }
  }

  private void add(TableDefinition table, boolean reached, CatalogEntries entries) {
    CatalogEntries one = new CatalogEntries().definition(published.apply(table), reached);
    tooLarge.remove(table.name());
    if (one.fit()) {
      entries.add(one);
    } else {
      tooLarge.add(table.name());
    }
    table.elements().forEach(it -> values.remove(it.id()));
  }
}
