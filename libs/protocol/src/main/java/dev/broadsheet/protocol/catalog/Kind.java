package dev.broadsheet.protocol.catalog;

import java.util.Locale;

/** The two kinds of resource that the catalog holds. */
public enum Kind {
  Publication,
  Subscription;

  /** As keys and commands have it. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
