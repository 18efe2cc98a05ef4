package dev.broadsheet.apply.destination;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.delivery.Courier;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.message.Messenger;
import dev.broadsheet.apply.object.SubscriberObjects;
import dev.broadsheet.apply.schema.Schemas;
import dev.broadsheet.apply.schema.StricterKeys;
import dev.broadsheet.apply.share.Claims;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.apply.state.Agenda;
import dev.broadsheet.apply.state.Ledger;
import dev.broadsheet.model.delivery.Delivery;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.engine.PublicationPlan;
import dev.broadsheet.model.engine.Subscriber;
import dev.broadsheet.model.engine.SubscriberSchema;
import dev.broadsheet.model.engine.SubscriberView;
import dev.broadsheet.model.engine.TableWriter;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.object.ObjectPlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.runtime.catalog.SubscriptionEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A claimed subscriber, with everything that commits and rolls back together with its rows. */
public final class Destination implements SubscriberObjects.Transactions {
  private final Subscriber subscriber;
  private final SubscriptionEntry subscription;
  private final Listener listener;
  private final Ledger ledger;
  private final Agenda agenda;
  private final Mapping mapping;
  private final Schemas schemas;
  private final ConflictLog conflicts;
  private final Claims claims;
  private final Shares shares;
  private final Courier courier;
  private final StricterKeys keys;
  private final SubscriberObjects objects;
  private Bookmark durable;

  /** What a publication's spec says that its commands do not. */
  public record Articles(
      Map<TableName, Delivery> deliveries,
      ObjectPlan objects,
      @Nullable Map<TableName, Selection> selections) {
    /** For a node, which takes whole whatever tables come. */
    public static final Articles PLAIN = new Articles(Map.of(), ObjectPlan.NONE, null);

    public static Articles of(PublicationSpec spec) {
      return new Articles(spec.deliveries(), spec.objects(), spec.selections());
    }

    /** The tables that its articles name one by one. */
    public List<TableName> named() {
      return selections == null
          ? List.of()
          : selections.keySet().stream()
              .filter(it -> !it.name().equals(PublicationPlan.WILDCARD))
              .toList();
    }

    /** What is published of a table, if it is. An article that names it goes before a wildcard. */
    Optional<Selection> selection(TableName table) {
      return selections == null
          ? Optional.of(Selection.ALL)
          : Optional.ofNullable(
              selections.getOrDefault(
                  table, selections.get(new TableName(table.schema(), PublicationPlan.WILDCARD))));
    }
  }

  /** Takes part in each commit. */
  @FunctionalInterface
  public interface Listener {
    /** Runs the step that commits. */
    default void around(Runnable step) {
      step.run();
    }

    /** Takes what was recorded in it. */
    void committed(Bookmark bookmark, Agenda agenda, ConflictLog.Recorded recorded);

    /** Takes a line for each table from which the subscription may not delete. */
    default void shareNotices(List<String> notices) {}
  }

  public Destination(
      Subscriber subscriber,
      SubscriptionEntry subscription,
      Articles articles,
      Bookmark durable,
      Listener listener) {
    this.subscriber = subscriber;
    this.subscription = subscription;
    this.durable = durable;
    this.listener = listener;
    this.ledger = new Ledger(subscriber);
    this.agenda = new Agenda(ledger);
    this.mapping = new Mapping(subscription.spec(), subscriber);
    this.courier = new Courier(mapping, subscriber.holdsRows() ? articles.deliveries() : Map.of());
    this.objects = new SubscriberObjects(subscriber, ledger, articles.objects(), mapping);
    this.conflicts = new ConflictLog(subscriber, subscription.meta().uid());
    this.claims =
        new Claims(
            subscriber, ledger, mapping, subscription.meta().qualifiedName(), articles::selection);
    this.shares = new Shares(subscriber, subscription.meta().uid(), claims, mapping, conflicts);
    this.schemas = new Schemas(subscriber, ledger, mapping, claims, shares, objects::makeWay);
    this.keys = new StricterKeys(subscriber, ledger, mapping, shares, schemas);
  }

  public SubscriptionEntry subscription() {
    return subscription;
  }

  public Bookmark durable() {
    return durable;
  }

  public Ledger ledger() {
    return ledger;
  }

  public Agenda agenda() {
    return agenda;
  }

  public Mapping mapping() {
    return mapping;
  }

  public Schemas schemas() {
    return schemas;
  }

  public ConflictLog conflicts() {
    return conflicts;
  }

  public Claims claims() {
    return claims;
  }

  public Shares shares() {
    return shares;
  }

  public StricterKeys keys() {
    return keys;
  }

  public Courier courier() {
    return courier;
  }

  public SubscriberObjects objects() {
    return objects;
  }

  /** Takes the place of the writers, for a subscription that sends messages. */
  public Optional<Messenger> messenger() {
    return subscriber instanceof Messenger it ? Optional.of(it) : Optional.empty();
  }

  /** It goes by the subscriber's names. */
  public SubscriberSchema schema() {
    return subscriber.schema();
  }

  public SubscriberView view() {
    return subscriber.view();
  }

  /** It goes by the publisher's names. */
  public TableWriter writer(Table layout) {
    return mapping.writer(layout);
  }

  /** Commits without moving. */
  @Override
  public void commit() {
    commit(durable);
  }

  public void commit(Bookmark bookmark) {
    keys.review();
    shares.confirm();
    if (!subscription.writes()) {
      shares.review().forEach(schemas::resynchronize);
    }
    ConflictLog.Recorded recorded = conflicts.flush();
    agenda.count(recorded);
    ledger.flush();
    listener.around(() -> subscriber.commit(bookmark));
    ledger.committed();
    durable = bookmark;
    listener.committed(bookmark, agenda, recorded);
    listener.shareNotices(shares.notices());
  }

  @Override
  public void rollback() {
    subscriber.rollback();
    ledger.revert();
    conflicts.discard();
    shares.forget();
    keys.forget();
  }
}
