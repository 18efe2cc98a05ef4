package dev.broadsheet.apply.multiwriter;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.engine.filter.FilterQueue;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.filter.Selected;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.filter.Filter;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.NodeSpec;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * What selects a site's rows. The hub applies a filter that is the same for all sites. One with
 * HOST_NAME() is applied here, and the hub is asked, since the site's own collations may differ.
 *
 * <p>The site records what each filter meant when it got its rows. When that changes, it merges a
 * snapshot, which brings the rows that are now selected and withdraws the others.
 */
final class SiteFilters {
  private static final long AUDIT_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final NodeRole.Parts parts;
  private final Hub hub;
  private final Filters filters;
  private final Map<Table, Selected> bound = new HashMap<>();
  private long lastAudit = System.nanoTime() - AUDIT_NANOS;

  SiteFilters(NodeRole.Parts parts, Hub hub, Filters filters) {
    this.parts = parts;
    this.hub = hub;
    this.filters = filters;
  }

  /** A table's filter, with the site's name in it; empty if it has none. */
  String text(TableName table) {
    return filter(table).map(Filter::text).orElse("");
  }

  /** Binds afresh from here on. */
  void reset() {
    bound.clear();
  }

  /** What selects the rows that arrive in a layout, as {@link Selected#meaning} has it. */
  String meaning(Table layout) {
    return own(layout.name()).isPresent()
        ? orSnapshot(() -> bind(layout)).meaning()
        : layout.version().definition();
  }

  /**
   * Throws {@link SnapshotNeeded} if the site's rows were selected in another way than a layout's
   * are.
   */
  void notice(Table layout) {
    require(layout.name(), meaning(layout));
  }

  /**
   * From time to time, does the same with what the hub has now, of which an idle table would never
   * tell.
   */
  void audit() {
    if (System.nanoTime() - lastAudit < AUDIT_NANOS) {
      return;
    }
    lastAudit = System.nanoTime();
    for (NodeProgress.Shared table : parts.progress().tables()) {
      // The hub announces what its own filters mean, but may have done so before the site kept a
      // record of it.
      filter(table.name())
          .filter(it -> table.meaning() == null || own(table.name()).isPresent())
          .flatMap(
              filter ->
                  hub.layout(table.name())
                      .map(
                          layout ->
                              filters.select(new Selection(null, filter, false, false), layout)))
          .ifPresent(now -> require(table.name(), now.meaning()));
    }
  }

  /** Those of some whole rows that are not for this site, by identity. */
  Set<Row> leftOut(Table layout, List<Row> rows) {
    return orSnapshot(
        () -> {
          Set<Row> leftOut = Collections.newSetFromMap(new IdentityHashMap<>());
          Selected selected = bind(layout);
          FilterQueue queue = new FilterQueue();
          rows.forEach(
              row ->
                  selected.judge(
                      row,
                      queue,
                      kept -> {
                        if (!kept) {
                          leftOut.add(row);
                        }
                      }));
          queue.flush();
          return leftOut;
        });
  }

  private Selected bind(Table layout) {
    return bound.computeIfAbsent(
        layout,
        unused ->
            filters.select(
                new Selection(null, own(layout.name()).orElse(null), false, false), layout));
  }

  /**
   * A command may have a column or a value that the hub can no longer judge. A snapshot has
   * today's.
   */
  private <T> T orSnapshot(Supplier<T> work) {
    try {
      return work.get();
    } catch (ReplicationException e) {
      if (e.fault().is(Reason.InvalidArticle, Reason.FilterFailed)
          && parts.progress().need() == NodeProgress.Need.NOTHING) {
        throw new SnapshotNeeded(NodeProgress.Need.ROWS);
      }
      throw e;
    }
  }

  private void require(TableName table, String meaning) {
    if (filter(table).isPresent()
        && parts
            .progress()
            .table(table)
            .filter(it -> !meaning.equals(requireNonNullElse(it.meaning(), "")))
            .isPresent()) {
      throw new SnapshotNeeded(NodeProgress.Need.SELECTION);
    }
  }

  private Optional<Filter> filter(TableName table) {
    return own(table)
        .or(
            () ->
                Optional.ofNullable(parts.source().publication().plan().selection(table).filter()));
  }

  /** The filter that the site has for a table of its own, if any. */
  private Optional<Filter> own(TableName table) {
    return new NodeSpec(parts.publication())
        .siteFilter(table)
        .map(
            it ->
                it.at(
                    Optional.ofNullable(parts.subscription().spec().hostName())
                        .orElseThrow(
                            () ->
                                Reason.InvalidSpec.fault(
                                        "The filter of "
                                            + table
                                            + " uses HOST_NAME(), and the Subscription has no spec.hostName.",
                                        "Give it one.")
                                    .exception())));
  }
}
