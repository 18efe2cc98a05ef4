package dev.broadsheet.protocol.catalog;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How long commands are still held for a subscription that is behind.
 *
 * @param at when they go, once that is near enough to warn of
 * @param passed whether they have gone
 * @param renewed when a request last revived the subscription; its time counts from then
 */
public record Expiry(@Nullable Instant at, boolean passed, Instant renewed) {
  public static final Expiry NONE = new Expiry(null, false, Instant.EPOCH);

  public static final Fault FAULT =
      Reason.Expired.fault(
          "The subscription stayed behind for longer than broadsheet.maximum-retention, and its commands are no longer held.",
          Remedies.RESYNCHRONIZE);

  /** The fault for a subscription of a publication. One that writes too cannot be repaired. */
  public static Fault fault(@Nullable PublicationEntry publication) {
    return publication == null || !publication.spec().type().hasVersions()
        ? FAULT
        : Reason.Expired.fault(FAULT.cause(), Remedies.REINITIALIZE);
  }
}
