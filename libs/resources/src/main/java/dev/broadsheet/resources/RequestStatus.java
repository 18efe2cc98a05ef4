package dev.broadsheet.resources;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** How far one of a resource's requests has come. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RequestStatus(
    @JsonPropertyDescription("The annotation, without its prefix.") String name,
    @JsonPropertyDescription("Its value. That of skip is left out where values are hidden.")
        @Nullable String value,
    @JsonPropertyDescription(
            "Seen once the rest of the status allows for it. Taken once a later value cannot cancel it.")
        State state) {
  /** In the order in which a request passes them. */
  public enum State {
    Accepted,
    Seen,
    Taken
  }
}
