package dev.broadsheet.apply;

import dev.broadsheet.apply.command.Applier;
import dev.broadsheet.apply.command.CommandFeed;
import dev.broadsheet.apply.command.Deliveries;
import dev.broadsheet.apply.compare.Round;
import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.peer.Standing;
import dev.broadsheet.apply.schema.KnownTable;
import dev.broadsheet.apply.snapshot.Initialization;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.apply.snapshot.SnapshotLoader;
import dev.broadsheet.apply.state.Agenda;
import dev.broadsheet.apply.state.HaltRecord;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.engine.Subscriber;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.resources.Schedule;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.resources.Timetable;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import dev.broadsheet.runtime.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * One attempt at a subscription: it applies commands, and leaves them for whatever comes on the
 * agenda.
 */
final class SubscriptionAgent implements Round.Commands {
  private static final Duration IDLE = Duration.ofSeconds(5);
  private static final Duration ALERT = Duration.ofMillis(200);

  /** The faults that say the commands no longer lead on from the subscriber's place. */
  private static final Set<String> LOST =
      Set.of("CommandsMissing", "HistoryDiffers", "DamagedRecord");

  private static final Set<String> REFUSED =
      Set.of("RowRejected", "DuplicateKey", "CannotMend", "DatabaseError");

  private final SnapshotFeed.Source source;
  private final SubscriptionEntry subscription;
  private final ByteBudget budget;
  private final ByteBudget.Lease lease;
  private final Run run;
  private final Deliveries deliveries;
  private final Beginnings beginnings;
  private final Destination destination;
  private final Agenda agenda;
  private final Instant began = Instant.now();
  private final boolean first;
  private boolean rebased;

  SubscriptionAgent(
      SnapshotFeed.Source source,
      SubscriptionEntry subscription,
      Subscriber subscriber,
      ByteBudget budget,
      Run run)
      throws InterruptedException {
    this.source = source;
    this.subscription = subscription;
    this.budget = budget;
    this.run = run;
    this.lease = run.own(budget.lease());
    this.deliveries = new Deliveries(run);
    this.beginnings = new Beginnings(source, subscription, run);
    beginnings.refusePublisher(subscriber);
    Optional<Bookmark> stored = subscriber.claim(source.publication().meta().uid());
    this.first = stored.isEmpty();
    this.destination =
        new Destination(
            subscriber,
            subscription,
            Destination.Articles.of(source.publication().spec()),
            beginnings.resume(stored),
            deliveries);
    this.agenda = destination.agenda();
  }

  /** Runs until it fails or is interrupted; or, on a schedule, until nothing is due. */
  void run() throws InterruptedException {
    Standing.of(destination)
        .ifPresent(
            it -> {
              throw Standing.otherForm(it.form());
            });
    HaltRecord halt =
        new HaltRecord(
            destination.ledger(),
            subscription.requests(),
            source.publication().spec().deliveries());
    halt.enforce();
    beginnings.keepForm(destination, first);
    register();
    beginnings.takeRequests(destination, first);
    if (!destination.durable().publication().equals(source.publication().meta().uid())
        && !rebase()) {
      throw Fault.stop(
              "PublicationReplaced",
              "The subscriber holds rows of another publication, or of an earlier one named "
                  + source.publication().meta().name()
                  + ".",
              Remedies.RESYNCHRONIZE)
          .exception();
    }
    try {
      work();
    } catch (ReplicationException e) {
      if (e.fault().severity() == Fault.Severity.FINAL) {
        keep(halt, e.fault());
      }
      throw REFUSED.contains(e.fault().reason()) ? givingWay(e) : e;
    }
  }

  /** Others must know of its rows before it has met a command, since it may have come with them. */
  private void register() {
    List<KnownTable> known = destination.schemas().tables();
    destination
        .claims()
        .register(
            Stream.concat(
                    Destination.Articles.of(source.publication().spec()).named().stream(),
                    known.stream().map(KnownTable::name))
                .toList());
    known.stream()
        .filter(it -> it.edition().keepsDeleted())
        .map(KnownTable::name)
        .forEach(destination.claims()::keptRows);
  }

  /** A failure to store it must not turn it into a fault that is retried. */
  private void keep(HaltRecord halt, Fault fault) {
    try {
      destination.rollback();
      halt.store(fault);
      destination.commit();
    } catch (ReplicationException e) {
      run.log(
          Logger.Level.WARN,
          "could not store its fault, so a restart will try again. " + e.fault().cause());
    }
  }

  private ReplicationException givingWay(ReplicationException refusal) {
    destination.rollback();
    if (!destination.objects().giveWay(refusal.fault())) {
      return refusal;
    }
    destination.commit();
    return Fault.retry(
            "ObjectInTheWay",
            "A copied check or indexed view refused a replicated row, and has been dropped for now.",
            "The row will be tried again.")
        .exception(refusal);
  }

  private void work() throws InterruptedException {
    Optional<Timetable> timetable = subscription.spec().timetable();
    while (true) {
      destination.messenger().ifPresent(unused -> agenda.withoutComparing());
      Optional<Initialization> seam = Initialization.of(destination.durable());
      if (seam.filter(it -> !it.loaded()).isPresent()) {
        load(seam.get());
      } else if (!agenda.frozen().toLoad().isEmpty()) {
        commit(
            Initialization.NEW.from(
                SnapshotOrder.fresh(agenda.frozen().toLoad(), source.generation()),
                seam.orElse(null)));
      } else if (agenda.anyIsFrozen() || agenda.check().isPresent() || startValidation()) {
        compare();
      } else if (objectsAreDue()) {
        SubscriptionSpec spec = subscription.spec();
        run.objectNotices(
            destination
                .objects()
                .follow(
                    destination,
                    spec.existingTables() == SubscriptionSpec.ExistingTables.Replace
                        || spec.initialize() == SubscriptionSpec.Initialize.None));
      } else if (timetable.isEmpty()) {
        follow(
            applier(),
            this::reportHealthy,
            () -> agenda.anyIsFrozen() || objectsAreDue() || due().isPresent(),
            IDLE);
      } else if (seam.isPresent() || !nextSync(timetable.get()).isAfter(Instant.now())) {
        catchUp();
      } else {
        run.waitUntil(
            Collections.min(
                List.of(nextSync(timetable.get()), nextValidation().orElse(Instant.MAX))));
        return;
      }
    }
  }

  /** Constraints need the tables to be in a state that the publisher was in. */
  private boolean objectsAreDue() {
    return destination.objects().isDue() && destination.durable().initialization() == null;
  }

  private Instant nextSync(Timetable timetable) {
    return agenda.synced().map(timetable::after).orElse(Instant.EPOCH);
  }

  /** Applies what Kafka holds now, unless a table has to be seen to first. */
  private void catchUp() throws InterruptedException {
    Instant now = Instant.now();
    try (TopicReader reader = source.topics().follower(source.commands())) {
      long end = reader.end();
      CommandFeed feed = new CommandFeed(reader, applier(), deliveries, run, this::reportHealthy);

      feed.follow(
          () ->
              agenda.anyIsFrozen()
                  || (feed.hasReached(end) && destination.durable().initialization() == null),
          ALERT);
    }
    if (!agenda.anyIsFrozen()) {
      agenda.synced(now);
      destination.commit();
    }
  }

  /** An edit of the publication may be the remedy for what kept the tables from being prepared. */
  private void load(Initialization state) throws InterruptedException {
    SnapshotOrder own = state.own();
    if (own != null && state.snapshot().isEmpty() && own.generation() != source.generation()) {
      commit(state.from(SnapshotOrder.fresh(own.tables(), source.generation()), state.earlier()));
    } else {
      new SnapshotLoader(source, destination, lease, run).load(state);
    }
  }

  private void commit(Initialization state) {
    agenda.want(null);
    destination.commit(destination.durable().withInitialization(state.toText()));
  }

  private void compare() throws InterruptedException {
    try {
      new Round(source, destination, this, budget, run).run();
    } catch (ReplicationException e) {
      if (!LOST.contains(e.fault().reason()) || !rebase()) {
        throw e;
      }
    }
  }

  /** Only a repair of every table can make up for commands that are lost. */
  private boolean rebase() {
    if (rebased || agenda.check().filter(it -> it.repair() && it.remaining() == null).isEmpty()) {
      return false;
    }
    rebased = true;
    beginnings.rebase(destination);
    return true;
  }

  private boolean startValidation() {
    beginnings.takeValidation(agenda);
    if (agenda.check().isPresent()) {
      return true;
    }
    Optional<Instant> due = due();
    if (due.isPresent()) {
      agenda.startScheduled(due.get());
    } else if (subscription.spec().validation() != null && agenda.scheduled().isEmpty()) {
      agenda.scheduled(Instant.now());
      destination.commit();
    }
    return agenda.check().isPresent();
  }

  private Optional<Instant> due() {
    return nextValidation().filter(Instant.now()::isAfter);
  }

  private Optional<Instant> nextValidation() {
    Schedule schedule = subscription.spec().validation();
    return schedule == null ? Optional.empty() : agenda.scheduled().map(schedule::after);
  }

  @Override
  public void applyUpTo(Position position, Consumer<Change> inFlight, Optional<Runnable> report)
      throws InterruptedException {
    Applier applier = applier();
    applier.stopAt(position, inFlight);
    follow(applier, report.orElse(this::reportHealthy), applier::isAtBarrier, IDLE);
  }

  @Override
  public void applyUntil(BooleanSupplier done) throws InterruptedException {
    follow(applier(), this::reportHealthy, done, ALERT);
  }

  private Applier applier() {
    Applier applier = new Applier(destination, lease);
    if (destination.durable().position().equals(Position.START) && subscription.start() != null) {
      applier.startAfter(subscription.start());
    }
    return applier;
  }

  private void follow(Applier applier, Runnable healthy, BooleanSupplier done, Duration wait)
      throws InterruptedException {
    try (TopicReader reader = source.topics().follower(source.commands())) {
      new CommandFeed(reader, applier, deliveries, run, healthy).follow(done, wait);
    }
  }

  private void reportHealthy() {
    Bookmark durable = destination.durable();
    if (durable.initialization() == null) {
      run.running();
    } else {
      beginnings.checkReached(durable, began);
      run.initializing("Applying the changes made while the tables were copied.");
    }
  }
}
