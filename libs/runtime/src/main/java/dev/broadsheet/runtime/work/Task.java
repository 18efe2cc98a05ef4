package dev.broadsheet.runtime.work;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Report;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream that the catalog calls for.
 *
 * @param inputs all that the job was made from; when they change, it is stopped and made anew
 * @param entry of its resource, as it was when the job was made; null for work that has none
 */
public record Task(Agent agent, Meta meta, @Nullable CatalogEntry entry, List<?> inputs, Job job) {
  String key() {
    return Report.key(agent, meta.uid());
  }

  boolean isSameAs(Task other) {
    return meta.equals(other.meta) && inputs.equals(other.inputs);
  }

  /** What stands in for this task while it may not run. */
  Task stoppedBy(Fault fault) {
    return new Task(
        agent,
        meta,
        entry,
        List.of(fault),
        run -> {
          throw fault.exception();
        });
  }
}
