package dev.broadsheet.resources;

/** Where one of a subscription's tables is in its life cycle. */
public enum TableState {
  /** It needs a copy or a repair, which has not begun. */
  Pending,
  Copying,
  /** It is being compared with a snapshot, and corrected. */
  Repairing,
  /** It is taking the changes that were made during its copy or repair. */
  CatchingUp,
  Streaming,
  /** It is no longer published. Its rows stay. */
  Removed
}
