package dev.broadsheet.apply.schema;

import dev.broadsheet.engine.subscriber.SubscriberColumns;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Takes the steps to a layout on a subscriber's table. One that somebody has taken by hand is left
 * out.
 */
record Alteration(LayoutChange change, Table layout) {
  /** Takes whether rows that exist nowhere else need the columns that are no longer published. */
  void run(SubscriberColumns columns, Obstacles obstacles, boolean keepsRows) {
    List<String> kept =
        change.dropped().stream()
            .filter(it -> keepsRows && !layout.columnNames().contains(it))
            .toList();
    List<String> dropped = change.dropped().stream().filter(it -> !kept.contains(it)).toList();
    obstacles.remove(
        layout.name(),
        names(dropped, change.retyped()),
        names(
            Stream.concat(kept.stream(), change.renamed().keySet().stream()).toList(),
            change.loosened()));
    dropped.stream().filter(columns::has).forEach(columns::drop);
    kept.stream().filter(columns::has).forEach(columns::allowNull);
    rename(columns);
    change.retyped().forEach(columns::widen);
    change.loosened().forEach(i -> columns.allowNull(layout.columns().get(i).name()));
    change.added().forEach(i -> add(columns, i));
  }

  /**
   * For a table that has other subscriptions' rows too. It changes no value of theirs: a new name
   * is a new column, a new column gets no values, and one that is no longer published stays,
   * without {@code NOT NULL}, until no other subscription writes it.
   */
  void runShared(SubscriberColumns columns, Obstacles obstacles, Predicate<String> othersWrite) {
    change
        .renamed()
        .forEach(
            (from, to) -> {
              if (layout.keyNames().contains(to) && columns.has(from)) {
                throw Reason.SharedTable.fault(
                        "The key column "
                            + from
                            + " of "
                            + layout.name()
                            + " is now "
                            + to
                            + ", and the subscriber's table has other subscriptions' rows too.",
                        "Rename it on every publisher. Once their Subscriptions have all stopped here, rename it on the subscriber.")
                    .exception();
              }
            });
    List<String> gone =
        Stream.concat(change.dropped().stream(), change.renamed().keySet().stream())
            .filter(it -> !layout.columnNames().contains(it) && columns.has(it))
            .toList();
    List<String> unused = gone.stream().filter(othersWrite.negate()).toList();
    obstacles.remove(
        layout.name(), names(unused, change.retyped()), names(gone, change.loosened()));
    gone.forEach(
        it -> {
          if (unused.contains(it)) {
            columns.drop(it);
          } else {
            columns.allowNull(it);
          }
        });
    Stream.concat(
            change.added().stream(),
            change.renamed().values().stream().map(layout.columnNames()::indexOf))
        .filter(i -> !columns.has(layout.columns().get(i).name()))
        .forEach(i -> columns.add(i, null));
    change.retyped().forEach(columns::widen);
    change.loosened().forEach(i -> columns.allowNull(layout.columns().get(i).name()));
  }

  private List<String> names(Collection<String> old, List<Integer> indexes) {
    return Stream.concat(old.stream(), indexes.stream().map(layout.columnNames()::get)).toList();
  }

  /**
   * A column that takes another's name waits under a third, since that one may not have let go yet.
   */
  private void rename(SubscriberColumns columns) {
    Map<String, String> parked = new LinkedHashMap<>();
    change
        .renamed()
        .forEach(
            (from, to) -> {
              if (columns.has(from)) {
                String step =
                    change.renamed().containsKey(to) ? "broadsheet_renaming_" + parked.size() : to;
                columns.rename(from, step);
                parked.put(step, to);
              }
            });
    parked.forEach(
        (step, to) -> {
          if (!step.equals(to)) {
            columns.rename(step, to);
          }
        });
  }

  private void add(SubscriberColumns columns, int index) {
    Column column = layout.columns().get(index);
    if (!columns.has(column.name())) {
      columns.add(index, change.fill(column));
    }
  }
}
