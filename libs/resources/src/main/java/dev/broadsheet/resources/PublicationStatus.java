package dev.broadsheet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.PrinterColumn;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a publication is doing. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record PublicationStatus(
    @JsonPropertyDescription(Api.PHASE) @PrinterColumn(name = "Phase") Phase phase,
    @JsonPropertyDescription(Api.CONDITIONS) List<Condition> conditions,
    @JsonPropertyDescription(Api.OBSERVED_GENERATION) long observedGeneration,
    @JsonPropertyDescription("The last position that Kafka has stored.")
        @PrinterColumn(name = "Position", priority = 1)
        @Nullable String position,
    @JsonPropertyDescription("How many commands have been stored in all.")
        @PrinterColumn(name = "Commands")
        @Nullable Long commands,
    @JsonPropertyDescription("How long until the publisher may purge changes that Kafka lacks.")
        @Nullable Long retentionSecondsLeft,
    @JsonPropertyDescription(Api.NOTICES) List<String> notices,
    @JsonPropertyDescription(
            "The value of broadsheet.dev/sync, once all that was committed before it was set has been stored.")
        @Nullable String synced,
    @JsonPropertyDescription(Api.REQUESTS) List<RequestStatus> requests,
    @JsonPropertyDescription(Api.REMEDIES) List<String> remedies) {
  /** For one that has not been accepted. */
  public static PublicationStatus unaccepted(
      Phase phase, List<Condition> conditions, long generation, List<String> remedies) {
    return new PublicationStatus(
        phase, conditions, generation, null, null, null, List.of(), null, List.of(), remedies);
  }
}
