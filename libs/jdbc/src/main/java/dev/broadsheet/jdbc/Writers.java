package dev.broadsheet.jdbc;

import dev.broadsheet.engine.subscriber.Procedure;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.delivery.Call;
import dev.broadsheet.model.table.Table;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A subscriber's table writers and procedures, kept for as long as what the catalog said is
 * trusted.
 */
public final class Writers {
  private static final long TRUST_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final IdentityHashMap<Table, TableWriter> writers = new IdentityHashMap<>();
  private final IdentityHashMap<Table, Map<Call, Procedure>> procedures = new IdentityHashMap<>();
  private long since = System.nanoTime();

  public TableWriter of(Table table, Function<Table, TableWriter> create) {
    return writers.computeIfAbsent(table, create);
  }

  public Procedure of(Table table, Call call, Supplier<Procedure> create) {
    return procedures
        .computeIfAbsent(table, unused -> new HashMap<>())
        .computeIfAbsent(call, unused -> create.get());
  }

  /** To be called between transactions. */
  public void expire() {
    if (System.nanoTime() - since > TRUST_NANOS) {
      forget();
    }
  }

  public void forget() {
    writers.clear();
    procedures.clear();
    since = System.nanoTime();
  }
}
