package dev.broadsheet.runtime;

import dev.broadsheet.model.plan.ExcludedIds;
import dev.broadsheet.model.table.Constraint;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.ConflictReport;
import dev.broadsheet.protocol.progress.CutoverRecord;
import dev.broadsheet.protocol.progress.LeftOut;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.protocol.progress.StoredFault;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.resources.Targets;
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
      ConflictReport.class,
      OperationRecord.class,
      StoredFault.class,
      ExcludedIds.class,
      LeftOut.class,
      CutoverRecord.class,
      Targets.class,
      Constraint.class,
      SnapshotMessage.Definitions.class,
      TableDefinition.Statement.class,
      SnapshotMessage.CopyState.class,
      SnapshotMessage.Baseline.class
    },
    registerFullHierarchy = true)
final class StoredTypes {
  private StoredTypes() {}
}
