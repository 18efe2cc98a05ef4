package dev.broadsheet.apply.command;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;

/**
 * Writes the changes of some transactions into the subscriber's open transaction. Any write may
 * throw {@link Replay}.
 */
public interface Group {
  /** Whether it has outgrown a batch, and so had better commit at the next chance. */
  boolean overflowed();

  /** Whether the transaction that starts with this command is to be committed by itself. */
  boolean commitsAlone(long firstCommand);

  /** Takes a layout that comes without a row. */
  void describe(Table layout);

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
