package dev.broadsheet.protocol.progress;

import dev.broadsheet.resources.Conflict;
import java.util.List;
import java.util.UUID;

/** What a subscription has last skipped, overwritten or deleted, the newest first. */
public record ConflictReport(UUID uid, List<Conflict> latest) implements Notification {
  public static final String KEY_PREFIX = "conflicts/";

  public ConflictReport {
    latest = List.copyOf(latest);
  }
}
