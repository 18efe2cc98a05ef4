package dev.broadsheet.apply.report;

import dev.broadsheet.apply.lifecycle.Assignment;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.resources.TableActivity;
import dev.broadsheet.resources.TableState;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds each table's state, from the session that has it. */
final class TableLines {
  private TableLines() {}

  /** Takes the tables that the stream has met, and whether each is still published. */
  static List<TableReport.Line> of(
      Map<TableName, Boolean> known,
      TableStates stream,
      Collection<Assignment> workers,
      Map<TableName, Long> copied,
      Map<String, Long> expected,
      Map<String, TableActivity> activity) {
    Map<TableName, TableReport.Line> lines = new HashMap<>();
    for (Assignment worker : workers) {
      for (TableName table : worker.tables()) {
        TableState state = worker.states().of(table);
        boolean current = state == TableState.Streaming || state == TableState.CatchingUp;
        lines.put(
            table,
            new TableReport.Line(
                table.toString(),
                current ? TableState.CatchingUp : state,
                copied.get(table),
                expected.get(table.toString()),
                known.containsKey(table) || current ? worker.bookmark().asOf() : null,
                activity.getOrDefault(table.toString(), TableActivity.NONE)));
      }
    }
    Stream.concat(known.keySet().stream(), stream.needing(any -> true).stream())
        .forEach(
            table ->
                lines.computeIfAbsent(
                    table,
                    unused -> {
                      boolean removed =
                          !known.getOrDefault(table, true) && stream.need(table).isEmpty();
                      return new TableReport.Line(
                          table.toString(),
                          removed ? TableState.Removed : stream.of(table),
                          copied.get(table),
                          expected.get(table.toString()),
                          null,
                          activity.getOrDefault(table.toString(), TableActivity.NONE));
                    }));
    return List.copyOf(lines.values());
  }
}
