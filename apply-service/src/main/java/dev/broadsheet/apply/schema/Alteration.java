package dev.broadsheet.apply.schema;

import dev.broadsheet.model.engine.SubscriberColumns;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Edition;
import dev.broadsheet.model.table.Table;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Takes the steps to a layout on a subscriber's table. One that somebody has taken by hand is left
 * out.
 */
record Alteration(LayoutChange change, Table layout) {
  void run(SubscriberColumns columns, Schemas.Obstacles obstacles) {
    obstacles.remove(
        layout.name(),
        names(change.dropped(), change.retyped()),
        names(change.renamed().keySet(), change.loosened()));
    change.dropped().stream().filter(columns::has).forEach(columns::drop);
    rename(columns);
    change.retyped().forEach(columns::widen);
    change.loosened().forEach(i -> columns.allowNull(layout.columns().get(i).name()));
    change.added().forEach(i -> add(columns, i));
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
      columns.add(
          index,
          change
              .edition()
              .slot(column.name())
              .map(Edition.Slot::fill)
              .map(fill -> fill.value(column.type().kind()))
              .orElse(null));
    }
  }
}
