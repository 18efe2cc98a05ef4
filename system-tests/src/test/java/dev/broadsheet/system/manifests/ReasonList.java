package dev.broadsheet.system.manifests;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import java.util.stream.Stream;

/** Writes the manual's list of fault reasons. */
final class ReasonList {
  private ReasonList() {}

  static String page() {
    return """
        # Fault reasons

        The reason is in a resource's Ready condition. Its message has the exact cause, and often the statement to run. The [runbook](runbook.md) has more on the common ones.

        `Retrying` may pass with time, and is tried again within 5 seconds. `Stopped` needs you. It is tried again every 10 seconds, or up to 5 minutes apart if an attempt takes long, and so goes on once the cause is fixed. Where another attempt would do harm, none is made, and the message says how to go on.

        | Reason | Usual phase | Cause | Remedy |
        |---|---|---|---|
        """
        + Stream.of(Reason.values()).map(it -> line(it.general())).collect(joining());
  }

  private static String line(Fault fault) {
    return "| `%s` | %s | %s | %s |\n"
        .formatted(
            fault.reason(),
            fault.severity() == Fault.Severity.TRANSIENT ? "Retrying" : "Stopped",
            fault.cause(),
            fault.remedy());
  }
}
