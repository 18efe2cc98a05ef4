package dev.broadsheet.engine.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableVersion;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A selection bound to one layout. The snapshot, the stream and validation all go through it. */
public final class Selected {
  private final Table source;
  private final Selection selection;
  private final @Nullable Evaluator filter;
  private final int[] kept;
  private final int[] required;
  private final int[] identity;
  private final Set<Integer> withOldValue;
  private final boolean wholeOldRows;
  private final Table layout;

  Selected(Selection selection, Table source, @Nullable Evaluator filter) {
    this.source = source;
    this.selection = selection;
    this.filter = filter;
    this.identity = source.identity();
    this.kept = selection.kept(source);
    if (selection.ignoresDeletes() && source.key().isEmpty()) {
      throw Selection.unfit(
          source.name(),
          "ignoreDeletes",
          "needs a key, without which a kept row cannot be told from a wrong one");
    }
    this.required = columnVersions(TableVersion.ColumnVersion::required).toArray();
    this.withOldValue =
        columnVersions(TableVersion.ColumnVersion::hasOldValue).boxed().collect(Collectors.toSet());
    this.wholeOldRows = !withOldValue.isEmpty();
    Arrays.stream(identity).forEach(withOldValue::add);
    Table published = selection.leavesOutAnythingOf(source) ? narrowed() : source;
    this.layout =
        selection.oldRows()
            ? published.withVersion(published.version().withOldRows(true))
            : published;
  }

  /** The layout of the rows that it is given. */
  public Table source() {
    return source;
  }

  /** Whether capture has read the values that the filter compares. */
  public boolean canJudge(Row row) {
    return filter == null || filter.canJudge(row);
  }

  /** The layout that subscribers get. */
  public Table layout() {
    return layout;
  }

  /**
   * Changes when the publisher comes to compare the filter's columns in another way, as under a new
   * collation. Empty for a filter that it is never asked about.
   */
  public String meaning() {
    return filter == null || filter.rules().isEmpty() ? "" : digest(filter.rules());
  }

  /** Tells whether the filter selects a whole row, by the time that the queue is flushed. */
  public void judge(Row row, FilterQueue queue, Consumer<Boolean> selected) {
    queue.add(
        filter,
        List.of(row),
        it -> selected.accept(it.get(0)),
        e -> {
          Fault fault = e.fault();
          throw fault
              .reworded(
                  fault.cause() + " The row is " + RowText.key(source, row) + ".",
                  fault.causeWithoutValues(),
                  fault.remedy())
              .exception(e);
        });
  }

  /** Passes on a whole row, if the filter selects it. */
  public void pass(Row row, FilterQueue queue, Consumer<Row> rows) {
    if (filter == null && queue.isEmpty()) {
      // Nearly every row of a copy comes this way, which allocates nothing.
      rows.accept(project(row));
      return;
    }
    judge(
        row,
        queue,
        selected -> {
          if (selected) {
            rows.accept(project(row));
          }
        });
  }

  /**
   * Passes on what a change means for the selected rows, if anything.
   *
   * @param doubtful runs in the place of that if the change lacks the values to tell, or the
   *     publisher refuses them
   */
  void pass(Change change, FilterQueue queue, Consumer<Change> changes, Runnable doubtful) {
    Row subject = change.subject();
    if (selection.ignoresDeletes()
        && !(change instanceof Change.Insert || change instanceof Change.Update)) {
      return;
    }
    if (subject == null) {
      queue.add(0, () -> changes.accept(new Change.Truncate(layout)));
    } else if (change instanceof Change.Update update) {
      pass(update, queue, changes, doubtful);
    } else if (!canTell(subject, !(change instanceof Change.Insert))) {
      queue.add(0, doubtful);
    } else {
      queue.add(
          filter,
          List.of(subject),
          selected -> {
            if (selected.get(0)) {
              changes.accept(narrow(change, subject));
            }
          },
          e -> doubtful.run());
    }
  }

  private Change narrow(Change change, Row subject) {
    if (change instanceof Change.Insert) {
      return new Change.Insert(layout, project(subject));
    }
    return change instanceof Change.Delete
        ? new Change.Delete(layout, selection.oldRows() ? old(subject) : project(subject))
        : new Change.Discard(layout, project(subject));
  }

  private void pass(
      Change.Update update, FilterQueue queue, Consumer<Change> changes, Runnable doubtful) {
    Row before = update.before();
    Row whole =
        filter == null || before == null ? update.after() : update.after().over(known(before));
    boolean keyOnly =
        filter == null
            || filter.columns().stream()
                .allMatch(column -> Arrays.stream(identity).anyMatch(it -> it == column));
    if ((before == null && !keyOnly)
        || !canTell(update.subject(), true)
        || !canTell(whole, false)) {
      queue.add(0, doubtful);
      return;
    }
    queue.add(
        filter,
        List.of(update.subject(), whole),
        selected -> {
          boolean was = selected.get(0);
          boolean is = selected.get(1);
          if (was && is) {
            boolean sameKey =
                before == null
                    || (!source.key().isEmpty() && before.agrees(update.after(), identity));
            changes.accept(
                new Change.Update(
                    layout,
                    before == null || (sameKey && !selection.oldRows()) ? null : old(before),
                    project(newRow(update))));
          } else if (was) {
            changes.accept(new Change.Delete(layout, old(update.subject())));
          } else if (is && Arrays.stream(kept).anyMatch(column -> isMissing(whole, column))) {
            doubtful.run();
          } else if (is) {
            changes.accept(new Change.Insert(layout, project(whole)));
          }
        },
        e -> doubtful.run());
  }

  /** A NULL in an old row may stand for a value that was not captured, and so fills nothing. */
  private Row newRow(Change.Update update) {
    Row before = update.before();
    Row after = update.after();
    if (!selection.wholeRows() || before == null) {
      return after;
    }
    byte[][] values = new byte[after.size()][];
    Arrays.setAll(
        values, i -> after.isUnchanged(i) && before.get(i) != null ? before.get(i) : after.get(i));
    return new Row(values);
  }

  /** What is passed on of an old row. Where a capture method lacks a value, it gives NULL. */
  private Row old(Row before) {
    if (!selection.oldRows() || source.key().isEmpty()) {
      return project(before.only(identity));
    }
    byte[][] values = new byte[before.size()][];
    for (int i = 0; i < values.length; i++) {
      boolean lacking =
          isMissing(before, i) || (before.get(i) == null && !withOldValue.contains(i));
      values[i] = lacking ? Row.UNCHANGED : before.get(i);
    }
    return project(new Row(values));
  }

  /** A column that the filter reads, and whose old values are not captured. */
  Optional<String> lackingOldValue() {
    return filter == null
        ? Optional.empty()
        : filter.columns().stream()
            .filter(it -> !withOldValue.contains(it))
            .findFirst()
            .map(source.columnNames()::get);
  }

  /** An old row, with what it does not really hold marked as unchanged. */
  private Row known(Row before) {
    byte[][] values = new byte[before.size()][];
    for (int i = 0; i < values.length; i++) {
      values[i] = wholeOldRows || withOldValue.contains(i) ? before.get(i) : Row.UNCHANGED;
    }
    return new Row(values);
  }

  private boolean canTell(Row row, boolean old) {
    return filter == null
        || filter.columns().stream()
            .noneMatch(column -> isMissing(row, column) || (old && !withOldValue.contains(column)));
  }

  /** CDC shows a column that was added with a default as NULL, until its row is written. */
  private boolean isMissing(Row row, int column) {
    return row.isUnchanged(column)
        || (row.get(column) == null && Arrays.binarySearch(required, column) >= 0);
  }

  private Row project(Row row) {
    return kept.length == row.size() ? row : row.at(kept);
  }

  private IntStream columnVersions(Predicate<TableVersion.ColumnVersion> wanted) {
    return IntStream.range(0, source.columns().size())
        .filter(
            i ->
                source.version().column(source.columns().get(i).name()).filter(wanted).isPresent());
  }

  /**
   * The capture period covers the selection, the columns that it reads and how the publisher
   * compares them, since other ones select other rows. Subscribers have it stored, so any change to
   * how it is made has them all resynchronise the table.
   */
  private Table narrowed() {
    TableVersion version = source.version();
    List<Column> columns = Arrays.stream(kept).mapToObj(source.columns()::get).toList();
    List<String> names = columns.stream().map(Column::name).toList();
    List<String> read =
        filter == null
            ? List.of()
            : filter.columns().stream()
                .map(source.columns()::get)
                .map(
                    it ->
                        version.column(it.name()).map(TableVersion.ColumnVersion::id)
                            + it.type().declaration())
                .sorted()
                .toList();
    List<Object> choice =
        List.of(
            selection.columns() != null
                ? new TreeSet<>(names)
                : names.size() == source.columns().size() ? "" : leftOut(),
            selection.filter() == null ? "" : selection.filter().text(),
            read,
            selection.ignoresDeletes());
    List<TableVersion.ColumnVersion> columnVersions =
        version.columns().stream()
            .filter(
                it ->
                    selection.columns() == null
                        ? selection.publishes(it.name())
                        : names.contains(it.name()))
            .toList();
    return new Table(
        source.engine(),
        source.name(),
        columns,
        source.key().stream().map(i -> Arrays.binarySearch(kept, i)).toList(),
        source.computed().stream()
            .filter(
                it -> selection.columns() == null ? selection.publishes(it) : names.contains(it))
            .toList(),
        source.partitions(),
        new TableVersion(
            version.table(),
            version.capturePeriod() + "/" + digest(choice) + meaning(),
            version.storage(),
            version.definition(),
            columnVersions,
            version.lastId(),
            version.exact(),
            selection.ignoresDeletes(),
            false),
        source.evaluated().stream()
            .filter(it -> selection.publishes(it.name()) && names.containsAll(it.readNames()))
            .toList());
  }

  private String leftOut() {
    return "without "
        + source.columnNames().stream().filter(it -> !selection.publishes(it)).sorted().toList();
  }

  private static String digest(List<?> parts) {
    return UUID.nameUUIDFromBytes(parts.toString().getBytes(UTF_8)).toString();
  }
}
