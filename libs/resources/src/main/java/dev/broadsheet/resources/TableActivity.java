package dev.broadsheet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** What has happened to one table of a subscription. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TableActivity(
    @JsonPropertyDescription(
            "The rows that its last copy or comparison counted, with the inserts and deletes since.")
        @Nullable Long rows,
    @JsonPropertyDescription("Inserts that it has been sent.") long inserts,
    @JsonPropertyDescription("Updates that it has been sent.") long updates,
    @JsonPropertyDescription("Deletes that it has been sent.") long deletes,
    @JsonPropertyDescription("Over the last half minute to a minute.") double changesPerSecond,
    @JsonPropertyDescription("When the publisher committed its last change.")
        @Nullable String lastChange,
    @JsonPropertyDescription("Its part of status.conflicts.") long conflicts,
    @JsonPropertyDescription("Its last validation or repair.") @Nullable Compared validation) {
  public static final TableActivity NONE = new TableActivity(null, 0, 0, 0, 0, null, 0, null);

  /** What a comparison of the table found. */
  public record Compared(
      @JsonPropertyDescription("When it ended.") String finishedAt,
      @JsonPropertyDescription("Rows that are missing, extra or different.") long differingRows,
      @JsonPropertyDescription("Rows that a repair corrected.") long repairedRows) {}

  public long changes() {
    return inserts + updates + deletes;
  }

  /** Whether its last validation found rows that differ. */
  public boolean differs() {
    return validation != null && validation.differingRows > 0;
  }

  public TableActivity at(double rate) {
    return new TableActivity(
        rows, inserts, updates, deletes, rate, lastChange, conflicts, validation);
  }
}
