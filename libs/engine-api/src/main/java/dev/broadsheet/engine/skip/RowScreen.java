package dev.broadsheet.engine.skip;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.engine.filter.FilterQueue;
import dev.broadsheet.engine.filter.Selected;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Table;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Judges the rows that the articles have selected, before they go to Kafka. One that is too large,
 * or has text with no Unicode form, stops capture unless it is skipped.
 *
 * @param maySkip false where several sides write, since they would differ for good
 * @param limit the most bytes of one change
 * @param log takes a sentence for each time that a row is left out
 */
public record RowScreen(SkippedRows skipped, boolean maySkip, int limit, Consumer<String> log) {

  private static final String SKIP_ANY = "broadsheet skip and its name";

  /** A row that cannot be carried, without its values. */
  record Refusal(Reason reason, String cause, String causeWithoutValues, String name) {}

  /**
   * Passes on a row of a snapshot, if it is selected and not skipped. Throws if it cannot be
   * carried, or its filter reads a value that was not read.
   */
  public void pass(Selected selected, Row row, FilterQueue queue, Consumer<Row> rows) {
    // Before the filter too, which may fail for the row.
    if (selected.canJudge(row) ? skips(selected.source(), row) : !admits(selected.source(), row)) {
      return;
    }
    selected.pass(
        row,
        queue,
        kept -> {
          if (admits(selected.layout(), kept)) {
            rows.accept(kept);
          }
        });
  }

  private boolean skips(Table layout, Row row) {
    boolean named = skipped.contains(layout, row);
    if (named) {
      log.accept("skipped the row " + SkippedRows.name(layout, row) + " of a snapshot");
    }
    return named;
  }

  private boolean admits(Table layout, Row row) {
    if (skips(layout, row)) {
      return false;
    }
    if (row.firstUnread() >= 0 || row.weight() > limit) {
      throw fault(List.of(refusal(layout, row, "")), false).exception();
    }
    return true;
  }

  /**
   * Says why a row cannot be carried.
   *
   * @param where a phrase to follow the table's name, or nothing
   */
  Refusal refusal(Table layout, Row values, String where) {
    int column = values.firstUnread();
    if (column < 0) {
      column =
          IntStream.range(0, values.size())
              .boxed()
              .max(Comparator.comparingLong(i -> values.only(new int[] {i}).weight()))
              .orElseThrow();
    }
    boolean text = values.get(column) == Row.NOT_TEXT;
    String what =
        " of "
            + layout.name()
            + where
            + (text
                ? " has a character that its database cannot convert to Unicode, in column "
                : " is larger than the limit of " + (limit >> 20) + " MiB, chiefly by its column ")
            + layout.columns().get(column).name()
            + ".";
    return new Refusal(
        text ? Reason.ValueNotCarried : Reason.RowTooLarge,
        "The row " + RowText.key(layout, values) + what,
        "A row" + what,
        SkippedRows.name(layout, values));
  }

  /**
   * The fault for one or more rows.
   *
   * @param logged whether they are as a log has them, which no later write to the table changes
   */
  Fault fault(List<Refusal> refusals, boolean logged) {
    Refusal first = refusals.get(0);
    StringJoiner ways = new StringJoiner("; or ", "To go on, ", ".");
    if (!logged) {
      ways.add("change or delete the row");
    }
    if (first.reason() == Reason.RowTooLarge) {
      ways.add("give the services " + RowLimit.MORE_MEMORY);
    }
    ways.add("edit spec.articles to leave out the row, the column or the table");
    if (maySkip) {
      ways.add("leave it out with " + SKIP_ANY);
    }
    String skip = Remedies.skipRows(refusals.stream().map(Refusal::name).collect(joining(",")));
    return first
        .reason()
        .fault(
            first.cause() + names(refusals),
            first.causeWithoutValues()
                + (maySkip ? " Its name is in the log, and in the status that has values." : ""),
            ways.toString())
        .withValuesInRemedy(ways.toString().replace(SKIP_ANY, skip))
        .as(logged ? Fault.Severity.FINAL : Fault.Severity.PERMANENT);
  }

  private String names(List<Refusal> refusals) {
    if (!maySkip) {
      return "";
    }
    return refusals.stream()
        .map(Refusal::name)
        .collect(
            joining(
                ",",
                refusals.size() == 1
                    ? " Its name is \""
                    : " With others of its transaction that cannot be carried, the names are \"",
                "\"."));
  }
}
