package dev.broadsheet.apply.report;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.progress.Pass;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Counts the way through a snapshot's tables, and shows it until it is closed. */
public final class PassCounter implements AutoCloseable {
  private static final long EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** A rate over less time than this says little. */
  private static final long SHORTEST_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Reporter reporter;
  private final Pass.Kind kind;
  private final Map<TableName, TableName> articles;
  private final Map<String, Long> estimates;
  private final Map<TableName, Pass.Part> parts = new LinkedHashMap<>();
  private long shown;
  private long firstRows;
  private long firstAt;

  /**
   * Takes the article of each table or partition that is counted, and the articles' likely sizes.
   */
  PassCounter(
      Reporter reporter,
      Pass.Kind kind,
      Map<TableName, TableName> articles,
      Map<String, Long> estimates) {
    this.reporter = reporter;
    this.kind = kind;
    this.articles = articles;
    this.estimates = estimates;
    articles.keySet().forEach(it -> parts.put(it, new Pass.Part(it.toString(), 0, false)));
    show();
  }

  public void count(TableName table, long rows, boolean finished) {
    parts.put(table, new Pass.Part(table.toString(), rows, finished));
    if (System.nanoTime() - shown > EVERY_NANOS) {
      show();
    }
  }

  /** For when the next count may be long in coming. */
  public Pass show() {
    Map<TableName, Long> rows = rowsByArticle();
    Long expected = expected(rows);
    long read = rows.values().stream().mapToLong(Long::longValue).sum();
    Pass pass = Pass.of(kind, parts.values(), expected, secondsLeft(read, expected));
    reporter.show(pass, kind == Pass.Kind.Validation ? Map.of() : rows, estimates);
    shown = System.nanoTime();
    return pass;
  }

  /** With their rows. */
  public Map<TableName, Long> finishedArticles() {
    Map<TableName, Long> rows = rowsByArticle();
    rows.keySet().removeAll(unfinishedArticles());
    return rows;
  }

  private Map<TableName, Long> rowsByArticle() {
    Map<TableName, Long> rows = new HashMap<>();
    parts.forEach(
        (name, part) -> rows.merge(articles.getOrDefault(name, name), part.rows(), Long::sum));
    return rows;
  }

  private Set<TableName> unfinishedArticles() {
    return parts.entrySet().stream()
        .filter(it -> !it.getValue().finished())
        .map(it -> articles.getOrDefault(it.getKey(), it.getKey()))
        .collect(toSet());
  }

  private @Nullable Long expected(Map<TableName, Long> rows) {
    Map<TableName, Long> all = new HashMap<>(rows);
    for (TableName article : unfinishedArticles()) {
      Long estimate = estimates.get(article.toString());
      if (estimate == null) {
        return null;
      }
      all.merge(article, estimate, Math::max);
    }
    return all.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The rate counts from the first rows, since a resumed copy begins with many. */
  private @Nullable Long secondsLeft(long read, @Nullable Long expected) {
    long now = System.nanoTime();
    if (firstRows == 0) {
      firstRows = read;
      firstAt = now;
    }
    return expected == null
            || expected <= read
            || read <= firstRows
            || now - firstAt < SHORTEST_NANOS
        ? null
        : Long.valueOf(Math.round((now - firstAt) / 1e9 * (expected - read) / (read - firstRows)));
  }

  @Override
  public void close() {
    show();
    reporter.show(null, Map.of(), Map.of());
  }
}
