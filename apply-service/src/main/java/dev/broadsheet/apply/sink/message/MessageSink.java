package dev.broadsheet.apply.sink.message;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.schema.KnownTables;
import dev.broadsheet.apply.sink.Sink;
import dev.broadsheet.apply.sink.SnapshotLoader;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.apply.stream.CommandWriter;
import dev.broadsheet.engine.subscriber.Outlet;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.Messages;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.List;

/** Sends every change as a message. Messages have one order, so only one session sends them. */
public final class MessageSink implements Sink {
  private static final Situation.Abilities ABILITIES =
      new Situation.Abilities(
          false,
          "Messages cannot be compared. To send all rows again, run "
              + Remedies.REINITIALIZE_ALL
              + ".");

  private final SubscriptionEntry subscription;
  private final ApplySession session;
  private final KnownTables known;
  private final SentPartitions partitions;
  private final MessageSender sender;

  public MessageSink(
      Outlet outlet,
      ApplySession session,
      SubscriptionEntry subscription,
      PublicationSpec publication) {
    this.subscription = subscription;
    this.session = session;
    this.known =
        new KnownTables(session.records(), session.lifecycle(), subscription.spec().targets());
    this.partitions = new SentPartitions(session.records());
    SubscriptionSpec spec = subscription.spec();
    Messages messages = requireNonNull(spec.messages());
    this.sender =
        messages.format() == Messages.Format.Debezium && outlet instanceof TopicOutlet topics
            ? new DebeziumSender(
                topics, publication.method(), spec, session.records(), session.clock())
            : new FormSender(
                outlet,
                new MessageForm(subscription.meta().namespace() + "/" + spec.publication()),
                spec.targets()::of);
  }

  @Override
  public Situation.Abilities abilities() {
    return ABILITIES;
  }

  @Override
  public KnownTables known() {
    return known;
  }

  @Override
  public CommandWriter commands(ByteBudget.Lease lease) {
    return new MessageCommands(sender, known, partitions, session, subscription, lease);
  }

  @Override
  public SnapshotLoader loader(List<TableDefinition> articles) {
    return new MessageLoader(sender, known, partitions, session.lifecycle(), articles);
  }
}
