package dev.broadsheet.apply.state;

import dev.broadsheet.model.delivery.Delivery;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.work.Halt;
import java.util.Map;
import java.util.UUID;

/**
 * Keeps a subscription's final fault in the subscriber, so that a restart does not do the harm
 * again. A new value of any request lifts it, as does an edit of how the articles are delivered.
 */
public final class HaltRecord {
  private static final String NAME = "halt";
  private static final UUID LIFTED = new UUID(0, 0);

  private final Ledger ledger;
  private final UUID attempt;

  public HaltRecord(Ledger ledger, Requests requests, Map<TableName, Delivery> deliveries) {
    this.ledger = ledger;
    this.attempt =
        Halt.attempt(
            requests, deliveries.entrySet().stream().map(Object::toString).sorted().toList());
  }

  /** Throws the stored fault if it stands. Otherwise the next commit lifts it. */
  public void enforce() {
    ledger
        .get(NAME, Halt.class)
        .ifPresent(
            halt -> {
              halt.enforce(attempt);
              ledger.put(NAME, new Halt(LIFTED, halt.fault()));
            });
  }

  /** It is stored by the next commit. */
  public void store(Fault fault) {
    ledger.put(NAME, new Halt(attempt, fault));
  }
}
