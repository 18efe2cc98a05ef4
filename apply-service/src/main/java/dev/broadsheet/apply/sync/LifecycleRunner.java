package dev.broadsheet.apply.sync;

import dev.broadsheet.apply.lifecycle.Lifecycle;
import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.lifecycle.State;
import dev.broadsheet.apply.lifecycle.Step;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.stream.Applier;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.apply.stream.CommandFeed;
import dev.broadsheet.runtime.kafka.TopicReader;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Takes the steps that {@link Lifecycle} decides on, for one session: the stream of any kind of
 * subscription, or a sync worker.
 */
public final class LifecycleRunner {
  private static final Duration IDLE = Duration.ofSeconds(5);
  private static final Duration ALERT = Duration.ofMillis(100);

  private final PublicationTopics source;
  private final ApplySession session;
  private final Work work;
  private final CommandFeed.Listener listener;
  private final Clock clock;
  private boolean sending;

  /** What the steps are for one kind of session. */
  public interface Work {
    /** Called between transactions, before each decision. */
    Situation situation();

    /** Called after each decision has been committed. */
    default void decided(State state) {}

    void copy(Sync sync) throws InterruptedException;

    /** Never asked of a sink that cannot be compared. */
    default void repair(Sync sync, Commands commands) throws InterruptedException {
      throw new IllegalStateException("this sink cannot be compared");
    }

    /** Asked only when the situation says that they are due. */
    default void updateObjects() {}

    /** Never asked of a sink that has no tables. */
    default void updateDefinitions(boolean builds) {}

    Applier applier();

    /**
     * Does whatever else has to be done between transactions. Returns whether more of that is left.
     */
    default boolean between() {
      return false;
    }

    /** Whether that should be called often, even while no commands come. */
    boolean isAlert();

    /** Whether the session is to end here, between two transactions. */
    default boolean isOver() {
      return false;
    }
  }

  /** Applies the session's commands. */
  @FunctionalInterface
  public interface Commands {
    /** The condition is asked between transactions. */
    void applyUntil(BooleanSupplier done) throws InterruptedException;
  }

  public LifecycleRunner(
      PublicationTopics source,
      ApplySession session,
      Work work,
      CommandFeed.Listener listener,
      Clock clock) {
    this.source = source;
    this.session = session;
    this.work = work;
    this.listener = listener;
    this.clock = clock;
  }

  /**
   * Runs until it fails, is interrupted or is over; or, on a schedule, until nothing is due, and
   * then returns when something is.
   */
  public Optional<Instant> run() throws InterruptedException {
    while (true) {
      Step step = decide();
      work.decided(session.lifecycle().state());
      if (work.isOver()) {
        return Optional.empty();
      } else if (step instanceof Step.Sleep sleep) {
        return Optional.of(sleep.until());
      } else if (step instanceof Step.Copy copy) {
        work.copy(copy.sync());
      } else if (step instanceof Step.Repair repair) {
        work.repair(repair.sync(), done -> follow(feed -> done.getAsBoolean(), () -> ALERT));
      } else if (step instanceof Step.UpdateDefinitions update) {
        work.updateDefinitions(update.builds());
      } else if (step instanceof Step.UpdateObjects) {
        work.updateObjects();
      } else if (step instanceof Step.CatchUp) {
        catchUp();
      } else {
        follow(feed -> !continues(step) || work.isOver(), () -> work.isAlert() ? ALERT : IDLE);
      }
    }
  }

  /** Commits what the session has begun with, and the first decision, without starting any work. */
  public void begin() {
    decide();
    session.commit();
  }

  private Step decide() {
    Situation situation = work.situation();
    State stored = session.lifecycle().state();
    Lifecycle.Decision decision = Lifecycle.next(stored, situation);
    if (!decision.state().equals(stored)) {
      session.lifecycle().store(decision.state());
      int workers = Integer.compare(decision.state().workers().size(), stored.workers().size());
      session.commit(
          session.durable(),
          !situation.finished().isEmpty() ? "joined" : workers > 0 ? "assigned" : "decided");
    }
    return decision.step();
  }

  private boolean continues(Step step) {
    sending = work.between();
    Step next = decide();
    work.decided(session.lifecycle().state());
    return next.equals(step);
  }

  private void catchUp() throws InterruptedException {
    Instant began = clock.instant();
    long end = source.topics().end(source.commands());
    boolean[] reached = {false};
    follow(
        feed -> {
          if (!continues(new Step.CatchUp())) {
            return true;
          }
          reached[0] =
              !sending && feed.hasReached(end) && session.lifecycle().state().allAreStreaming();
          return reached[0];
        },
        () -> ALERT);
    if (reached[0]) {
      session.lifecycle().store(session.lifecycle().state().syncedAt(began));
      session.commit();
    }
  }

  private void follow(Predicate<CommandFeed> done, Supplier<Duration> wait)
      throws InterruptedException {
    Applier applier = work.applier();
    try (TopicReader reader = source.topics().follower(source.commands())) {
      CommandFeed feed = new CommandFeed(reader, applier, listener);
      feed.follow(() -> done.test(feed), wait);
    }
  }
}
