package dev.broadsheet.apply.validate;

import dev.broadsheet.apply.activity.SessionActivity;
import dev.broadsheet.apply.lifecycle.Check;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.compare.RowDiff;
import dev.broadsheet.compare.RowFile;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.RowDifference;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.KeyRanges;
import dev.broadsheet.resources.TableActivity;
import dev.broadsheet.resources.Validation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a comparison found, and for a repair the rows that it takes. */
public final class Findings implements RowDiff.Sink, AutoCloseable {
  private final List<ComparedTable> tables;
  private final boolean corrects;
  private final Set<TableName> finished = new HashSet<>();
  private final Set<TableName> withRowsLeft = new HashSet<>();
  private final Set<TableName> withDoubtfulOverwritten = new HashSet<>();
  private final List<Validation.Difference> sample = new ArrayList<>();
  private final Rows rows = new Rows(new RowFile(), new RowFile(), new RowFile(), new RowFile());
  private @Nullable Map<String, KeyRanges> differingRanges;
  private final Map<TableName, Long> rowsByTable = new HashMap<>();
  private final Map<TableName, Long> differingByTable = new HashMap<>();
  private long compared;
  private long differing;

  /**
   * The rows that a repair has to deal with. An entry's subject is the index of its table.
   *
   * @param overwritten the subscriber's, in whose place the different ones go
   */
  public record Rows(RowFile extra, RowFile overwritten, RowFile different, RowFile missing) {}

  public Findings(List<ComparedTable> tables, boolean corrects) {
    this.tables = tables;
    this.corrects = corrects;
  }

  boolean corrects() {
    return corrects;
  }

  public Rows rows() {
    return rows;
  }

  /** The tables that the snapshot served. */
  public Set<TableName> finished() {
    return finished;
  }

  /**
   * The tables in which a repair that nobody asked for would overwrite a row that may be another
   * subscription's.
   */
  public Set<TableName> withDoubtfulOverwritten() {
    return withDoubtfulOverwritten;
  }

  /**
   * Tells each table's share whether it has, or under ignoreDeletes may have, rows that the
   * publisher lacks and that may not be deleted.
   */
  public void tell(Shares shares) {
    finished.forEach(it -> shares.compared(it, corrects, withRowsLeft.contains(it)));
  }

  /**
   * Notes each finished table's result.
   *
   * @param then a table's activity at the point of the comparison, if it has had changes since
   */
  public void tell(
      SessionActivity activity, Function<TableName, @Nullable TableActivity> then, Instant now) {
    String at = now.truncatedTo(ChronoUnit.SECONDS).toString();
    rowsByTable.forEach(
        (table, count) -> {
          long found = differingIn(table);
          activity.compared(
              table,
              count,
              then.apply(table),
              new TableActivity.Compared(at, corrects ? 0 : found, corrects ? found : 0));
        });
  }

  public long differingIn(TableName table) {
    return differingByTable.getOrDefault(table, 0L);
  }

  /** A validation or repair, once it has these findings. */
  public Check addTo(Check check, SnapshotFeed.Opening opening, Position position, Instant now) {
    return check.after(
        check.status().plus(position.text(), compared, differing, corrects, sample),
        opening.articles().stream()
            .filter(it -> !it.parts().isEmpty())
            .map(TableDefinition::name)
            .toList(),
        finished,
        differingRanges,
        now);
  }

  /**
   * Counts the finished tables' computed columns that have another formula here, whose values
   * cannot be compared.
   */
  void addFormulas(Map<TableName, List<String>> columns) {
    finished.forEach(
        table -> columns.getOrDefault(table, List.of()).forEach(it -> addFormula(table, it)));
  }

  private void addFormula(TableName table, String column) {
    differing++;
    differingByTable.merge(table, 1L, Long::sum);
    if (sample.size() < Validation.SAMPLE) {
      sample.add(
          new Validation.Difference(
              table.toString(), RowDifference.Different, "(the formula of " + column + ")"));
    }
  }

  /** Takes where the checksums of the tables that are not finished differ, as far as is known. */
  void leave(Map<String, KeyRanges> ranges) {
    differingRanges = Map.copyOf(ranges);
  }

  void finish(ComparedTable table, long count) {
    finished.add(table.name());
    rowsByTable.put(table.name(), count);
    if (table.layout().version().keepsDeleted()) {
      withRowsLeft.add(table.name());
    }
    compared += table.counted() ? count : 0;
  }

  @Override
  public void accept(RowDifference kind, RowFile.Entry entry) {
    ComparedTable table = tables.get(entry.subject());
    if (kind == RowDifference.Extra && entry.side() == RowFile.Side.PROTECTED) {
      withRowsLeft.add(table.name());
      return;
    }
    if (entry.side() == RowFile.Side.PROTECTED && !table.counted()) {
      withDoubtfulOverwritten.add(table.name());
    }
    boolean stored = entry.side() != RowFile.Side.PUBLISHER;
    // A row that is different comes twice, once from each side.
    boolean once = !(stored && kind == RowDifference.Different);
    if (once) {
      differingByTable.merge(table.name(), 1L, Long::sum);
    }
    if (table.counted() && once) {
      differing++;
      if (sample.size() < Validation.SAMPLE) {
        sample.add(
            new Validation.Difference(
                table.name().toString(), kind, RowText.key(table.layout(), entry.row())));
      }
    }
    if (corrects) {
      (switch (kind) {
            case Missing -> rows.missing();
            case Extra -> rows.extra();
            case Different -> stored ? rows.overwritten() : rows.different();
          })
          .add(entry);
    }
  }

  @Override
  public void close() {
    Stream.of(rows.extra(), rows.overwritten(), rows.different(), rows.missing())
        .forEach(RowFile::close);
  }
}
