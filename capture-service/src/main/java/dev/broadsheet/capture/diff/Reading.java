package dev.broadsheet.capture.diff;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.capture.snapshot.Throttle;
import dev.broadsheet.compare.RangeChecksums;
import dev.broadsheet.compare.RowDiff;
import dev.broadsheet.compare.RowFile;
import dev.broadsheet.compare.RowHashes;
import dev.broadsheet.engine.filter.FilterQueue;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.filter.Selected;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.engine.skip.RowScreen;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowDifference;
import dev.broadsheet.model.change.WholeRows;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.work.ByteBudget;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One consistent reading of the publisher: the baseline that it makes, and how that differs from
 * the last.
 *
 * <p>A table is read once, into a scratch file. Only if its checksum has changed is it stored
 * again, and compared as in a validation.
 */
final class Reading implements AutoCloseable {
  private static final long UNSTORED = -1;

  private final Tools tools;
  private final Position position;
  private final Instant asOf;
  private final Map<TableName, SnapshotMessage.BaselineTable> before = new HashMap<>();
  private final boolean compacts;
  private final List<SnapshotMessage.BaselineTable> tables = new ArrayList<>();
  private final List<Table> newLayouts = new ArrayList<>();
  private final List<Change> emptied = new ArrayList<>();
  private final RowFile deleted = new RowFile();
  private final RowFile updated = new RowFile();
  private final RowFile inserted = new RowFile();
  private ArticleNames names = ArticleNames.UNCHANGED;

  /**
   * What every reading of one stream uses.
   *
   * @param whole whether all rows are sent each time, in place of those that differ
   */
  record Tools(
      PublicationPlan plan,
      Filters filters,
      RowScreen screen,
      BaselineTopic topic,
      FencedWriter writer,
      Throttle throttle,
      ByteBudget.Lease lease,
      Clock clock,
      boolean whole) {}

  /** Positions are times, so that they go on rising even after Kafka has been lost. */
  Reading(Tools tools, SnapshotMessage.@Nullable Baseline last) {
    this.tools = tools;
    this.asOf = tools.clock().instant();
    this.position =
        Position.of(Math.max(asOf.toEpochMilli(), last == null ? 0 : last.position().number() + 1));
    if (last != null) {
      last.tables().forEach(table -> before.put(table.layout().name(), table));
    }
    // A table that never changes would keep all that follows it from being trimmed.
    long live = before.values().stream().mapToLong(it -> it.to() - it.from() + 2).sum();
    this.compacts = last != null && tools.topic().end() - BaselineTopic.start(last) > 3 * live + 20;
  }

  /**
   * Nothing is stored until all is read, or a table that keeps failing would fill Kafka with those
   * before it.
   */
  void take(Snapshot snapshot, ArticleNames now) {
    names = now;
    tools.filters().auditExclusions(tools.plan(), now);
    PublicationPlan plan = tools.plan().withChildren(now);
    try (RowFile unstored = new RowFile()) {
      for (TableDefinition definition : snapshot.definitions()) {
        try (RowFile rows = new RowFile()) {
          take(plan, definition, snapshot.ranges(definition.parts().get(0)).get(0), rows, unstored);
        }
      }
      tools.filters().disconnect();
      Supplier<RowFile.@Nullable Entry> reader = unstored.read();
      tables.replaceAll(
          table ->
              table.from() == UNSTORED
                  ? tools
                      .topic()
                      .write(tools.writer(), table, () -> requireNonNull(reader.get()).row())
                  : table);
    }
  }

  SnapshotMessage.Baseline baseline() {
    return new SnapshotMessage.Baseline(position, asOf, tables, names.dropped());
  }

  /** Whether the last baseline still stands. */
  boolean isSame() {
    return !tools.whole() && Set.copyOf(tables).equals(Set.copyOf(before.values()));
  }

  /** Those of tables that are new or renamed, or whose columns have changed. */
  List<Table> newLayouts() {
    return newLayouts;
  }

  /** The differences, in an order that frees each unique value before it is taken. */
  Iterator<Change> changes() {
    return Stream.of(
            emptied.stream(),
            changes(
                deleted,
                (layout, row) ->
                    new Change.Delete(
                        layout, WholeRows.old(layout, row, layout.version().oldRows()))),
            changes(updated, (layout, row) -> new Change.Update(layout, null, row)),
            changes(inserted, Change.Insert::new))
        .reduce(Stream::concat)
        .orElseThrow()
        .iterator();
  }

  private Stream<Change> changes(RowFile rows, BiFunction<Table, Row, Change> change) {
    Supplier<RowFile.@Nullable Entry> reader = rows.read();
    return Stream.generate(() -> requireNonNull(reader.get()))
        .limit(rows.count())
        .map(entry -> change.apply(tables.get(entry.subject()).layout(), entry.row()));
  }

  private void take(
      PublicationPlan plan,
      TableDefinition whole,
      Snapshot.Range source,
      RowFile rows,
      RowFile unstored) {
    Selection selection = plan.selection(whole.name());
    Selected selected = tools.filters().select(selection, whole.parts().get(0));
    // Format 1 gave each table an id of its own.
    SnapshotMessage.BaselineTable old =
        before.values().stream()
            .filter(it -> it.layout().version().table().equals(selected.layout().version().table()))
            .findAny()
            .or(
                () ->
                    Optional.ofNullable(before.get(whole.name()))
                        .filter(it -> it.layout().version().table().contains(" since ")))
            .filter(it -> continues(it.layout(), selected.layout()))
            .filter(it -> partitions(whole).containsAll(partitions(it.definition())))
            .orElse(null);
    Table layout =
        old == null
            ? beginning(selected.layout())
            : old.layout().at(whole.name(), List.of()).evaluating(selected.layout().evaluated());
    TableDefinition definition =
        tools.filters().select(selection, whole).withParts(List.of(layout));
    RowHashes prints = new RowHashes(layout);
    long[] checksum = {0};
    FilterQueue queue = new FilterQueue();
    source.read(
        row -> {
          tools.throttle().pass(1);
          tools
              .screen()
              .pass(
                  selected,
                  row,
                  queue,
                  kept -> {
                    RowFile.Entry entry =
                        new RowFile.Entry(
                            0,
                            RowFile.Side.PUBLISHER,
                            prints.ofKey(kept),
                            prints.ofValues(kept),
                            kept);
                    checksum[0] += entry.values();
                    rows.add(entry);
                  });
        });
    queue.flush();
    boolean changed = old == null || old.checksum() != checksum[0] || old.rows() != rows.count();
    if (old == null || !old.layout().equals(layout)) {
      newLayouts.add(layout);
    }
    if (old != null && tools.whole()) {
      emptied.add(new Change.Truncate(layout));
      rows.forEach(entry -> keep(RowDifference.Missing, entry));
    } else if (old != null && changed) {
      compare(old, rows, prints);
    }
    if (old != null && !changed && !compacts && old.layout().equals(layout)) {
      tables.add(
          new SnapshotMessage.BaselineTable(
              definition, old.from(), old.to(), old.rows(), old.checksum()));
      return;
    }
    rows.forEach(unstored::add);
    tables.add(
        new SnapshotMessage.BaselineTable(
            definition, UNSTORED, UNSTORED, rows.count(), checksum[0]));
  }

  private void compare(SnapshotMessage.BaselineTable old, RowFile rows, RowHashes prints) {
    RangeChecksums now = new RangeChecksums();
    RangeChecksums before = new RangeChecksums();
    rows.forEach(entry -> now.add(entry.key(), entry.values()));
    tools.topic().read(old, row -> before.add(prints.ofKey(row), prints.ofValues(row)));
    LongPredicate differs = now.differingFrom(before);
    try (RowFile entries = new RowFile()) {
      rows.forEach(
          entry -> {
            if (differs.test(entry.key())) {
              entries.add(entry);
            }
          });
      tools
          .topic()
          .read(
              old,
              row -> {
                long key = prints.ofKey(row);
                if (differs.test(key)) {
                  entries.add(
                      new RowFile.Entry(
                          0, RowFile.Side.SUBSCRIBER, key, prints.ofValues(row), row));
                }
              });
      new RowDiff(List.of(old.layout()), RowDiff.USUAL, this::keep)
          .find(entries, tools.lease()::await);
    } finally {
      tools.lease().close();
    }
  }

  private void keep(RowDifference kind, RowFile.Entry entry) {
    if (kind != RowDifference.Different || entry.side() == RowFile.Side.PUBLISHER) {
      (switch (kind) {
            case Extra -> deleted;
            case Different -> updated;
            case Missing -> inserted;
          })
          .add(new RowFile.Entry(tables.size(), entry.side(), 0, 0, entry.row()));
    }
  }

  /** A difference shows whatever else has happened to a table: a rewrite, or a new filter. */
  private static boolean continues(Table old, Table now) {
    return old.columns().equals(now.columns())
        && old.key().equals(now.key())
        && old.computed().equals(now.computed())
        && old.version().keepsDeleted() == now.version().keepsDeleted()
        && old.version().oldRows() == now.version().oldRows()
        && old.version().columns().stream()
            .map(TableVersion.ColumnVersion::required)
            .toList()
            .equals(
                now.version().columns().stream()
                    .map(TableVersion.ColumnVersion::required)
                    .toList());
  }

  /** The rows of one that is gone are not deleted: a resynchronisation sets them aside. */
  private static Set<String> partitions(TableDefinition table) {
    return table.outline().leaves().stream().map(it -> it.partition().id()).collect(toSet());
  }

  /** With a capture period of its own, so that subscribers resynchronise it. */
  private Table beginning(Table layout) {
    TableVersion version = layout.version();
    return layout.withVersion(
        new TableVersion(
            version.table(),
            position.text(),
            "",
            "",
            version.columns(),
            version.lastId(),
            true,
            version.keepsDeleted(),
            version.oldRows()));
  }

  @Override
  public void close() {
    Stream.of(deleted, updated, inserted).forEach(RowFile::close);
  }
}
