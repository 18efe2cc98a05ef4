package dev.broadsheet.apply.state;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Naming;
import dev.broadsheet.resources.Messages;
import dev.broadsheet.resources.SubscriptionSpec;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.Optional;

/**
 * A subscription keeps the form that it began in: tables would lack what has gone out as messages,
 * and a node has records that no other form keeps.
 */
public final class SubscriptionForm {
  /** The name of the record that a subscription has if its subscriber writes too. */
  public static final String NODE = "node";

  private static final String NAMES = "names";
  private static final String TOPICS = "topics";
  private static final String MESSAGES = "messages";

  /** The part of that record which names its form. */
  @RegisterForReflection
  public record Named(String form) {}

  private SubscriptionForm() {}

  /** Takes whether the subscriber has no record of the subscription. */
  public static void requireOneWay(StateRecords records, boolean messages, boolean first) {
    records
        .get(NODE, Named.class)
        .ifPresent(
            it -> {
              throw other(it.form());
            });
    if (first && messages) {
      records.put(MESSAGES, true);
    }
    if (records.get(MESSAGES, Boolean.class).isPresent() != messages) {
      throw edited(messages ? "by writing to tables" : "by sending messages", "spec.messages");
    }
  }

  /** Topics that it turned to later would lack the rows that it has sent. */
  public static void requireTopics(StateRecords records, SubscriptionSpec spec, boolean first) {
    String form =
        Optional.ofNullable(spec.messages())
            .filter(it -> it.format() == Messages.Format.Debezium)
            .map(it -> it.of(spec.publication()))
            .map(
                it ->
                    "Debezium, topic: %s, database: %s, timePrecision: %s"
                        .formatted(it.topic(), it.database(), it.timePrecision()))
            .orElse(Messages.Format.Broadsheet.name());
    String began = began(records, TOPICS, form, Messages.Format.Broadsheet.name(), first);
    if (!began.equals(form)) {
      throw edited("with format: " + began, "spec.messages");
    }
  }

  /** Its tables' columns keep the names that they began with. */
  public static void requireNames(StateRecords records, Naming names, boolean first) {
    String began = began(records, NAMES, names.name(), Naming.Keep.name(), first);
    if (!began.equals(names.name())) {
      throw edited("with names: " + began, "spec.names");
    }
  }

  /** The first value of a setting, which has a record unless it is the default. */
  private static String began(
      StateRecords records, String record, String now, String byDefault, boolean first) {
    if (first && !now.equals(byDefault)) {
      records.put(record, now);
    }
    return records.get(record, String.class).orElse(byDefault);
  }

  private static ReplicationException edited(String how, String field) {
    return Reason.InvalidSpec.fault(
            "This subscription began " + how + ".",
            "Set " + field + " back, or delete the Subscription and create it again.")
        .exception();
  }

  /** The fault for a subscription whose spec or publication now asks for another form. */
  public static ReplicationException other(String began) {
    return edited("in another form: " + began, "spec.writeBack or the Publication's type");
  }
}
