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

        The reason is in a resource's Ready condition. Its message has the exact cause, and often the statement to run. The [runbook](../tasks/runbook.md) has more on the common ones.

        ## Retrying

        These may pass with time, and are tried again within 5 seconds.

        %s
        ## Stopped

        These need you. They are tried again every 10 seconds, or up to 5 minutes apart if an attempt takes long, so replication goes on once the cause is fixed. Where another attempt would do harm, none is made, and the message says how to go on.

        %s"""
        .formatted(table(true), table(false));
  }

  private static String table(boolean retrying) {
    return Stream.of(Reason.values())
        .map(Reason::general)
        .filter(it -> (it.severity() == Fault.Severity.TRANSIENT) == retrying)
        .map(it -> "| `%s` | %s | %s |\n".formatted(it.reason(), it.cause(), it.remedy()))
        .collect(joining("", "| Reason | Cause | Remedy |\n|---|---|---|\n", ""));
  }
}
