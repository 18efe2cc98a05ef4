package dev.broadsheet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.PrinterColumn;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a subscription is doing. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record SubscriptionStatus(
    @JsonPropertyDescription(Api.PHASE) @PrinterColumn(name = "Phase") Phase phase,
    @JsonPropertyDescription(Api.CONDITIONS) List<Condition> conditions,
    @JsonPropertyDescription(Api.OBSERVED_GENERATION) long observedGeneration,
    @JsonPropertyDescription("The last position that the subscriber has committed.")
        @PrinterColumn(name = "Position", priority = 1)
        @Nullable String position,
    @JsonPropertyDescription("How far the subscriber is behind the publisher.")
        @PrinterColumn(name = "Latency")
        @Nullable Double latencySeconds,
    @JsonPropertyDescription("The number of the last command that the subscriber has committed.")
        @Nullable Long deliveredCommands,
    @JsonPropertyDescription("Commands that are stored and not yet applied.")
        @PrinterColumn(name = "Undistributed")
        @Nullable Long undistributedCommands,
    @JsonPropertyDescription(Api.NOTICES) List<String> notices,
    @JsonPropertyDescription(
            "Commands that were skipped or that overwrote a row, and writes that lost to another node's. Each is in broadsheet.conflict.")
        @Nullable Long conflicts,
    @JsonPropertyDescription(
            "Rows that a repair, a reload or a truncation has deleted. They are accounted for in broadsheet.conflict.")
        @Nullable Long deletedRows,
    @JsonPropertyDescription(
            "Rows that a repair has overwritten. Their old values are in broadsheet.conflict.")
        @Nullable Long overwrittenRows,
    @JsonPropertyDescription("When it expires, if it has been behind for long.")
        @Nullable String expiresAt,
    @JsonPropertyDescription("The latest validation or repair.") @Nullable Validation validation,
    @JsonPropertyDescription("Its tables, by state.") @Nullable TableSummary tables,
    @JsonPropertyDescription(
            "The value of its Publication's broadsheet.dev/sync, once all that was committed before it was set has been applied.")
        @Nullable String synced,
    @JsonPropertyDescription(Api.REQUESTS) List<RequestStatus> requests,
    @JsonPropertyDescription(Api.REMEDIES) List<String> remedies,
    @JsonPropertyDescription("Where its backlog is heading.") @Nullable Trend trend,
    @JsonPropertyDescription("How long it will take to catch up, if it is doing so.")
        @Nullable Long catchUpSeconds) {
  /** For one that has not been accepted. */
  public static SubscriptionStatus unaccepted(
      Phase phase, List<Condition> conditions, long generation, List<String> remedies) {
    return new SubscriptionStatus(
        phase,
        conditions,
        generation,
        null,
        null,
        null,
        null,
        List.of(),
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        List.of(),
        remedies,
        null,
        null);
  }
}
