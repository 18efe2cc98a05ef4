package dev.broadsheet.apply.sink.table;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.object.SubscriberObjects;
import dev.broadsheet.apply.schema.KnownTable;
import dev.broadsheet.apply.schema.KnownTables;
import dev.broadsheet.apply.schema.Schemas;
import dev.broadsheet.apply.schema.StricterKeys;
import dev.broadsheet.apply.share.Claims;
import dev.broadsheet.apply.share.Shares;
import dev.broadsheet.apply.sink.Articles;
import dev.broadsheet.apply.sink.Sink;
import dev.broadsheet.apply.sink.SnapshotLoader;
import dev.broadsheet.apply.sink.procedure.ProcedureCaller;
import dev.broadsheet.apply.state.Counter;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.apply.stream.CommandWriter;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A subscriber's tables, as one session writes to them. It holds the parts that commit together
 * with the rows.
 */
public final class TableSink implements Sink, ApplySession.Participant {
  private static final Situation.Abilities ABILITIES = new Situation.Abilities(true, null);

  private final Subscriber subscriber;
  private final ApplySession session;
  private final SubscriptionEntry subscription;
  private final Articles articles;
  private final Listener listener;
  private final KnownTables known;
  private final Mapping mapping;
  private final Schemas schemas;
  private final ConflictLog conflicts;
  private final Claims claims;
  private final Shares shares;
  private final ProcedureCaller procedures;
  private final StricterKeys keys;
  private final SubscriberObjects objects;
  private ConflictLog.Recorded recorded = new ConflictLog.Recorded(Map.of(), Map.of());

  /** Hears of each commit. */
  @FunctionalInterface
  public interface Listener {
    /**
     * Takes what it has recorded, and a line for each table from which the session may not delete.
     */
    void committed(ConflictLog.Recorded recorded, List<String> shareNotices);
  }

  public TableSink(
      Subscriber subscriber,
      ApplySession session,
      SubscriptionEntry subscription,
      Articles articles,
      Listener listener) {
    this.subscriber = subscriber;
    this.session = session;
    this.subscription = subscription;
    this.articles = articles;
    this.listener = listener;
    StateRecords records = session.records();
    this.known = new KnownTables(records, session.lifecycle(), subscription.spec());
    this.mapping = new Mapping(subscription.spec(), subscriber);
    this.procedures = new ProcedureCaller(mapping, articles.deliveries());
    this.objects =
        new SubscriberObjects(subscriber, records, articles.objects(), mapping, session.clock());
    this.conflicts = new ConflictLog(subscriber, subscription.meta().uid());
    this.claims =
        new Claims(
            subscriber, records, mapping, subscription.meta().qualifiedName(), articles::selection);
    this.shares =
        new Shares(
            subscriber, subscription.meta().uid(), claims, mapping, conflicts, session.clock());
    this.schemas =
        new Schemas(
            subscriber, known, session.lifecycle(), mapping, claims, shares, objects::makeWay);
    this.keys = new StricterKeys(subscriber, session, mapping, shares, schemas, known);
    session.enlist(this);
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
    return new TableCommands(this, lease);
  }

  @Override
  public SnapshotLoader loader(List<TableDefinition> snapshot, Consumer<String> notices) {
    return new TableLoader(this, snapshot, notices);
  }

  /** Others must know of its rows before it has met a command, since it may have come with them. */
  public void registerShares() {
    List<KnownTable> tables = known.all();
    claims.register(
        Stream.concat(articles.named().stream(), tables.stream().map(KnownTable::name)).toList());
    tables.stream()
        .filter(it -> it.version().keepsDeleted())
        .map(KnownTable::name)
        .forEach(claims::keptRows);
  }

  /**
   * After a row has been refused, drops a copied check or indexed view that is in its way.
   *
   * @return what to throw
   */
  public ReplicationException givingWay(ReplicationException refusal) {
    if (!refusal
        .fault()
        .is(Reason.RowRejected, Reason.DuplicateKey, Reason.CannotMend, Reason.DatabaseError)) {
      return refusal;
    }
    session.rollback();
    if (!objects.giveWay(refusal.fault())) {
      return refusal;
    }
    session.commit();
    return Reason.ObjectInTheWay.fault(
            "A copied check or indexed view refused a replicated row, and has been dropped for now.",
            "The row will be tried again.")
        .exception(refusal);
  }

  @Override
  public void beforeCommit() {
    keys.review();
    shares.confirm();
    if (!subscription.writes()) {
      shares.review(session.lifecycle()::handles).forEach(schemas::resynchronize);
    }
    recorded = conflicts.flush();
    int number = session.lifecycle().session();
    recorded
        .conflicts()
        .values()
        .forEach(it -> Counter.CONFLICTS.add(session.records(), number, it));
    for (ConflictLog.Replaced rows : recorded.rows().values()) {
      Counter.DELETED_ROWS.add(session.records(), number, rows.deleted());
      Counter.OVERWRITTEN_ROWS.add(session.records(), number, rows.overwritten());
    }
  }

  @Override
  public void committed() {
    listener.committed(recorded, shares.notices());
  }

  @Override
  public void rolledBack() {
    conflicts.discard();
    shares.forget();
    keys.forget();
  }

  public Subscriber subscriber() {
    return subscriber;
  }

  public ApplySession session() {
    return session;
  }

  public SubscriptionEntry subscription() {
    return subscription;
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

  ProcedureCaller procedures() {
    return procedures;
  }

  public SubscriberObjects objects() {
    return objects;
  }
}
