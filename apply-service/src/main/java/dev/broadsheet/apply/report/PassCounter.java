package dev.broadsheet.apply.report;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.progress.Pass;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Counts the way through a snapshot's tables, and shows it until it is closed. */
public final class PassCounter implements AutoCloseable {
  private static final long EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Reporter reporter;
  private final Pass.Kind kind;
  private final Map<TableName, TableName> articles;
  private final Map<String, Long> estimates;
  private final Map<TableName, Pass.Part> parts = new LinkedHashMap<>();
  private long shown;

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
    Map<TableName, Long> rows = new HashMap<>();
    parts.forEach(
        (name, part) -> rows.merge(articles.getOrDefault(name, name), part.rows(), Long::sum));
    Pass pass = Pass.of(kind, parts.values());
    reporter.show(pass, kind == Pass.Kind.Validation ? Map.of() : rows, estimates);
    shown = System.nanoTime();
    return pass;
  }

  @Override
  public void close() {
    show();
    reporter.show(null, Map.of(), Map.of());
  }
}
