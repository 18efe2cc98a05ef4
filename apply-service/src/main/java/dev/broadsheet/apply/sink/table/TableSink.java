package dev.broadsheet.apply.sink.table;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.object.SubscriberObjects;
import dev.broadsheet.apply.schema.Attachments;
import dev.broadsheet.apply.schema.Carrier;
import dev.broadsheet.apply.schema.DefinedTables;
import dev.broadsheet.apply.schema.Definitions;
import dev.broadsheet.apply.schema.Inheritance;
import dev.broadsheet.apply.schema.KnownTable;
import dev.broadsheet.apply.schema.KnownTables;
import dev.broadsheet.apply.schema.PartitionRows;
import dev.broadsheet.apply.schema.Refusals;
import dev.broadsheet.apply.schema.Renames;
import dev.broadsheet.apply.schema.Schemas;
import dev.broadsheet.apply.schema.Sequences;
import dev.broadsheet.apply.schema.SnapshotSchemas;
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
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.LeftOut;
import dev.broadsheet.runtime.work.ByteBudget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A subscriber's tables, as one session writes to them. It holds the parts that commit together
 * with the rows.
 */
public final class TableSink implements Sink, ApplySession.Participant {
  private final Situation.Abilities abilities;
  private final Subscriber subscriber;
  private final ApplySession session;
  private final SubscriptionEntry subscription;
  private final Articles articles;
  private final Listener listener;
  private final KnownTables known;
  private final Mapping mapping;
  private final Schemas schemas;
  private final Inheritance inheritance;
  private final Attachments attachments;
  private final DefinedTables defined;
  private final Carrier carrier;
  private final PartitionRows partitions;
  private final Definitions definitions;
  private final Refusals refusals;
  private final SnapshotSchemas snapshots;
  private final Sequences sequences;
  private final ConflictLog conflicts;
  private List<String> leftOut = List.of();
  private long listedAt = -1;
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
     * Takes what it has recorded, and a line for each table from which the session may not delete,
     * or that lacks something.
     */
    void committed(ConflictLog.Recorded recorded, List<String> notices);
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
    this.abilities = Situation.Abilities.ofTables(subscriber.schema());
    StateRecords records = session.records();
    this.known = new KnownTables(records, session.lifecycle(), subscription.spec().targets());
    this.defined = new DefinedTables(records, known, session.activity());
    this.mapping = new Mapping(subscription.spec().targets(), subscriber);
    this.procedures = new ProcedureCaller(mapping, articles);
    this.objects =
        new SubscriberObjects(
            subscriber, records, articles.objects(), mapping, session.activity(), session.clock());
    this.conflicts = new ConflictLog(subscriber, subscription.meta().uid(), session.activity());
    this.claims =
        new Claims(
            subscriber, records, mapping, subscription.meta().qualifiedName(), this::selection);
    this.shares =
        new Shares(
            subscriber, subscription.meta().uid(), claims, mapping, conflicts, session.clock());
    LifecycleStore lifecycle = session.lifecycle();
    this.carrier =
        new Carrier(
            subscriber, session, subscription.spec(), defined, known, mapping, shares, objects);
    Renames renames =
        new Renames(
            subscriber, lifecycle, defined, known, mapping, claims, shares, carrier, objects);
    this.attachments =
        new Attachments(subscriber, session, defined, known, mapping, carrier, shares);
    this.inheritance =
        new Inheritance(subscriber, session, defined, known, mapping, carrier, attachments);
    this.schemas =
        new Schemas(
            subscriber,
            known,
            lifecycle,
            mapping,
            claims,
            shares,
            objects,
            defined,
            carrier,
            renames,
            inheritance);
    Consumer<TableName> resync = schemas::resynchronize;
    this.partitions =
        new PartitionRows(subscriber, lifecycle, defined, known, mapping, shares, renames, resync);
    this.definitions =
        new Definitions(subscriber, session, defined, known, mapping, carrier, partitions, resync);
    this.refusals = new Refusals(session, defined, known, carrier, partitions, renames, resync);
    this.snapshots =
        new SnapshotSchemas(
            subscriber,
            lifecycle,
            defined,
            known,
            mapping,
            carrier,
            schemas,
            renames,
            partitions,
            inheritance,
            attachments);
    this.sequences = new Sequences(subscriber, records, defined, subscription.spec());
    this.keys = new StricterKeys(subscriber, session, mapping, shares, schemas, known);
    session.enlist(this);
  }

  @Override
  public Situation.Abilities abilities() {
    return abilities;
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
  public SnapshotLoader loader(List<TableDefinition> snapshot) {
    return new TableLoader(this, snapshot);
  }

  /** What is published of a table, if it is. A child comes under its parent's article. */
  public Optional<Selection> selection(TableName table) {
    return inherited(table).filter(any -> articles.takes(table));
  }

  private Optional<Selection> inherited(TableName table) {
    return articles
        .published(table)
        .or(
            () ->
                defined.parents(table).stream().flatMap(it -> inherited(it).stream()).findFirst());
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

  /** For the stream, once tables or sequences have been made that others may be waiting for. */
  public void afterNewTables() {
    objects.soon();
    if (session.lifecycle().session() == 0) {
      sequences.advance(Map.of());
    }
  }

  @Override
  public void beforeCommit() {
    keys.review();
    shares.confirm();
    if (!subscription.writes()) {
      shares.review().runIfDue(session.lifecycle()::handles).forEach(schemas::resynchronize);
    }
    listLeftOut();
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

  private void listLeftOut() {
    StateRecords records = session.records();
    if (listedAt != records.version() && session.lifecycle().session() == 0) {
      leftOut =
          Stream.of(defined.notices(this::isPublished), objects.notices(), unmatched())
              .flatMap(List::stream)
              .toList();
      if (!leftOut.isEmpty() || records.get(LeftOut.RECORD, LeftOut.class).isPresent()) {
        records.put(LeftOut.RECORD, new LeftOut(subscription.meta().qualifiedName(), leftOut));
      }
      listedAt = records.version();
    }
  }

  /** A line for each of the subscription's own articles that stands for nothing. */
  private List<String> unmatched() {
    if (subscription.spec().articles().isEmpty()
        || !known.knowsAllArticles()
        || !session.lifecycle().state().allAreStreaming()) {
      return List.of();
    }
    List<TableName> names =
        Stream.of(
                known.all().stream().map(KnownTable::name).filter(known::isReceiving),
                defined.standingAlone(),
                objects.names())
            .flatMap(it -> it)
            .toList();
    return subscription.spec().articles().stream()
        .filter(it -> names.stream().noneMatch(it::has))
        .map(
            it ->
                "spec.articles has "
                    + it.schema()
                    + "."
                    + it.name()
                    + ", which is not published. Names are the publisher's, and case-sensitive.")
        .toList();
  }

  /** A wildcard stands for the types of a schema. */
  private boolean isPublished(TableName table) {
    return table.name().equals(PublicationPlan.WILDCARD)
        ? articles.objects().wholeSchemas().contains(table.schema())
        : known.find(table).filter(it -> it.version().lacksChanges()).isEmpty()
            && selection(table).isPresent();
  }

  @Override
  public void committed() {
    listener.committed(
        recorded, Stream.concat(shares.review().notices().stream(), leftOut.stream()).toList());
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

  public Attachments attachments() {
    return attachments;
  }

  public Inheritance inheritance() {
    return inheritance;
  }

  public DefinedTables defined() {
    return defined;
  }

  public Carrier carrier() {
    return carrier;
  }

  public PartitionRows partitions() {
    return partitions;
  }

  public Definitions definitions() {
    return definitions;
  }

  public Refusals refusals() {
    return refusals;
  }

  public SnapshotSchemas snapshots() {
    return snapshots;
  }

  public Sequences sequences() {
    return sequences;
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
