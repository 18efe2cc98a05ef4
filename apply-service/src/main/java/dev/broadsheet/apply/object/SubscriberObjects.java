package dev.broadsheet.apply.object;

import dev.broadsheet.apply.activity.SessionActivity;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.schema.Obstacles;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.object.ObjectKind;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.table.TableName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects that a subscription looks after. They follow the tables, and give way to them: no
 * object ever holds up a row.
 */
public final class SubscriberObjects implements Obstacles {
  private static final Duration WITHHOLDING = Duration.ofMinutes(1);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(5);
  private static final Duration LAST_RETRY = Duration.ofMinutes(15);

  private final Subscriber subscriber;
  private final ObjectRecords records;
  private final ObjectPlan plan;
  private final Mapping mapping;
  private final Clock clock;
  private Instant due = Instant.MIN;
  private Duration rest = FIRST_RETRY;
  private boolean functionsAreDue = true;

  public SubscriberObjects(
      Subscriber subscriber,
      StateRecords records,
      ObjectPlan plan,
      Mapping mapping,
      SessionActivity activity,
      Clock clock) {
    this.clock = clock;
    this.subscriber = subscriber;
    this.records = new ObjectRecords(records, activity, clock);
    this.plan = plan;
    this.mapping = mapping;
  }

  /** Takes a definition from the stream. */
  public void define(SchemaObject object) {
    records.want(object);
  }

  /** Takes word of all that there are, which ends each series of definitions. */
  public void order(List<UUID> ids) {
    records.order(ids);
    soon();
  }

  public boolean isDue() {
    return !plan.isEmpty() && !clock.instant().isBefore(due) && records.order().isPresent();
  }

  /**
   * Between transactions, brings them up to date. What fails is tried again, less and less often.
   *
   * @param replaces whether an object that somebody else has made may be replaced
   */
  public void follow(ApplySession transactions, boolean replaces) {
    Reconciliation round =
        new Reconciliation(subscriber, transactions, records, plan, mapping, replaces);
    records.note(round.run());
    transactions.commit();
    due = round.isComplete() ? Instant.MAX : clock.instant().plus(rest);
    rest = Collections.min(List.of(rest.multipliedBy(2), LAST_RETRY));
  }

  /**
   * Between transactions, while tables are still to be made: a column may need a function. Returns
   * whether it has made any.
   */
  public boolean createFunctions(ApplySession transactions) {
    if (!functionsAreDue || !isDue()) {
      return false;
    }
    functionsAreDue = false;
    return new Reconciliation(subscriber, transactions, records, plan, mapping, false)
        .createFunctions();
  }

  public Stream<TableName> names() {
    return records.wanted().stream()
        .filter(it -> !it.kind().belongsToTable())
        .map(SchemaObject::name);
  }

  /** A line for each that is not as the publisher has it. */
  public List<String> notices() {
    return plan.isEmpty() ? List.of() : records.notices();
  }

  @Override
  public void removeForKey(TableName table, Collection<String> columns) {
    UnaryOperator<String> names = mapping.columnNames(table);
    drop(
        it ->
            it.kind() == ObjectKind.FOREIGN_KEY
                && it.uses().objects().contains(table)
                && it.uses().columns().stream()
                    .map(names)
                    .toList()
                    .containsAll(columns.stream().map(names).toList()),
        null);
  }

  @Override
  public void removeForeignKeys(TableName table) {
    drop(
        it ->
            it.kind() == ObjectKind.FOREIGN_KEY
                && (it.name().equals(table) || it.uses().objects().contains(table)),
        null);
  }

  @Override
  public void removeFrom(TableName table) {
    drop(it -> it.kind().belongsToTable() && it.name().equals(table), null);
  }

  @Override
  public void remove(TableName table, Collection<String> altered, Collection<String> redeclared) {
    UnaryOperator<String> names = mapping.columnNames(table);
    drop(
        it ->
            it.uses().objects().contains(table)
                && it.uses().columns().stream()
                    .anyMatch(
                        column ->
                            Stream.concat(
                                    altered.stream(),
                                    it.uses().holdsNames() ? redeclared.stream() : Stream.empty())
                                .map(names)
                                .anyMatch(names.apply(column)::equalsIgnoreCase)),
        null);
  }

  /**
   * After a rollback, drops for a while a check or an indexed view that has refused a row: word
   * that the publisher has dropped it may be behind that row. An error that names none may come
   * from any check that calls a function.
   *
   * @return whether there was one
   */
  public boolean giveWay(Fault fault) {
    return drop(
        it ->
            (it.kind() == ObjectKind.CHECK
                    && (fault.is(Reason.DatabaseError)
                        ? it.uses().objects().size() > 1
                        : isNamedIn(fault, it.detail())))
                || (it.kind() == ObjectKind.VIEW
                    && fault
                        .cause()
                        .contains("'" + it.name().schema() + "." + it.name().name() + "'")),
        clock.instant().plus(WITHHOLDING));
  }

  /** A server may have cut the name short. */
  private boolean isNamedIn(Fault fault, String name) {
    return fault
        .cause()
        .contains(
            '"' + subscriber.schema().editor().localName(new TableName("", name)).name() + '"');
  }

  private boolean drop(Predicate<SchemaObject> inTheWay, @Nullable Instant withheldUntil) {
    List<SchemaObject> doomed =
        plan.isEmpty() ? List.of() : Reconciliation.withDependents(records.made(), inTheWay);
    for (SchemaObject object : doomed) {
      subscriber.schema().define(object.neededSchema(), List.of(object.script().drop()));
      records.remove(object, withheldUntil);
      soon();
    }
    return !doomed.isEmpty();
  }

  /** Has them looked at again. */
  public void soon() {
    due = Instant.MIN;
    rest = FIRST_RETRY;
    functionsAreDue = true;
  }
}
