package dev.broadsheet.sqlserver.trigger;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.ChecksumWatch;
import dev.broadsheet.sqlserver.catalog.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Compares the catalog's row counts with those that the queue leads to, which reads no table. So a
 * bulk load is found before a later change to one of its rows is passed on, at which subscribers
 * would stop.
 *
 * <p>The catalog's count is approximate and includes open transactions, so a difference only has
 * the table compared with its checksum. That may take a tenth of the time.
 */
final class RowCounts {
  private static final int LOOKS = 3;
  private static final int TABLES_PER_QUERY = 200;
  private static final int REST_PER_READING = 10;
  private static final long CREDIT_NANOS = TimeUnit.SECONDS.toNanos(60);

  private final Sealer sealer;
  private final ChecksumWatch watch;

  /** When the readings so far will have had their rest. */
  private long rested = System.nanoTime();

  RowCounts(Sealer sealer, ChecksumWatch watch) {
    this.sealer = sealer;
    this.watch = watch;
  }

  /** Throws {@link StreamOutdated} if one of some tables needs a new capture period. */
  void check(List<Articles.Article> tables) {
    if (tables.isEmpty() || rested - System.nanoTime() > CREDIT_NANOS) {
      return;
    }
    List<Articles.Article> suspects =
        sealer.locker().unlessLocked(() -> suspects(tables)).orElse(List.of());
    if (!suspects.isEmpty()) {
      long began = System.nanoTime();
      watch.verify(sealer.session(), suspects);
      rested =
          (rested - began > 0 ? rested : began) + REST_PER_READING * (System.nanoTime() - began);
    }
  }

  /**
   * Writers move both numbers while they are read, so one has only to lie between two of the other.
   */
  private List<Articles.Article> suspects(List<Articles.Article> tables) {
    List<Articles.Article> left = new ArrayList<>(tables);
    Map<Integer, Long> latest = catalog(left);
    for (int look = 0; look < LOOKS && !left.isEmpty(); look++) {
      Map<Integer, Long> before = latest;
      Map<Integer, Long> expected = expected(left);
      left.removeIf(
          it -> Objects.equals(expected.get(it.shape().id()), before.get(it.shape().id())));
      Map<Integer, Long> after = catalog(left);
      left.removeIf(
          it -> {
            int id = it.shape().id();
            long rows = expected.getOrDefault(id, 0L);
            return Long.signum(rows - before.getOrDefault(id, rows))
                    * Long.signum(rows - after.getOrDefault(id, rows))
                <= 0;
          });
      latest = after;
    }
    return left;
  }

  private Map<Integer, Long> catalog(List<Articles.Article> tables) {
    return Relation.rowCounts(sealer.locker(), tables.stream().map(it -> it.shape().id()).toList());
  }

  private Map<Integer, Long> expected(List<Articles.Article> tables) {
    UnqueuedWrites unqueued = new UnqueuedWrites(sealer.publication());
    Map<Integer, Long> rows = new HashMap<>();
    for (int from = 0; from < tables.size(); from += TABLES_PER_QUERY) {
      rows.putAll(
          numbers(
              tables.stream()
                  .skip(from)
                  .limit(TABLES_PER_QUERY)
                  .map(unqueued::expectedRows)
                  .collect(joining(" UNION ALL "))));
    }
    return rows;
  }

  private Map<Integer, Long> numbers(String query) {
    return sealer.locker().map(query, row -> row.getInt(1), row -> row.getLong(2));
  }
}
