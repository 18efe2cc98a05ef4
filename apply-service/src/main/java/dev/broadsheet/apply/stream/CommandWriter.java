package dev.broadsheet.apply.stream;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes the changes of some transactions into the subscriber's open transaction. Any write may
 * throw {@link Replay}.
 */
public interface CommandWriter {
  /** Whether it had better commit at the next chance, as when it has outgrown a batch. */
  boolean wantsCommit();

  /** Whether the transaction that starts with this command is to be committed by itself. */
  boolean commitsAlone(long firstCommand);

  /** Takes a layout that comes without a row. */
  void describe(Table layout);

  /**
   * Takes a layout that is older than the table's copy, and so only says that the table is
   * published.
   */
  default void hear(Table layout) {}

  /**
   * Takes word that a row which replaces its key's differs from another only in the last digit of a
   * time.
   */
  default void replacesNearKeys(Table key) {}

  /** Takes the layout of a change that is not for this session, by its table's name. */
  default void passOver(Table layout) {}

  /** Takes word of how many articles there are. */
  default void allDescribed(int articles) {}

  /** Takes what a node says of how far it has come. */
  default void announce(Announcement announcement) {}

  /** Takes the offset of the frame whose commands come next. */
  default void at(long offset) {}

  /** Takes the position that the table had it at; null if it may be from later. */
  default void define(TableDefinition table, @Nullable Position reached) {}

  /** Takes a definition that the table had before its copy was taken. */
  default void overtaken(TableDefinition table) {}

  /** Takes word that capture has looked at the definitions. */
  default void definitionsRead() {}

  /** Takes the ids of all tables that are published at a position, or soon after. */
  default void tableIds(Set<String> ids, Position position) {}

  default void sequences(Map<String, BigInteger> values) {}

  default void define(SchemaObject object) {}

  /** Takes word of all the objects that there are. */
  default void objects(List<UUID> order) {}

  default String remedyForLostCommands() {
    return Remedies.RESYNCHRONIZE;
  }

  void write(Change change, long command, Transaction transaction);

  /** Makes room for one large row: its fragments, its values, and the driver's copy. */
  void reserve(int rowBytes);

  /** Writes all that it holds, for a commit. */
  void flush();

  /** Starts a new group after a commit. */
  void committed(long lastCommand);

  /** Starts again after a rollback. */
  void abandon();

  /** Forgets which commands have failed: their run is void, and others will take their numbers. */
  default void forgetFailures() {}
}
