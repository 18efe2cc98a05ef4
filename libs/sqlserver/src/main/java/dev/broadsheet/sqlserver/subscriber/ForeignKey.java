package dev.broadsheet.sqlserver.subscriber;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Relationship;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A foreign key that is checked for replicated rows.
 *
 * @param cascades whether deleting a parent changes its children
 * @param follows whether changing a parent's key does
 * @param key the parent's columns; like {@code join}, empty unless it is the table that was asked
 *     about
 * @param join the condition between the child {@code c} and the parent {@code t}
 */
record ForeignKey(
    String name,
    TableName child,
    int childId,
    int parentId,
    boolean cascades,
    boolean follows,
    List<String> key,
    String join) {

  /** Those from a table, and those to it. */
  static List<ForeignKey> around(Session session, int table) {
    return Relationship.around(session, table).stream()
        .filter(it -> !it.notForReplication())
        .map(it -> of(it, table))
        .toList();
  }

  /** Takes those around a table. */
  static LiveForeignKeys live(int table, List<ForeignKey> keys) {
    return new LiveForeignKeys(
        table,
        keys.stream()
            .filter(it -> it.childId == table)
            .map(it -> (long) it.parentId)
            .collect(toSet()),
        keys.stream()
            .filter(it -> it.parentId == table)
            .map(it -> (long) it.childId)
            .collect(toSet()));
  }

  /** The login may not see the columns of another table that this one refers to. */
  private static ForeignKey of(Relationship key, int table) {
    List<String> parents = key.parentId() == table ? key.parentColumns() : List.of();
    String join =
        IntStream.range(0, parents.size())
            .mapToObj(
                i ->
                    "c." + Sql.name(key.childColumns().get(i)) + " = t." + Sql.name(parents.get(i)))
            .collect(joining(" AND "));
    return new ForeignKey(
        key.name(),
        key.child(),
        key.childId(),
        key.parentId(),
        !key.onDelete().equals(Relationship.NO_ACTION),
        !key.onUpdate().equals(Relationship.NO_ACTION),
        parents,
        join);
  }

  /** The fault for a change that this key would pass on to children. */
  ReplicationException wouldCascade() {
    String cause =
        "It would cascade to rows of " + child + " through the foreign key " + name + ".";
    return Reason.WouldCascade.fault(
            cause,
            cause,
            "Create that foreign key again as NOT FOR REPLICATION, or delete those rows; replication then goes on.")
        .exception();
  }

  /**
   * Runs work with some switched off, inside the open transaction. They are untrusted afterwards.
   */
  static void without(Session session, List<ForeignKey> keys, Runnable work) {
    keys.forEach(
        key ->
            session.execute(
                "ALTER TABLE "
                    + Sql.name(key.child)
                    + " NOCHECK CONSTRAINT "
                    + Sql.name(key.name)));
    work.run();
    keys.forEach(
        key ->
            session.execute(
                "ALTER TABLE " + Sql.name(key.child) + " CHECK CONSTRAINT " + Sql.name(key.name)));
  }
}
