package dev.broadsheet.sqlserver.capture;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Compares a running publication's tables with their checksums. Reading them takes about a
 * hundredth of the time, whatever their size, and changes go on meanwhile.
 */
public final class ChecksumWatch {
  private static final int REST_PER_READING = 100;
  private static final Duration LEAST_REST = Duration.ofSeconds(10);

  private final Sessions sessions;
  private final Checksums checksums;
  private final UnseenWrites unseen;
  private final Articles articles;
  private @Nullable CompletableFuture<Reading> running;
  private boolean started;
  private final Set<Integer> compared = new HashSet<>();
  private boolean verified;
  private Instant nextTry = Instant.EPOCH;

  /** Has the ids of the tables that were compared, which a locked one is not. */
  private record Reading(List<Articles.Article> differing, Set<Integer> compared, Duration took) {}

  public ChecksumWatch(
      Sessions sessions, Checksums checksums, UnseenWrites unseen, Articles articles) {
    this.sessions = sessions;
    this.checksums = checksums;
    this.unseen = unseen;
    this.articles = articles;
  }

  /** When to read again, after a reading that took some time. */
  private static Instant next(Duration took) {
    return Instant.now()
        .plus(Collections.max(List.of(LEAST_REST, took.multipliedBy(REST_PER_READING))));
  }

  /** Counts the taking of checksums as a reading, unless an earlier one has set the time. */
  public static void taken(Checksums checksums, Duration took) {
    if (checksums.due().equals(Instant.EPOCH)) {
      checksums.due(next(took));
    }
  }

  /**
   * Throws {@link StreamOutdated} if a table needs a new capture period. Its caller has audited the
   * articles.
   */
  public void audit() {
    audit(false);
  }

  /** As {@link ChangeStream#hasVerified}. */
  public boolean hasVerified() {
    if (!verified && (running == null ? Instant.now().isAfter(nextTry) : running.isDone())) {
      audit(true);
    }
    return verified;
  }

  private void audit(boolean atOnce) {
    List<Articles.Article> watched =
        articles.all().stream().filter(it -> unseen.subject(it.shape()).isPresent()).toList();
    if (watched.isEmpty()) {
      verified = true;
      return;
    }
    Map<Integer, String> stamps = checksums.stamps();
    for (Articles.Article article : watched) {
      if (Checksums.isMissing(stamps, unseen, article.shape())) {
        throw new StreamOutdated(article.shape().name() + " has no checksum that it fits");
      }
    }
    CompletableFuture<Reading> reading = running;
    if (reading == null && (atOnce || Instant.now().isAfter(checksums.due()))) {
      List<Articles.Article> wanted =
          watched.stream().filter(it -> !atOnce || !compared.contains(it.shape().id())).toList();
      // A run on a schedule may be over before another thread has an answer.
      reading =
          started
              ? CompletableFuture.supplyAsync(() -> read(wanted), ChecksumWatch::inBackground)
              : CompletableFuture.completedFuture(read(wanted));
    }
    started = true;
    running = reading;
    if (reading != null && reading.isDone()) {
      running = null;
      Reading result = outcome(reading);
      compared.addAll(result.compared());
      verified = watched.stream().allMatch(it -> compared.contains(it.shape().id()));
      nextTry = Instant.now().plus(LEAST_REST);
      report(result.differing(), () -> checksums.due(next(result.took())));
    }
  }

  /** Reads some tables now, in a session that uses snapshots. Throws as {@link #audit} does. */
  public void verify(Session session, List<Articles.Article> tables) {
    report(read(session, tables).differing(), () -> {});
  }

  private void report(List<Articles.Article> differing, Runnable recorded) {
    differing.forEach(it -> checksums.invalidate(it.shape().id()));
    recorded.run();
    if (!differing.isEmpty()) {
      throw new StreamOutdated(
          differing.stream().map(it -> it.shape().name().toString()).collect(joining(", "))
              + " had writes that the capture method does not record, and will be resynchronised",
          verified);
    }
  }

  private Reading read(List<Articles.Article> tables) {
    try (Session session = sessions.open()) {
      session.useSnapshots();
      return read(session, tables);
    }
  }

  /** A table that an open transaction has truncated or altered is left for next time. */
  private Reading read(Session session, List<Articles.Article> tables) {
    long began = System.nanoTime();
    Set<Integer> read = new HashSet<>();
    Checksums seen = new Checksums(session, checksums.publication());
    List<Articles.Article> differing = new ArrayList<>();
    for (Articles.Article table : tables) {
      Optional<Boolean> differs = session.unlessLocked(() -> seen.differs(unseen, table));
      differs.ifPresent(any -> read.add(table.shape().id()));
      if (differs.orElse(false)) {
        differing.add(table);
      }
      session.commit();
    }
    return new Reading(differing, read, Duration.ofNanos(System.nanoTime() - began));
  }

  /** Closing the publisher cuts the thread's session, which ends it. */
  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, Thread.currentThread().getName() + " checksums");
    thread.setDaemon(true);
    thread.start();
  }

  private static Reading outcome(CompletableFuture<Reading> reading) {
    try {
      return reading.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
