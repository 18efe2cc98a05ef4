package dev.broadsheet.apply.activity;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.resources.TableActivity;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What one transaction adds to a table's activity. */
final class TableDelta {
  private long inserts;
  private long updates;
  private long deletes;
  private long conflicts;
  private @Nullable Instant lastChange;

  /** Takes the table's activity before, and gives its rows before {@link #gained}. */
  private Function<TableActivity, @Nullable Long> base = TableActivity::rows;

  private long gained;
  private UnaryOperator<TableActivity.@Nullable Compared> validation = it -> it;

  void count(Change change, Instant committed) {
    lastChange = committed;
    if (change instanceof Change.Insert) {
      inserts++;
      gained++;
    } else if (change instanceof Change.Update) {
      updates++;
    } else if (change instanceof Change.Truncate) {
      rows(any -> change.table().partitions().isEmpty() ? Long.valueOf(0) : null);
    } else {
      deletes++;
      gained--;
    }
  }

  void conflict() {
    conflicts++;
  }

  void rows(Function<TableActivity, @Nullable Long> counted) {
    base = counted;
    gained = 0;
  }

  void validation(TableActivity.@Nullable Compared result) {
    validation = any -> result;
  }

  TableActivity addedTo(TableActivity before) {
    Long rows = base.apply(before);
    return new TableActivity(
        rows == null ? null : Long.valueOf(Math.max(0, rows + gained)),
        before.inserts() + inserts,
        before.updates() + updates,
        before.deletes() + deletes,
        0,
        lastChange == null
            ? before.lastChange()
            : lastChange.truncatedTo(ChronoUnit.SECONDS).toString(),
        before.conflicts() + conflicts,
        validation.apply(before.validation()));
  }
}
