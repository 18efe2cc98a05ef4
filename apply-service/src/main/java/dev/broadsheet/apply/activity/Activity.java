package dev.broadsheet.apply.activity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.resources.Conflict;
import dev.broadsheet.resources.TableActivity;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What all of a subscription's sessions have committed, by table. Any thread may call it.
 *
 * <p>Storing it in every commit would cost more than the commit's own rows, so it is stored every
 * few seconds. It outlasts the subscription's attempts, and so only a process that ends loses those
 * seconds.
 */
public final class Activity {
  public static final String RECORD = "activity";

  private static final Duration STORE_EVERY = Duration.ofSeconds(5);
  private static final Duration PER_TABLE = Duration.ofMillis(10);
  private static final int TABLE_BYTES = 300;
  private static final int MOST_BYTES = 850_000;
  private static final Duration RATE_STEP = Duration.ofSeconds(30);

  private final Map<String, TableActivity> tables = new HashMap<>();
  private List<Conflict> conflicts = List.of();
  private long commits;
  private long storedCommits;
  private boolean resultsWait;
  private Instant storedAt = Instant.MIN;
  private @Nullable Mark older;
  private @Nullable Mark newer;

  /**
   * Its stored form.
   *
   * @param commits how many have added to it, which tells the later of two
   * @param conflicts the newest first
   */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Stored(long commits, Map<String, TableActivity> tables, List<Conflict> conflicts) {}

  /** The tables as they were at a time from which rates are measured. */
  private record Mark(Instant at, Map<String, TableActivity> tables) {}

  /** Takes what the subscriber has, unless this process knows of later commits. */
  public synchronized void resume(Optional<Stored> stored, Instant now) {
    storedCommits = stored.map(Stored::commits).orElse(0L);
    if (stored.isPresent() && storedCommits > commits) {
      commits = storedCommits;
      tables.clear();
      tables.putAll(stored.get().tables());
      conflicts = stored.get().conflicts();
      newer = null;
    }
    if (newer == null) {
      newer = new Mark(now, Map.copyOf(tables));
      older = newer;
    }
  }

  /** What the stream is to store with a transaction, if that is due. */
  public synchronized Optional<Stored> due(SessionActivity open, Instant now) {
    boolean late = storedAt.plus(STORE_EVERY).plus(pause()).isBefore(now);
    if ((open.isEmpty() && commits == storedCommits)
        || !(late || resultsWait || open.hasResults())) {
      return Optional.empty();
    }
    Map<String, TableActivity> next = new HashMap<>(tables);
    open.addTo(next);
    trim(next);
    return Optional.of(new Stored(commits + (open.isEmpty() ? 0 : 1), next, conflictsWith(open)));
  }

  /**
   * Takes what a transaction has done, once that has committed. Returns whether that is anything.
   */
  public synchronized boolean add(SessionActivity committed) {
    if (committed.isEmpty()) {
      return false;
    }
    committed.addTo(tables);
    conflicts = conflictsWith(committed);
    resultsWait |= committed.hasResults();
    commits++;
    return true;
  }

  public synchronized void stored(Stored record, Instant now) {
    storedCommits = record.commits();
    storedAt = now;
    resultsWait &= commits > storedCommits;
  }

  /** Each table that has had any, with its rate. */
  public synchronized Map<String, TableActivity> tables(Instant now) {
    if (newer == null || newer.at().plus(RATE_STEP).isBefore(now)) {
      older = newer;
      newer = new Mark(now, Map.copyOf(tables));
    }
    Mark from = requireNonNullElse(older, newer);
    double seconds = Math.max(1, Duration.between(from.at(), now).toMillis() / 1000.0);
    Map<String, TableActivity> all = new HashMap<>(tables);
    all.replaceAll(
        (name, it) -> {
          long changes =
              it.changes() - from.tables().getOrDefault(name, TableActivity.NONE).changes();
          return changes <= 0 ? it : it.at(Math.ceil(changes * 100 / seconds) / 100);
        });
    return all;
  }

  public synchronized List<Conflict> conflicts() {
    return conflicts;
  }

  /**
   * How much longer to wait between two copies of it, which cost more the more tables there are.
   */
  public synchronized Duration pause() {
    return PER_TABLE.multipliedBy(tables.size());
  }

  /** A subscription that sends to a topic stores it in one Kafka record. */
  private static void trim(Map<String, TableActivity> tables) {
    Comparator<TableActivity> worstFirst =
        Comparator.comparing((TableActivity it) -> !it.differs())
            .thenComparingLong(it -> -it.changes());
    int bytes = 0;
    for (String name :
        tables.entrySet().stream()
            .sorted(Map.Entry.comparingByValue(worstFirst))
            .map(Map.Entry::getKey)
            .toList()) {
      bytes += TABLE_BYTES + name.getBytes(UTF_8).length;
      if (bytes > MOST_BYTES) {
        tables.remove(name);
      }
    }
  }

  private List<Conflict> conflictsWith(SessionActivity more) {
    return more.conflicts().isEmpty()
        ? conflicts
        : Stream.concat(more.conflicts().stream(), conflicts.stream())
            .limit(Conflict.KEPT)
            .toList();
  }
}
