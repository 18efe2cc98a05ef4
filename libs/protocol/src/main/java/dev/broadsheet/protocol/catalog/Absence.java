package dev.broadsheet.protocol.catalog;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Marks a resource that is no longer in its folder, and runs on in case that was a slip.
 *
 * @param deletesAt null while a file cannot be read, since the resource may be in that
 */
public record Absence(@Nullable Instant deletesAt) {
  public boolean isOver(Instant now) {
    return deletesAt != null && !deletesAt.isAfter(now);
  }

  /** What will happen, and when. */
  public String notice(Kind kind, Meta meta) {
    return "It is no longer in the folder. "
        + (deletesAt == null
            ? "It is kept for as long as a file there cannot be read."
            : "At "
                + deletesAt.truncatedTo(ChronoUnit.SECONDS)
                + " it will be deleted, and its position lost.")
        + " Put it back to keep it, or delete it now with: "
        + meta.deleteCommand(kind);
  }
}
