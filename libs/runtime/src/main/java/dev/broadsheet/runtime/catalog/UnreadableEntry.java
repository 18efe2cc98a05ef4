package dev.broadsheet.runtime.catalog;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.protocol.catalog.Kind;

/**
 * A resource's latest record in the catalog, which cannot be read. It never stands for a deletion.
 *
 * @param laterFormat whether a later release wrote it, so that it is not damaged and must be kept
 */
public record UnreadableEntry(Kind kind, long offset, boolean laterFormat) {
  public Fault fault() {
    String record = "The " + kind + "'s record at offset " + offset + " of the catalog topic ";
    return laterFormat
        ? Reason.UnknownFormat.fault(
            record + "has a format that this release cannot read.",
            "Run the release that wrote it. To have this one write the record anew, run "
                + Remedies.command(
                    kind == Kind.Publication
                        ? "retry publication PUBLICATION"
                        : "retry SUBSCRIPTION")
                + ".")
        : Reason.DamagedRecord.fault(
            record + "is damaged.",
            "The distribution service writes it again as soon as it can. Make sure that only Broadsheet writes to its topics.");
  }
}
