package dev.broadsheet.resources;

/** Where a subscription's backlog is heading. */
public enum Trend {
  KeepingUp,
  CatchingUp,
  FallingBehind
}
