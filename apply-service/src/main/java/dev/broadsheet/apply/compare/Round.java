package dev.broadsheet.apply.compare;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.schema.Schemas;
import dev.broadsheet.apply.share.Share;
import dev.broadsheet.apply.snapshot.Initialization;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.apply.state.Agenda;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.engine.Bookmark;
import dev.broadsheet.model.engine.SubscriberView;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.Threads;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import dev.broadsheet.runtime.compare.Spill;
import dev.broadsheet.runtime.progress.Pass;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Run;
import dev.broadsheet.runtime.work.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One meeting of a subscriber with a snapshot of its own, to validate or mend the tables that are
 * on the agenda.
 *
 * <p>The subscriber waits while the snapshot's position is taken, so it cannot be past it, and then
 * applies commands up to there. Tables that the snapshot has only at a later position stay on the
 * agenda for another round.
 */
public final class Round {
  /** How long a validation may hold commands back before it has a position. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /**
   * How long its snapshot may then send nothing. A filter can leave out long stretches of a table.
   */
  private static final Duration SILENCE = Duration.ofMinutes(15);

  private static final int FRUITLESS_ROUNDS = 5;
  private static final String SEE_HISTORY = "The Subscription's history has the snapshot's faults.";

  private final SnapshotFeed.Source source;
  private final Destination destination;
  private final Agenda agenda;
  private final Commands commands;
  private final ByteBudget budget;
  private final Run run;
  private final List<TableName> stale;
  private final boolean mends;
  private final Agenda.@Nullable Check check;

  /** Applies the subscription's commands. */
  public interface Commands {
    /**
     * Returns once the subscriber has all that committed up to a position. A report takes the place
     * of the usual one.
     */
    void applyUpTo(Position position, Consumer<Change> inFlight, Optional<Runnable> report)
        throws InterruptedException;

    void applyUntil(BooleanSupplier done) throws InterruptedException;
  }

  public Round(
      SnapshotFeed.Source source,
      Destination destination,
      Commands commands,
      ByteBudget budget,
      Run run) {
    this.source = source;
    this.destination = destination;
    this.agenda = destination.agenda();
    this.commands = commands;
    this.budget = budget;
    this.run = run;
    this.stale = agenda.frozen().stale();
    // A validation would only report what is about to be mended, so it waits.
    this.check = agenda.check().filter(it -> it.repair() || stale.isEmpty()).orElse(null);
    this.mends = check == null || check.repair();
  }

  public void run() throws InterruptedException {
    SnapshotOrder order = order();
    Instant deadline = Instant.now().plus(PATIENCE);
    Runnable waiting =
        () -> {
          report();
          if (!mends && Instant.now().isAfter(deadline)) {
            throw new Abandoned(
                "The publisher gave no snapshot within a minute. Look for a long transaction there, and in the Subscription's history.");
          }
        };
    try (SnapshotFeed feed = source.open(order, waiting);
        Spill inFlight = new Spill()) {
      SnapshotFeed.Opening opening = feed.opening(waiting);
      if (!mends) {
        feed.onSilence(
            SILENCE,
            () -> {
              throw new Abandoned("The publisher's snapshot has stalled. " + SEE_HISTORY);
            });
      }
      if (!destination.durable().position().isAfter(opening.position())) {
        meet(feed, opening, inFlight);
      }
    } catch (Abandoned e) {
      finish(List.of(), requireNonNull(check).status(), e.getMessage());
    }
    agenda.want(null);
    destination.commit();
  }

  /** A validation that cannot be made, which is no reason to stop replicating. */
  private static final class Abandoned extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Abandoned(String why) {
      super(why, null, false, false);
    }
  }

  /**
   * An order outlasts a restart, so that a fault that lasts does not have the publisher read again
   * and again.
   */
  private SnapshotOrder order() {
    List<TableName> remaining = check == null ? List.of() : check.remaining();
    List<TableName> tables =
        remaining == null
            ? null
            : Stream.concat(stale.stream(), remaining.stream()).distinct().toList();
    SnapshotOrder order =
        agenda
            .wanted()
            .filter(it -> it.generation() == source.generation())
            .orElseGet(() -> SnapshotOrder.fresh(tables, source.generation()));
    agenda.want(order);
    destination.commit();
    return order;
  }

  private void report() {
    if (mends) {
      run.initializing(
          check == null
              ? "Mending "
                  + stale.get(0)
                  + (stale.size() > 1 ? " and other tables" : "")
                  + ", whose changes the log does not have whole."
              : "Repairing.");
    } else if (run.lastFault().isEmpty()) {
      if (destination.durable().initialization() == null) {
        run.running();
      } else {
        run.initializing("Validating.");
      }
    }
  }

  private void meet(SnapshotFeed feed, SnapshotFeed.Opening opening, Spill inFlight)
      throws InterruptedException {
    List<Subject> wanted =
        opening.articles().stream()
            .filter(
                it -> !it.parts().isEmpty() && (stale.contains(it.name()) || isChecked(it.name())))
            .map(it -> Subject.of(it, destination.mapping(), isChecked(it.name())))
            .toList();
    List<TableName> names = wanted.stream().map(Subject::name).toList();
    try (Spill unsorted = new Spill()) {
      report();
      commands.applyUpTo(
          opening.position(),
          change -> {
            int index = names.indexOf(change.table().name());
            Row row = change.subject();
            if (index >= 0 && row != null) {
              unsorted.add(
                  new Spill.Entry(
                      index,
                      Spill.Side.IN_FLIGHT,
                      0,
                      0,
                      wanted
                          .get(index)
                          .from(change.table())
                          .apply(row.only(change.table().identity()))));
            }
          },
          mends ? Optional.of(this::report) : Optional.empty());
      List<Subject> subjects = wanted.stream().flatMap(it -> prepare(it).stream()).toList();
      destination.commit();
      int[] places =
          names.stream().mapToInt(subjects.stream().map(Subject::name).toList()::indexOf).toArray();
      unsorted.forEach(
          it -> {
            if (places[it.subject()] >= 0) {
              inFlight.add(new Spill.Entry(places[it.subject()], it.side(), 0, 0, it.row()));
            }
          });
      try (Findings findings = new Findings(subjects, mends)) {
        if (compare(feed, opening, subjects, inFlight, findings)) {
          conclude(feed.order(), opening, names, findings);
        }
      }
    }
  }

  private boolean isChecked(TableName table) {
    return check != null && check.covers(table);
  }

  /** Brings a table to the snapshot's layout, if it can be compared in this round. */
  private Optional<Subject> prepare(Subject subject) {
    Schemas schemas = destination.schemas();
    TableName name = subject.name();
    if (!mends) {
      return schemas.admit(subject.layout(), () -> {}) ? Optional.of(subject) : Optional.empty();
    }
    if (!destination.schema().exists(subject.target().name())
        || (schemas.knowsRoster() && !schemas.owns(name))) {
      agenda.load(name);
    }
    if (agenda.frozen().toLoad().contains(name)) {
      return Optional.empty();
    }
    // Its layout is about to say that it is up to date.
    agenda.mend(List.of(name));
    List<String> before = storedColumns(subject);
    schemas.align(subject.layout());
    if (subject.counted()) {
      destination.shares().takeOver(name);
    }
    return Optional.of(
        subject.withAdded(
            storedColumns(subject).stream().filter(it -> !before.contains(it)).toList()));
  }

  private List<String> storedColumns(Subject subject) {
    return destination.schema().describe(subject.target().name()).stream()
        .map(Column::name)
        .toList();
  }

  /**
   * Returns false if it had to give way. Commands go on meanwhile, where the subscriber can be read
   * as it was.
   */
  private boolean compare(
      SnapshotFeed feed,
      SnapshotFeed.Opening opening,
      List<Subject> subjects,
      Spill inFlight,
      Findings findings)
      throws InterruptedException {
    SubscriberView view = destination.view();
    // Whoever has rows in the view has made its claim by now.
    List<Share> shares;
    try {
      shares = subjects.stream().map(it -> destination.shares().of(it.name())).toList();
    } catch (RuntimeException e) {
      view.close();
      throw e;
    }
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              try (ByteBudget.Lease lease = budget.lease();
                  Tally tally =
                      new Tally(
                          run,
                          mends ? Pass.Kind.Repair : Pass.Kind.Validation,
                          subjects.stream().map(Subject::name))) {
                new Comparison(feed, opening, subjects, lease, tally)
                    .run(view, shares, inFlight, findings);
              }
            },
            true);
    Thread thread = Threads.start(Thread.currentThread().getName() + " comparison", task);
    Runnable cancel =
        () -> {
          task.cancel(true);
          view.close();
        };
    try {
      if (!mends && view.isFixed()) {
        destination.schemas().onAlter(cancel);
        commands.applyUntil(() -> task.isDone() || agenda.anyIsFrozen());
        if (!task.isDone() || task.isCancelled()) {
          return false;
        }
      }
      return task.get();
    } catch (ExecutionException e) {
      if (!mends
          && e.getCause() instanceof ReplicationException failed
          && failed.fault().severity() != Fault.Severity.TRANSIENT) {
        throw new Abandoned(failed.fault().message(false));
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      destination.schemas().onAlter(() -> {});
      cancel.run();
      awaitEnd(thread);
    }
  }

  /** It has the feed and the files, which are about to be closed. */
  private static void awaitEnd(Thread thread) {
    boolean interrupted = Thread.interrupted();
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** The mended rows, the position that they are at and the result all commit together. */
  private void conclude(
      SnapshotOrder order,
      SnapshotFeed.Opening opening,
      List<TableName> published,
      Findings findings) {
    for (TableName table : findings.withDoubtfulOverwritten()) {
      destination
          .shares()
          .keyTaken(table)
          .ifPresent(
              fault -> {
                throw fault.exception();
              });
    }
    findings
        .finished()
        .forEach(it -> destination.shares().compared(it, mends, findings.leftRowsOf(it)));
    if (check != null) {
      List<TableName> asked = check.remaining() == null ? published : check.remaining();
      List<TableName> remaining =
          asked.stream()
              .filter(
                  it ->
                      (published.contains(it) || !order.covers(it))
                          && !findings.finished().contains(it))
              .toList();
      Validation status = findings.addTo(check.status(), opening.position());
      if (!mends
          && !remaining.isEmpty()
          && findings.finished().isEmpty()
          && agenda.countFruitless() >= FRUITLESS_ROUNDS) {
        finish(
            List.of(),
            status,
            remaining.get(0)
                + " could not be read in "
                + FRUITLESS_ROUNDS
                + " snapshots. "
                + SEE_HISTORY);
      } else {
        finish(
            remaining,
            status,
            asked.stream()
                .filter(
                    it ->
                        check.status().position() == null
                            && order.covers(it)
                            && !published.contains(it))
                .findFirst()
                .map(it -> it + " is not published. Name a table as the publisher has it.")
                .orElse(null));
      }
    }
    if (mends) {
      findings.mend(destination, opening.position());
      List<TableName> gone =
          stale.stream().filter(it -> order.covers(it) && !published.contains(it)).toList();
      gone.forEach(destination.schemas()::lapse);
      List<TableName> done = Stream.concat(findings.finished().stream(), gone.stream()).toList();
      agenda.thaw(done::contains);
      agenda.want(null);
      Bookmark bookmark = destination.durable();
      destination.commit(
          bookmark.withInitialization(
              Initialization.standingAt(
                      opening.position(), done, Initialization.of(bookmark).orElse(null))
                  .toText()));
    }
  }

  private void finish(List<TableName> remaining, Validation status, @Nullable String failure) {
    agenda.check(
        new Agenda.Check(mends, remaining, remaining.isEmpty() ? status.ended(failure) : status));
  }
}
