package dev.broadsheet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code broadsheet.conflict}, with its long texts cut.
 *
 * @param command or transaction, as a skip names it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Conflict(
    String recordedAt,
    String command,
    String table,
    String operation,
    String type,
    String resolution,
    @Nullable String key,
    @Nullable String publisherRow,
    @Nullable String subscriberRow) {
  /** How many of the latest are kept at hand. */
  public static final int KEPT = 100;

  /** For readers who may not see users' data. */
  public Conflict withoutValues() {
    return new Conflict(recordedAt, command, table, operation, type, resolution, null, null, null);
  }
}
