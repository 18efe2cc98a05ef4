package dev.broadsheet.jdbc.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.JdbcSession;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An engine's statements on one node's objects, in one session. */
public interface NodeSql {
  /** Some columns of the table with an alias. */
  record Part(String alias, List<Column> columns) {}

  /**
   * A foreign key.
   *
   * @param columns the child's
   * @param key the parent's, in the same order
   * @param equal for each pair, a condition on two expressions
   * @param trusted whether the rows that were there before it have been checked
   */
  record Reference(
      String name,
      TableName child,
      TableName parent,
      List<String> columns,
      List<String> key,
      List<BinaryOperator<String>> equal,
      boolean trusted) {}

  JdbcSession session();

  UUID uid();

  /** Where one of the node's objects is. Such names need no quoting. */
  TableName own(String object);

  /** The same in SQL. */
  default String table(String object) {
    return own(object).schema() + "." + own(object).name();
  }

  boolean exists(TableName table);

  String quote(String name);

  /** A user's table, as it follows FROM. */
  String rows(TableName table);

  /** A table with the columns that it has now. Empty if it is gone. */
  Optional<NodeArticle> describe(long id);

  /** For each key column, a condition on two expressions. */
  List<BinaryOperator<String>> equalities(NodeArticle table);

  /** The condition that joins a table, by an alias, to its side table v. */
  default String sameKey(NodeArticle table, String alias) {
    List<BinaryOperator<String>> equal = equalities(table);
    List<Column> key = table.key();
    return IntStream.range(0, key.size())
        .mapToObj(i -> equal.get(i).apply(alias + "." + quote(key.get(i).name()), "v.k" + (i + 1)))
        .collect(joining(" AND "));
  }

  /** The type of a text of any length. */
  ColumnType text();

  /**
   * Fetches the parts' values side by side, a row for each call and then null. The session can do
   * nothing else meanwhile.
   */
  Supplier<@Nullable Row> cursor(List<Part> parts, String from, TableName of);

  /** The round that triggers give to writes. */
  long round();

  void round(long next);

  /** An expression for the time, as triggers give it to writes. */
  String clock();

  /** Marks the queue's entries that meet a condition as a batch's, without locking writers out. */
  void mark(long batch, String condition);

  /**
   * Deletes some of a table's rows that meet a condition and are not locked. Returns whether there
   * may be more.
   */
  boolean deleteSome(String object, String condition);

  /** Whether a row of one of the node's tables meets a condition, without waiting for a lock. */
  boolean hasAny(String object, String condition);

  /** The foreign keys from and to a table. */
  List<Reference> references(NodeArticle table);

  /**
   * A condition that a table with an alias has no row that meets another. One that does stays until
   * the commit.
   */
  String lacks(TableName table, String alias, String condition);

  /**
   * Follows an alias, so that rows which have yet to commit are waited for where no lock on their
   * parent shows them.
   */
  default String committed() {
    return "";
  }

  /** Marks the session's transaction as apply's, which this node's triggers pass over. */
  void beginApplying();

  /** Has the transaction give way to others from now on. */
  void yieldLocks();

  /** Keeps other writers out of a table until the commit. */
  void lock(TableName table);

  List<Counter> counters(NodeArticle table);

  /**
   * Keeps a table's counters within the node's ranges, and returns notices. See {@link
   * Counter#keep}.
   */
  default List<String> number(NodeArticle table, NodePlan plan, boolean thorough) {
    return counters(table).stream().flatMap(it -> it.keep(plan, thorough).stream()).toList();
  }
}
