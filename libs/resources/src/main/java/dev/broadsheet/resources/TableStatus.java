package dev.broadsheet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** How one of a subscription's tables is doing. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TableStatus(
    @JsonPropertyDescription("By the publisher's name.") String table,
    @JsonPropertyDescription("Where it is in its life cycle.") TableState state,
    @JsonPropertyDescription("The rows that its copy or repair has read so far.")
        @Nullable Long rowsCopied,
    @JsonPropertyDescription("The publisher's estimate of its rows.") @Nullable Long rowsExpected,
    @JsonPropertyDescription("How far it is behind the publisher.") @Nullable Double lagSeconds,
    @JsonPropertyDescription("Its rows, changes, conflicts and last validation.")
        TableActivity activity) {}
