package dev.broadsheet.apply.stream;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Table;

/**
 * Writes the changes of some transactions into the subscriber's open transaction. Any write may
 * throw {@link Replay}.
 */
public interface CommandWriter {
  /** Whether it had better commit at the next chance, as when it has outgrown a batch. */
  boolean wantsCommit();

  /** Whether the transaction that starts with this command is to be committed by itself. */
  boolean commitsAlone(long firstCommand);

  default CatalogWriter catalog() {
    return CatalogWriter.NONE;
  }

  /** Takes a layout that comes without a row. */
  void describe(Table layout);

  /**
   * Takes word that a row which replaces its key's differs from another only in the last digit of a
   * time.
   */
  default void replacesNearKeys(Table key) {}

  /** Takes what a node says of how far it has come. */
  default void announce(Announcement announcement) {}

  /** Takes the offset of the frame whose commands come next. */
  default void at(long offset) {}

  default String remedyForLostCommands() {
    return Remedies.RESYNCHRONIZE;
  }

  void write(Change change, long command, Transaction transaction);

  /** Follows the last change of each of the publisher's transactions. */
  default void transactionEnded() {}

  /** What a change was to whoever made it. */
  default Change counted(Change change) {
    return change;
  }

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
