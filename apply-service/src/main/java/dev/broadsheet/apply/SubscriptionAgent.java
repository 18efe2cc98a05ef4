package dev.broadsheet.apply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.apply.lifecycle.FirstFormat;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.lifecycle.TakenTables;
import dev.broadsheet.apply.schema.KnownTable;
import dev.broadsheet.apply.schema.KnownTables;
import dev.broadsheet.apply.share.Coverage;
import dev.broadsheet.apply.share.Registration;
import dev.broadsheet.apply.sink.Articles;
import dev.broadsheet.apply.sink.Sink;
import dev.broadsheet.apply.sink.message.MessageSink;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.state.FinalFaults;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.apply.state.SubscriptionForm;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.apply.sync.LifecycleRunner;
import dev.broadsheet.apply.sync.SessionContext;
import dev.broadsheet.apply.sync.SinkWork;
import dev.broadsheet.apply.sync.StreamWork;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.Outlet;
import dev.broadsheet.engine.subscriber.Recipient;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.CutoverRecord;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.resources.PublicationPlans;
import dev.broadsheet.runtime.work.Run;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One attempt at a one-way subscription: it claims the subscriber, and sets its life cycle going.
 */
final class SubscriptionAgent {
  private final SessionContext context;
  private final SubscriptionEntry subscription;
  private final PublicationEntry publication;
  private final Articles articles;
  private final StartingPoint start;
  private final Run run;
  private boolean first;

  SubscriptionAgent(SessionContext context, Run run) {
    this.context = context;
    this.subscription = context.subscription();
    this.publication = context.source().publication();
    this.articles = Articles.of(publication.spec(), subscription.spec());
    this.start =
        new StartingPoint(context.source(), subscription, context.reporter(), context.clock());
    this.run = run;
  }

  /** Takes what connects to the subscriber, for the stream and for each sync worker. */
  void writeTables(Supplier<Subscriber> connect) throws InterruptedException {
    Subscriber subscriber = run.connect(connect.get());
    start.refusePublisher(subscriber);
    Optional<Bookmark> stored =
        subscriber.claim(
            publication.meta().uid(),
            Coverage.of(
                subscription.spec().targets(),
                new PublicationPlans(publication.spec()).selections().keySet()));
    StateRecords records = new StateRecords(subscriber);
    if (records
        .get(CutoverRecord.RECORD, CutoverRecord.class)
        .filter(CutoverRecord::retires)
        .isPresent()) {
      retire(subscriber, records, stored.orElseThrow());
      return;
    }
    ApplySession session = begin(subscriber, records, stored, false);
    TableSink sink =
        new TableSink(
            subscriber,
            session,
            subscription,
            articles,
            (recorded, notices) -> {
              context.reporter().recorded(recorded);
              run.standingNotices(notices);
            });
    sink.registerShares();
    StreamWork work = run.own(new StreamWork(context, sink, context.wanted(first), connect));
    run(session, sink, it -> sink.selection(it).isPresent(), work, work::rebase);
  }

  void sendMessages(Outlet outlet) throws InterruptedException {
    Optional<Bookmark> stored = outlet.claim(publication.meta().uid());
    ApplySession session = begin(outlet, new StateRecords(outlet), stored, true);
    MessageSink sink = new MessageSink(outlet, session, subscription, publication.spec());
    run(
        session,
        sink,
        it -> articles.selection(it).isPresent(),
        run.own(new SinkWork(context, session, sink, context.wanted(first))),
        () -> false);
  }

  private void retire(Subscriber subscriber, StateRecords records, Bookmark last) {
    Registration.releaseAll(records);
    records.flush();
    subscriber.commit(last);
    run.standingNotices(List.of());
    run.progress(
        Progress.reached(last.position(), last.command(), last.offset(), last.asOf(), false));
    run.retired();
  }

  private ApplySession begin(
      Recipient recipient, StateRecords records, Optional<Bookmark> stored, boolean messages)
      throws InterruptedException {
    first = stored.isEmpty();
    SubscriptionForm.requireOneWay(records, messages, first);
    SubscriptionForm.requireTopics(records, subscription.spec(), first);
    SubscriptionForm.requireNames(records, subscription.spec().names(), first);
    LifecycleStore lifecycle = new LifecycleStore(records, 0);
    KnownTables known = new KnownTables(records, lifecycle, subscription.spec().targets());
    stored.ifPresent(it -> FirstFormat.migrate(records, lifecycle, it, known::articleOf));
    boolean hasTables = !known.all().isEmpty();
    Bookmark place = start.place(lifecycle, stored, hasTables);
    TakenTables tables = new TakenTables(records, lifecycle, context.source().taken());
    List<TableName> removed =
        known.all().stream().map(KnownTable::name).filter(tables.taken().negate()).toList();
    removed.forEach(known::lapse);
    tables.passOver(removed);
    tables.requestNew(known::owns);
    return new ApplySession(
        recipient, records, lifecycle, place, context.crashPoint(), context.clock());
  }

  /** Takes what gives up the place among the commands, if a repair allows that. */
  private void run(
      ApplySession session,
      Sink sink,
      Predicate<TableName> published,
      SinkWork work,
      BooleanSupplier rebase)
      throws InterruptedException {
    FinalFaults halt =
        new FinalFaults(
            session.records(),
            subscription.requests(),
            new PublicationPlans(publication.spec()).deliveries());
    halt.enforce();
    context
        .reporter()
        .follow(
            session,
            () ->
                sink.known().all().stream()
                    .collect(
                        toMap(
                            KnownTable::name,
                            it -> !it.version().lacksChanges() && published.test(it.name()))));
    Instant began = context.clock().instant();
    LifecycleRunner runner =
        new LifecycleRunner(
            context.source(),
            session,
            work,
            context.reporter().commands(0, () -> start.checkReached(session, began)),
            context.clock());
    runner.begin();
    TableStates tables = session.lifecycle().tables();
    boolean startsAnew = tables.isCopyingAll() && requireNonNull(tables.sync()).progress() == null;
    if (!session.durable().publication().equals(publication.meta().uid())
        && !startsAnew
        && !rebase.getAsBoolean()) {
      throw Reason.PublicationReplaced.fault(
              "The subscriber holds rows of another publication, or of an earlier one named "
                  + publication.meta().name()
                  + ".",
              Remedies.RESYNCHRONIZE)
          .exception();
    }
    try {
      work.run(runner).ifPresent(run::waitUntil);
    } catch (ReplicationException e) {
      if (e.fault().severity() == Fault.Severity.FINAL) {
        keep(session, halt, e.fault());
      }
      throw e;
    }
  }

  /** A failure to store it must not turn it into a fault that is retried. */
  private void keep(ApplySession session, FinalFaults halt, Fault fault) {
    try {
      session.rollback();
      halt.store(fault);
      session.commit();
    } catch (ReplicationException e) {
      run.warn("could not store its fault, so a restart will try again. " + e.fault().cause());
    }
  }
}
