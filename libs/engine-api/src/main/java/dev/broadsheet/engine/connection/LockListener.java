package dev.broadsheet.engine.connection;

import org.jspecify.annotations.Nullable;

/** Hears, from any thread, when a statement is kept waiting by another session. */
@FunctionalInterface
public interface LockListener {
  /** Gives a description of the blocking sessions, or null once the wait is over. */
  void blockedBy(@Nullable String sessions);
}
