package dev.broadsheet.protocol.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An accepted subscription.
 *
 * @param publication the UID of the publication that its spec names, while there is one
 * @param commandsOffset the end of the commands topic when it was bound to that publication, which
 *     is where it starts if it takes no snapshot
 * @param start a position that had been stored by then. A stale distributor may repeat earlier
 *     frames after that offset
 * @param writes whether it has ever been bound to a publication whose subscribers write too
 */
public record SubscriptionEntry(
    Meta meta,
    SubscriptionSpec spec,
    @Nullable UUID publication,
    long commandsOffset,
    @Nullable Position start,
    Requests requests,
    Expiry expiry,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean writes)
    implements CatalogEntry {

  public SubscriptionEntry {
    requests = Objects.requireNonNullElse(requests, Requests.NONE);
    expiry = Objects.requireNonNullElse(expiry, Expiry.NONE);
  }

  public SubscriptionEntry boundTo(@Nullable UUID uid, long offset, @Nullable Position stored) {
    return new SubscriptionEntry(meta, spec, uid, offset, stored, requests, Expiry.NONE, writes);
  }

  public SubscriptionEntry writing() {
    return new SubscriptionEntry(
        meta, spec, publication, commandsOffset, start, requests, expiry, true);
  }

  public SubscriptionEntry withExpiry(Expiry next) {
    return new SubscriptionEntry(
        meta, spec, publication, commandsOffset, start, requests, next, writes);
  }

  /** The name of the publication that it reads. */
  public String source() {
    return sourceOf(spec);
  }

  public static String sourceOf(SubscriptionSpec spec) {
    return spec.writeBack() == null
        ? spec.publication()
        : PublicationEntry.hubOf(spec.publication());
  }

  @Override
  public RemedyCommands commands(RemedyCommands any) {
    return any.ofSubscription(meta.namespace(), meta.name(), spec.publication());
  }
}
