package dev.broadsheet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A subscription's tables, by state. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record TableSummary(
    @JsonPropertyDescription("Tables that wait for a copy or a repair.") int pending,
    @JsonPropertyDescription("Tables that are being copied.") int copying,
    @JsonPropertyDescription("Tables that are being repaired.") int repairing,
    @JsonPropertyDescription("Tables that are taking the changes made meanwhile.") int catchingUp,
    @JsonPropertyDescription("Tables that follow the publisher.") int streaming,
    @JsonPropertyDescription("Tables that are no longer published.") int removed,
    @JsonPropertyDescription("Tables whose last validation found rows that differ.") int differing,
    @JsonPropertyDescription(
            "Up to 10 of those that are not yet streaming. The HTTP API lists all.")
        List<TableStatus> underway) {
  private static final int NAMED = 10;

  /** Takes how many tables are in each state and differ, and the tables, those under way first. */
  public static TableSummary of(
      Map<TableState, Integer> counts, int differing, Stream<TableStatus> tables) {
    return new TableSummary(
        counts.getOrDefault(TableState.Pending, 0),
        counts.getOrDefault(TableState.Copying, 0),
        counts.getOrDefault(TableState.Repairing, 0),
        counts.getOrDefault(TableState.CatchingUp, 0),
        counts.getOrDefault(TableState.Streaming, 0),
        counts.getOrDefault(TableState.Removed, 0),
        differing,
        tables
            .takeWhile(it -> it.state().compareTo(TableState.Streaming) < 0)
            .limit(NAMED)
            .toList());
  }
}
