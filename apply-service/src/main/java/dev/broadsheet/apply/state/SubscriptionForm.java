package dev.broadsheet.apply.state;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Naming;
import dev.broadsheet.resources.Messages;
import dev.broadsheet.resources.SubscriptionSpec;
import io.quarkus.runtime.annotations.RegisterForReflection;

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
      throw Reason.InvalidSpec.fault(
              "This subscription began by "
                  + (messages ? "writing to tables." : "sending messages."),
              "Set spec.messages back, or delete the Subscription and create it again.")
          .exception();
    }
  }

  /** Topics that it turned to later would lack the rows that it has sent. */
  public static void requireTopics(StateRecords records, SubscriptionSpec spec, boolean first) {
    Messages messages = spec.messages();
    String wanted =
        messages == null || messages.format() != Messages.Format.Debezium
            ? ""
            : "format: Debezium, topic: "
                + messages.topic()
                + ", database: "
                + requireNonNullElse(messages.database(), spec.publication());
    if (first && !wanted.isEmpty()) {
      records.put(TOPICS, wanted);
    }
    String began = records.get(TOPICS, String.class).orElse("");
    if (!began.equals(wanted)) {
      throw Reason.InvalidSpec.fault(
              "This subscription began with "
                  + (began.isEmpty() ? "format: Broadsheet" : began)
                  + ".",
              "Set spec.messages back, or delete the Subscription and create it again.")
          .exception();
    }
  }

  /** Its tables' columns keep the names that they began with. */
  public static void requireNames(StateRecords records, Naming names, boolean first) {
    if (first && names != Naming.Keep) {
      records.put(NAMES, names.name());
    }
    String began = records.get(NAMES, String.class).orElse(Naming.Keep.name());
    if (!began.equals(names.name())) {
      throw Reason.InvalidSpec.fault(
              "This subscription began with names: " + began + ".",
              "Set spec.names back, or delete the Subscription and create it again.")
          .exception();
    }
  }

  /** The fault for a subscription whose spec or publication now asks for another form. */
  public static ReplicationException other(String began) {
    return Reason.InvalidSpec.fault(
            "This subscription began in another form: " + began + ".",
            "Set spec.writeBack or the Publication's type back, or delete the Subscription and create it again.")
        .exception();
  }
}
