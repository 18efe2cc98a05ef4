package dev.broadsheet.sqlserver.capture;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;

/** The faults after which a publication can only start again. */
public final class Gaps {

  private Gaps() {}

  /** Takes a clause that says what happened. */
  public static ReplicationException gap(String what) {
    return Reason.LogGap.fault(what + ", so changes are missing.", Remedies.START_AGAIN)
        .exception();
  }

  public static ReplicationException unreadable(String what) {
    return Reason.UnreadableLog.fault(
            "The publisher gave " + what + ".",
            "Report this with the server's version; nothing after that point has been passed on.")
        .exception();
  }
}
