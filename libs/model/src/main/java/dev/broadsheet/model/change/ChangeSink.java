package dev.broadsheet.model.change;

import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Receives committed transactions in commit order, one change at a time. */
public interface ChangeSink {
  void begin(Transaction transaction);

  void change(Change change);

  void commit();

  /** The open transaction had a change here that is not passed on. */
  default void omitted() {}

  /** A table has this layout from here on. It may come inside a transaction, or between two. */
  default void describe(Table layout) {}

  /** Every article has just been described, and they are this many. */
  default void allDescribed(int articles) {}

  /** A node says how far it has come. It comes between transactions. */
  default void announce(Announcement announcement) {}

  /**
   * A table's definition, between transactions.
   *
   * @param reached whether the table had it at this point. If not, it may be from later
   */
  default void define(TableDefinition table, boolean reached) {}

  /**
   * The definitions so far were read after every earlier transaction had committed.
   *
   * @param all whether every article's has just been given
   */
  default void definitionsRead(boolean all) {}

  /** The ids of all the tables that were published at this point or soon after. */
  default void tableIds(Set<String> ids) {}

  /** The last values that some sequences have given out, by their elements' ids. */
  default void sequences(Map<String, BigInteger> values) {}

  /** An object has this definition from here on. It comes between transactions. */
  default void define(SchemaObject object) {}

  /** These are all the objects, each after those that it depends on. */
  default void objects(List<UUID> order) {}
}
