package dev.broadsheet.model.change;

/** How a publisher's changes are read. Each engine offers some of these. */
public enum CaptureMethod {
  Cdc,
  ChangeTracking,
  Log,
  Trigger,
  SnapshotDiff
}
