package dev.broadsheet.apply.lifecycle;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.TableState;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one session that are not simply streaming.
 *
 * @param pending those whose commands are passed over, until a snapshot has made up for them
 * @param sync the snapshot that the session is working with
 * @param catchingUp where tables are that are ahead of the session's place among the commands
 * @param unindexed those that still lack indexes, or something else that takes long to make
 * @param attached partitions whose commands are passed over until their rows have been copied,
 *     while their tables' others are not
 */
@RegisterForReflection(registerFullHierarchy = true)
public record TableStates(
    List<Pending> pending,
    @Nullable Sync sync,
    List<StartPositions> catchingUp,
    List<TableName> unindexed,
    List<Attached> attached) {
  public static final TableStates NONE =
      new TableStates(List.of(), null, List.of(), List.of(), List.of());

  public TableStates {
    attached = requireNonNullElse(attached, List.of());
  }

  /** A table, and the id of one of its partitions. */
  public record Attached(TableName table, String partition) {}

  /** What a table needs before it can take commands. Each makes those before it unnecessary. */
  public enum Need {
    /** The log lacks some of its changes, so it is compared with a snapshot and corrected. */
    RESYNC,
    /** A copy, which replaces only rows that this subscription wrote. */
    COPY,
    /** A copy that was asked for, which replaces whatever rows are in the subscription's share. */
    RELOAD
  }

  /** A table, and what it waits for. */
  public record Pending(TableName table, Need need) {}

  public Optional<Need> need(TableName table) {
    return pending.stream().filter(it -> it.table().equals(table)).map(Pending::need).findFirst();
  }

  public List<TableName> needing(Predicate<Need> needs) {
    return pending.stream().filter(it -> needs.test(it.need())).map(Pending::table).toList();
  }

  public boolean isDoing(Sync.Kind kind) {
    return sync != null && sync.kind() == kind;
  }

  /**
   * Whether every table is being copied, so that the session's place among the commands no longer
   * counts.
   */
  @JsonIgnore
  public boolean isCopyingAll() {
    return sync != null && sync.kind() == Sync.Kind.COPY && sync.tables() == null;
  }

  /** Whether no table is waiting for a snapshot, or being written from one. */
  public boolean needsNoSnapshot() {
    return pending.isEmpty()
        && attached.isEmpty()
        && (sync == null || isDoing(Sync.Kind.VALIDATION));
  }

  public TableState of(TableName table) {
    Optional<Need> need = need(table);
    if (sync != null && sync.covers(table)) {
      if (sync.kind() == Sync.Kind.COPY && need.isEmpty()) {
        return sync.progress() == null ? TableState.Pending : TableState.Copying;
      }
      if (sync.kind() == Sync.Kind.REPAIR && need.orElse(Need.RESYNC) == Need.RESYNC) {
        return TableState.Repairing;
      }
    }
    return need.isPresent() || attached.stream().anyMatch(it -> it.table().equals(table))
        ? TableState.Pending
        : catchingUp.stream().anyMatch(it -> it.covers(table))
            ? TableState.CatchingUp
            : TableState.Streaming;
  }

  public TableStates with(Collection<TableName> tables, Need need) {
    Map<TableName, Need> all = new LinkedHashMap<>();
    pending.forEach(it -> all.put(it.table(), it.need()));
    tables.forEach(it -> all.merge(it, need, BinaryOperator.maxBy(Comparator.naturalOrder())));
    return new TableStates(
        all.entrySet().stream().map(it -> new Pending(it.getKey(), it.getValue())).toList(),
        sync,
        catchingUp,
        unindexed,
        attached);
  }

  /** The same, where some tables no longer wait. */
  public TableStates without(Predicate<TableName> tables) {
    return new TableStates(
        pending.stream().filter(it -> !tables.test(it.table())).toList(),
        sync,
        catchingUp,
        unindexed,
        attached.stream().filter(it -> !tables.test(it.table())).toList());
  }

  public boolean awaits(TableName table, String partition) {
    return attached.contains(new Attached(table, partition));
  }

  public TableStates awaiting(TableName table, String partition) {
    return withAttached(
        Stream.concat(attached.stream(), Stream.of(new Attached(table, partition)))
            .distinct()
            .toList());
  }

  public TableStates withAttached(List<Attached> next) {
    return new TableStates(pending, sync, catchingUp, unindexed, next);
  }

  /** The tables that a session of their own would be kept busy with. */
  List<TableName> withWork() {
    return Stream.of(
            pending.stream().map(Pending::table),
            attached.stream().map(Attached::table),
            unindexed.stream())
        .flatMap(it -> it)
        .distinct()
        .toList();
  }

  public TableStates doing(@Nullable Sync next) {
    return new TableStates(pending, next, catchingUp, unindexed, attached);
  }

  public TableStates withUnindexed(Collection<TableName> targets) {
    return new TableStates(
        pending, sync, catchingUp, targets.stream().distinct().toList(), attached);
  }

  public TableStates startingAt(List<StartPositions> more) {
    return new TableStates(
        pending,
        sync,
        Stream.concat(catchingUp.stream(), more.stream()).distinct().toList(),
        unindexed,
        attached);
  }

  TableStates withoutStarts() {
    return new TableStates(pending, sync, List.of(), unindexed, attached);
  }

  /** The same, once the session has applied all up to a position. */
  public TableStates passing(Position position) {
    return new TableStates(
        pending,
        sync,
        catchingUp.stream().filter(it -> it.highest().isAfter(position)).toList(),
        unindexed,
        attached);
  }
}
