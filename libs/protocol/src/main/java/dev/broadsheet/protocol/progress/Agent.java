package dev.broadsheet.protocol.progress;

import java.util.Locale;

/** A kind of stream, by its job. */
public enum Agent {
  /** Reads a publisher's changes. */
  CAPTURE,
  /** Copies a publisher's tables. */
  SNAPSHOT,
  /** Measures the log that a publisher holds. */
  LOG_WATCH,
  /** Numbers and stores a publication's commands. */
  DISTRIBUTION,
  /** Writes to a subscriber. */
  APPLY,
  /** Keeps the catalog, or relays a site's reports. */
  CONTROLLER;

  /** As logs, metrics and the API name it. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
