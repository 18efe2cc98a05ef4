package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.multiwriter.ConflictRule;
import dev.broadsheet.multiwriter.RowVersion;
import dev.broadsheet.multiwriter.SiteRule;
import dev.broadsheet.multiwriter.VersionedRow;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** What a site makes of its hub's rows. */
final class SiteResolver implements Resolver {
  private final NodeRole.Parts parts;
  private final Hub hub;
  private final Consumer<Table> layouts;
  private final int site;
  private final SiteRule rule;
  private final Map<TableName, List<String>> added;
  private final SiteFilters filters;
  private Set<Row> leftOut = Set.of();

  /** Takes what throws for a layout that the site does not have. */
  SiteResolver(NodeRole.Parts parts, Hub hub, SiteFilters filters, Consumer<Table> layouts) {
    this.filters = filters;
    this.parts = parts;
    this.hub = hub;
    this.layouts = layouts;
    this.site = hub.sent().site();
    this.rule = new SiteRule(site);
    this.added =
        parts.progress().tables().stream()
            .collect(toMap(NodeProgress.Shared::name, NodeProgress.Shared::added));
  }

  @Override
  public void admit(Table layout) {
    layouts.accept(layout);
  }

  @Override
  public void expect(Table layout, List<VersionedRow> arrivals) {
    leftOut =
        filters.leftOut(
            layout, arrivals.stream().filter(VersionedRow::exists).map(VersionedRow::row).toList());
  }

  @Override
  public ConflictRule.Verdict judge(
      Table layout, VersionedRow held, VersionedRow whole, long round) {
    ConflictRule.Verdict verdict = settle(layout, held, whole);
    List<String> toCome = added.getOrDefault(layout.name(), List.of());
    if (toCome.isEmpty() || verdict.next() != null || !held.exists() || !whole.exists()) {
      return verdict;
    }
    // A write that waits would otherwise take a NULL to the hub.
    byte[][] values = new byte[layout.columns().size()][];
    Arrays.setAll(
        values,
        i ->
            (held.row().get(i) == null && toCome.contains(layout.columns().get(i).name())
                    ? whole
                    : held)
                .row()
                .get(i));
    return new ConflictRule.Verdict(
        new VersionedRow(new Row(values), true, null), ConflictRule.Conflict.NONE);
  }

  private ConflictRule.Verdict settle(Table layout, VersionedRow held, VersionedRow whole) {
    VersionedRow arrival =
        leftOut.contains(whole.row()) ? whole.withdrawn(layout.identity()) : whole;
    RowVersion here = held.version();
    boolean waiting = here != null && here.node() == site;
    if (arrival.version() == null) {
      // A snapshot may bring a new column to a row that the site has.
      boolean same =
          held.exists() == arrival.exists() && (!held.exists() || held.row().equals(arrival.row()));
      return new ConflictRule.Verdict(waiting || same ? null : arrival, ConflictRule.Conflict.NONE);
    }
    if (waiting && parts.subscription().spec().link() != null) {
      // The hub has that write under a version of its own, so only its latest is sure to follow it.
      RowVersion latest = hub.find(layout, whole.row()).version();
      return latest == null || latest.dot().equals(requireNonNull(whole.version()).dot())
          ? rule.of(new VersionedRow(held.row(), true, null), arrival)
          : new ConflictRule.Verdict(null, ConflictRule.Conflict.NONE);
    }
    return rule.of(held, arrival);
  }
}
