package dev.broadsheet.apply.state;

import dev.broadsheet.model.delivery.Delivery;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.progress.StoredFault;
import dev.broadsheet.resources.Requests;
import java.util.Map;
import java.util.UUID;

/**
 * Keeps a subscription's final fault in the subscriber, so that a restart does not do the harm
 * again. A new value of any request lifts it, as does an edit of how the articles are delivered.
 */
public final class FinalFaults {
  private static final String NAME = "halt";
  private static final UUID LIFTED = new UUID(0, 0);

  private final StateRecords records;
  private final UUID attempt;

  public FinalFaults(StateRecords records, Requests requests, Map<TableName, Delivery> deliveries) {
    this.records = records;
    this.attempt =
        StoredFault.attempt(
            requests, deliveries.entrySet().stream().map(Object::toString).sorted().toList());
  }

  /** Throws the stored fault if it stands. Otherwise the next commit lifts it. */
  public void enforce() {
    records
        .get(NAME, StoredFault.class)
        .ifPresent(
            halt -> {
              halt.enforce(attempt);
              records.put(NAME, new StoredFault(LIFTED, halt.fault()));
            });
  }

  /** It is stored by the next commit. */
  public void store(Fault fault) {
    records.put(NAME, new StoredFault(attempt, fault));
  }
}
