package dev.broadsheet.runtime;

import dev.broadsheet.runtime.catalog.Absence;
import dev.broadsheet.runtime.catalog.PublicationEntry;
import dev.broadsheet.runtime.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.progress.AgentRun;
import dev.broadsheet.runtime.progress.Report;
import dev.broadsheet.runtime.progress.SnapshotRequest;
import dev.broadsheet.runtime.progress.TableReport;
import dev.broadsheet.runtime.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.Halt;
import io.quarkus.runtime.annotations.RegisterForReflection;

/**
 * What {@link Json} reads and writes, with all that it holds: a native build must know beforehand.
 */
@RegisterForReflection(
    targets = {
      PublicationEntry.class,
      SubscriptionEntry.class,
      Absence.class,
      Report.class,
      AgentRun.class,
      SnapshotRequest.class,
      TableReport.class,
      Halt.class,
      SnapshotMessage.Definitions.class,
      SnapshotMessage.Standing.class,
      SnapshotMessage.Baseline.class
    },
    registerFullHierarchy = true)
final class StoredTypes {
  private StoredTypes() {}
}
