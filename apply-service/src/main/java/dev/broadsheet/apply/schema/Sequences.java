package dev.broadsheet.apply.schema;

import dev.broadsheet.apply.definition.Link;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.engine.subscriber.SchemaEditor;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.resources.SubscriptionSpec;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;

/** Moves the subscriber's sequences past the values that the publisher's have given out. */
public final class Sequences {
  private static final String RECORD = "sequences";

  private final Subscriber subscriber;
  private final StateRecords records;
  private final DefinedTables defined;
  private final boolean followed;

  /** The values that wait for their sequences to be made, by the publisher's ids. */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Waiting(Map<String, BigInteger> values) {}

  public Sequences(
      Subscriber subscriber, StateRecords records, DefinedTables defined, SubscriptionSpec spec) {
    this.subscriber = subscriber;
    this.records = records;
    this.defined = defined;
    this.followed = spec.schema() == SubscriptionSpec.Schema.Follow;
  }

  /** For the stream. It takes new values, and tries those that wait again. */
  public void advance(Map<String, BigInteger> values) {
    Map<String, BigInteger> before =
        records.get(RECORD, Waiting.class).map(Waiting::values).orElse(Map.of());
    Map<String, BigInteger> left = new HashMap<>(before);
    left.putAll(values);
    if (!followed || left.isEmpty()) {
      return;
    }
    SchemaEditor editor = subscriber.schema().editor();
    for (DefinedTable table : defined.all()) {
      for (Link link : table.carried().links()) {
        BigInteger value = left.get(link.source().id());
        Element own = link.own();
        if (value != null && (own == null || editor.advance(own, value))) {
          left.remove(link.source().id());
        }
      }
    }
    if (!left.equals(before)) {
      records.put(RECORD, new Waiting(left));
    }
  }
}
