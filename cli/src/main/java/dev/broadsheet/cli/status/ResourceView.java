package dev.broadsheet.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.resources.RequestStatus;
import dev.broadsheet.resources.Requests;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A publication or subscription as the API returns it. */
public record ResourceView(JsonNode json) {
  /** With its namespace, if that is not the default. */
  public String name() {
    return (namespace().equals("default") ? "" : namespace() + "/") + ownName();
  }

  public String namespace() {
    return json.at("/metadata/namespace").asText();
  }

  public String ownName() {
    return json.at("/metadata/name").asText();
  }

  /** Empty for one in a folder that has not been accepted. */
  public Optional<UUID> uid() {
    return Optional.ofNullable(json.at("/metadata/uid").textValue()).map(UUID::fromString);
  }

  /** This, but it throws if the catalog has no entry for it. */
  public ResourceView accepted() {
    if (generation() == 0) {
      throw new UserError(name() + " has not been accepted. " + message());
    }
    return this;
  }

  public long generation() {
    return json.at("/metadata/generation").asLong();
  }

  public JsonNode spec(String field) {
    return json.path("spec").path(field);
  }

  /** Whether it is a publication whose subscribers write too. */
  public boolean hasWriters() {
    return spec("type").asText().matches("PeerToPeer|Merge");
  }

  /** Whether a validation has found rows that differ, and they have not been corrected. */
  public boolean differs() {
    return status("validation").path("differingRows").asLong() > 0
        || status("tables").path("differing").asLong() > 0;
  }

  public long tableCount() {
    return Stream.of("pending", "copying", "repairing", "catchingUp", "streaming", "removed")
        .mapToLong(it -> status("tables").path(it).asLong())
        .sum();
  }

  public List<String> remedies() {
    return status("remedies").valueStream().map(JsonNode::asText).toList();
  }

  /** How far the request in an annotation has come; empty if that has another value. */
  public Optional<RequestStatus.State> request(String annotation, String value) {
    return status("requests")
        .valueStream()
        .filter(
            it ->
                it.path("name").asText().equals(Requests.verb(annotation))
                    && it.path("value").asText().equals(value))
        .map(it -> RequestStatus.State.valueOf(it.path("state").asText()))
        .findFirst();
  }

  /** Why it is as it is, for a sentence. */
  public String diagnosis() {
    return reason() + ": " + message();
  }

  public boolean isBeingDeleted() {
    return json.path("metadata").hasNonNull("deletionGracePeriodSeconds");
  }

  public String phase() {
    return status("phase").asText();
  }

  public boolean isReady() {
    return ready().path("status").asText().equals("True");
  }

  public String reason() {
    return ready().path("reason").asText();
  }

  public String message() {
    return ready().path("message").asText();
  }

  public List<String> notices() {
    return status("notices").valueStream().map(JsonNode::asText).toList();
  }

  /** A field of the status; a missing node if it is not known yet. */
  public JsonNode status(String field) {
    return json.path("status").path(field);
  }

  private JsonNode ready() {
    return status("conditions")
        .valueStream()
        .filter(it -> it.path("type").asText().equals("Ready"))
        .findFirst()
        .orElse(status("conditions").path(0));
  }

  /** Whether this subscription names a publication. */
  public boolean follows(ResourceView publication) {
    return json.at("/metadata/namespace").equals(publication.json.at("/metadata/namespace"))
        && json.at("/spec/publication").equals(publication.json.at("/metadata/name"));
  }
}
