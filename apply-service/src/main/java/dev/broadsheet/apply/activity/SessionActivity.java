package dev.broadsheet.apply.activity;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.resources.Conflict;
import dev.broadsheet.resources.TableActivity;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a session's open transaction has done. It counts only once that has committed. */
public final class SessionActivity {
  private final Map<TableName, TableDelta> tables = new HashMap<>();
  private final Map<TableName, TableName> renames = new LinkedHashMap<>();
  private final Deque<Conflict> conflicts = new ArrayDeque<>();
  private final List<Note> notes = new ArrayList<>();
  private boolean counted;

  /** An entry for the history of operations. */
  public record Note(OperationRecord.Type type, String message) {}

  public void count(Change change, Instant committed) {
    of(change.table().name()).count(change, committed);
  }

  /** Takes whether it is one that the status counts as a conflict. */
  public void conflict(TableName table, Conflict conflict, boolean counts) {
    conflicts.addFirst(conflict);
    if (conflicts.size() > Conflict.KEPT) {
      conflicts.removeLast();
    }
    if (counts) {
      of(table).conflict();
    }
  }

  /** What an earlier validation found no longer holds. */
  public void copied(TableName table, long rows) {
    of(table).rows(any -> rows);
    of(table).validation(null);
    counted = true;
  }

  /**
   * Takes the publisher's rows at the point of a comparison.
   *
   * @param then the table's activity at that point, if it has had changes since
   */
  public void compared(
      TableName table, long rows, @Nullable TableActivity then, TableActivity.Compared result) {
    of(table).rows(now -> rows + (then == null ? 0 : gained(now) - gained(then)));
    of(table).validation(result);
    counted = true;
  }

  /** For rows that came or went in bulk, as with a partition. */
  public void loseCount(TableName table) {
    of(table).rows(any -> null);
  }

  public void renamed(TableName from, TableName to) {
    renames.put(from, to);
    Optional.ofNullable(tables.remove(from)).ifPresent(it -> tables.put(to, it));
    counted = true;
  }

  public void note(OperationRecord.Type type, String message) {
    notes.add(new Note(type, message));
  }

  public List<Note> notes() {
    return List.copyOf(notes);
  }

  public void clear() {
    tables.clear();
    renames.clear();
    conflicts.clear();
    notes.clear();
    counted = false;
  }

  boolean isEmpty() {
    return tables.isEmpty() && renames.isEmpty() && conflicts.isEmpty();
  }

  /** Whether it has a result that no later change would bring back, were it lost. */
  boolean hasResults() {
    return counted;
  }

  /** The newest first. */
  Collection<Conflict> conflicts() {
    return conflicts;
  }

  void addTo(Map<String, TableActivity> totals) {
    renames.forEach(
        (from, to) ->
            Optional.ofNullable(totals.remove(from.toString()))
                .ifPresent(it -> totals.put(to.toString(), it)));
    tables.forEach(
        (table, delta) ->
            totals.compute(
                table.toString(),
                (unused, old) -> delta.addedTo(requireNonNullElse(old, TableActivity.NONE))));
  }

  private static long gained(TableActivity table) {
    return table.inserts() - table.deletes();
  }

  private TableDelta of(TableName table) {
    return tables.computeIfAbsent(table, unused -> new TableDelta());
  }
}
