package dev.broadsheet.engine.publisher;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.PublicationPlan;
import java.util.ArrayList;
import java.util.List;

/** Refuses the settings under {@code spec.capture} that a capture method has no use for. */
public final class MethodChecks {
  private MethodChecks() {}

  /** For a method that runs DDL whenever a table changes, and has no log scan. */
  public static List<Finding> needsDefaults(PublicationPlan plan) {
    List<Finding> findings = new ArrayList<>(needsNoScan(plan));
    if (plan.setup() == PublicationPlan.Setup.Manual) {
      findings.add(
          Finding.error(
              Reason.UnsupportedMethod,
              "The capture method " + plan.method() + " has to run DDL by itself.",
              "Remove spec.capture.setup."));
    }
    return findings;
  }

  public static List<Finding> needsNoScan(PublicationPlan plan) {
    return plan.scan() == PublicationPlan.Scan.Server
        ? List.of()
        : List.of(
            Finding.error(
                Reason.UnsupportedMethod,
                "Only CDC has a log scan for Broadsheet to drive.",
                "Remove spec.capture.scan."));
  }
}
