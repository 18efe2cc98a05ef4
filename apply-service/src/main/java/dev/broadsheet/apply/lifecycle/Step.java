package dev.broadsheet.apply.lifecycle;

import java.time.Instant;

/** What a session does next. Sync workers and a validation run beside it, as its state says. */
public sealed interface Step {
  /** Writes a snapshot's rows. */
  record Copy(Sync sync) implements Step {}

  /** Compares tables with a snapshot, and corrects them. */
  record Repair(Sync sync) implements Step {}

  /**
   * Carries the definitions that the tables have reached.
   *
   * @param builds whether to take the steps that take long too, or to leave them for a sync worker
   */
  record UpdateDefinitions(boolean builds) implements Step {}

  /** Brings views, routines, constraints and triggers up to date. */
  record UpdateObjects() implements Step {}

  /** Applies commands as they come. */
  record Follow() implements Step {}

  /** Applies the commands that are stored by now, for a subscription with a schedule. */
  record CatchUp() implements Step {}

  /** Disconnects. */
  record Sleep(Instant until) implements Step {}
}
