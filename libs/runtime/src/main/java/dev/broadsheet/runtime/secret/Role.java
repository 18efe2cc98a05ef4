package dev.broadsheet.runtime.secret;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.resources.Api;
import java.util.List;
import java.util.Locale;

/** What a database is used as. */
public enum Role {
  PUBLISHER,
  SUBSCRIBER;

  /** As a Secret's label has it. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Whether a Secret's label lets it be used so. In a folder it needs none. */
  boolean mayUse(JsonNode secret) {
    return List.of("both", label())
        .contains(secret.at("/metadata/labels").path(Api.ROLE_LABEL).asText("both"));
  }
}
