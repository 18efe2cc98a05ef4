package dev.broadsheet.apply.state;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a subscription has to do besides applying commands, and what it has done. */
public final class Agenda {
  private static final int REMEMBERED = 50;

  private final Ledger ledger;

  /**
   * Tables whose commands are passed over for now.
   *
   * @param toLoad those that need a copy
   * @param stale those that need comparing and mending
   */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Frozen(List<TableName> toLoad, List<TableName> stale) {}

  /**
   * The latest validation or repair.
   *
   * @param remaining the tables still to compare; null for all that are published
   */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Check(boolean repair, @Nullable List<TableName> remaining, Validation status) {
    public boolean covers(TableName table) {
      return remaining == null || remaining.contains(table);
    }
  }

  /** The snapshot that is being compared with, if any. */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Wanted(@Nullable SnapshotOrder order) {}

  /** The latest values of one annotation that have been acted on. */
  @RegisterForReflection
  public record Handled(List<String> values) {}

  public Agenda(Ledger ledger) {
    this.ledger = ledger;
  }

  public Frozen frozen() {
    return ledger.get("frozen", Frozen.class).orElseGet(() -> new Frozen(List.of(), List.of()));
  }

  public boolean isFrozen(TableName table) {
    return frozen().toLoad().contains(table) || frozen().stale().contains(table);
  }

  public boolean anyIsFrozen() {
    return !frozen().toLoad().isEmpty() || !frozen().stale().isEmpty();
  }

  public void load(TableName table) {
    thaw(table::equals);
    ledger.put(
        "frozen",
        new Frozen(
            Stream.concat(frozen().toLoad().stream(), Stream.of(table)).toList(),
            frozen().stale()));
  }

  public void mend(Collection<TableName> tables) {
    Frozen old = frozen();
    ledger.put(
        "frozen",
        new Frozen(
            old.toLoad(),
            Stream.concat(old.stale().stream(), tables.stream())
                .distinct()
                .filter(it -> !old.toLoad().contains(it))
                .toList()));
  }

  public void thaw(Predicate<TableName> done) {
    Frozen old = frozen();
    ledger.put(
        "frozen",
        new Frozen(
            old.toLoad().stream().filter(done.negate()).toList(),
            old.stale().stream().filter(done.negate()).toList()));
  }

  /** The validation or repair that is under way. */
  public Optional<Check> check() {
    return ledger
        .get("check", Check.class)
        .filter(it -> it.status().result() == Validation.Result.Running);
  }

  public void check(Check next) {
    ledger.put("check", next);
  }

  /**
   * Puts a new one in the place of any other. A repair may have skipped commands already, so its
   * tables are taken over.
   */
  public void startCheck(String request, boolean repair, Optional<TableName> table) {
    List<TableName> tables = table.map(List::of).orElse(null);
    Check unfinished = check().filter(Check::repair).orElse(null);
    if (tables != null && unfinished != null) {
      tables =
          unfinished.remaining() == null
              ? null
              : Stream.concat(tables.stream(), unfinished.remaining().stream()).distinct().toList();
    }
    start(new Check(repair, tables, Validation.started(request)));
    ledger.put("shown", Validation.started(request));
  }

  private void start(Check next) {
    check(next);
    want(null);
    ledger.put("fruitless", 0L);
  }

  /** Counts a round that finished no table, and returns how many this validation has had. */
  public long countFruitless() {
    long rounds = ledger.get("fruitless", Long.class).orElse(0L) + 1;
    ledger.put("fruitless", rounds);
    return rounds;
  }

  /** Starts a scheduled validation, which leaves the last result in view until it has its own. */
  public void startScheduled(Instant due) {
    validation().ifPresent(last -> ledger.put("shown", last));
    start(new Check(false, null, Validation.started(due.toString())));
    scheduled(Instant.now());
  }

  public Optional<Validation> validation() {
    return check()
        .flatMap(unused -> ledger.get("shown", Validation.class))
        .or(() -> ledger.get("check", Check.class).map(Check::status));
  }

  public boolean isRepairing(TableName table) {
    return check().filter(it -> it.repair() && it.covers(table)).isPresent();
  }

  public Optional<SnapshotOrder> wanted() {
    return ledger.get("wanted", Wanted.class).map(Wanted::order);
  }

  public void want(@Nullable SnapshotOrder order) {
    ledger.put("wanted", new Wanted(order));
  }

  /**
   * Notes an annotation's value, and returns whether it is new. An old one may come back with an
   * old manifest.
   */
  public boolean take(String annotation, String value) {
    List<String> values =
        ledger.get(annotation, Handled.class).map(Handled::values).orElse(List.of());
    if (values.contains(value)) {
      return false;
    }
    ledger.put(
        annotation,
        new Handled(Stream.concat(Stream.of(value), values.stream()).limit(REMEMBERED).toList()));
    return true;
  }

  /** When the schedule was last acted on, or first seen. */
  public Optional<Instant> scheduled() {
    return ledger.get("scheduled", Instant.class);
  }

  public void scheduled(Instant time) {
    ledger.put("scheduled", time);
  }

  /** When it last set out to catch up on its schedule, and did. */
  public Optional<Instant> synced() {
    return ledger.get("synced", Instant.class);
  }

  public void synced(Instant time) {
    ledger.put("synced", time);
  }

  /** Whether the subscription began by sending messages. */
  public boolean sendsMessages() {
    return ledger.get("messages", Boolean.class).isPresent();
  }

  public void beginMessages() {
    ledger.put("messages", true);
  }

  /**
   * For a subscriber that cannot be compared: it gets a new copy of what is stale, and a validation
   * or repair fails.
   */
  public void withoutComparing() {
    frozen().stale().forEach(this::load);
    check()
        .ifPresent(
            it ->
                check(
                    new Check(
                        it.repair(),
                        List.of(),
                        it.status()
                            .ended(
                                "Messages cannot be compared. To send all rows again, annotate the Subscription with "
                                    + Requests.REINITIALIZE
                                    + "."))));
  }

  /** A new value of the annotation makes a run due. */
  public void takeSync(@Nullable String value) {
    if (value != null && take(Requests.SYNC, value)) {
      synced(Instant.EPOCH);
    }
  }

  public long conflicts() {
    return ledger.get("conflicts", Long.class).orElse(0L);
  }

  public long deletedRows() {
    return ledger.get("deleted", Long.class).orElse(0L);
  }

  public long overwrittenRows() {
    return ledger.get("overwritten", Long.class).orElse(0L);
  }

  public void count(ConflictLog.Recorded more) {
    more.conflicts().values().forEach(it -> ledger.put("conflicts", conflicts() + it));
    for (ConflictLog.Replaced rows : more.rows().values()) {
      ledger.put("deleted", deletedRows() + rows.deleted());
      ledger.put("overwritten", overwrittenRows() + rows.overwritten());
    }
  }
}
