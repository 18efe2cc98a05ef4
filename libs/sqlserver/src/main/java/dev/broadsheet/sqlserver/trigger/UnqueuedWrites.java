package dev.broadsheet.sqlserver.trigger;

import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.Checksums;
import dev.broadsheet.sqlserver.capture.UnseenWrites;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.RowHash;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Finds what fires no trigger: a bulk load without FIRE_TRIGGERS, and TRUNCATE or SWITCH where no
 * guard blocks them.
 *
 * <p>The checksum is the table's rows, less the new rows in its queue, plus the old ones. A write
 * that fires the trigger leaves that as it is, in any snapshot, and trimming adds what it deletes.
 * A guarded table can only gain rows unseen, so their count will do. Any other may be emptied and
 * loaded with as many, so its values are summed too.
 */
record UnqueuedWrites(UUID publication) implements UnseenWrites {
  private static final String SIGN = "CASE is_new WHEN 1 THEN 1 ELSE -1 END";

  @Override
  public Optional<String> subject(Shape table) {
    return Optional.of(canCancelOut(table) ? "values" : "count");
  }

  @Override
  public Checksums.Sum take(Session session, ArticleRecord enrolment, Shape table) {
    Checksums.Sum held =
        sum(session, table, Sql.name(table.name()), "1", it -> Sql.name(it.name()));
    Checksums.Sum queued = sum(session, table, rows(enrolment), SIGN, TableTrigger::column);
    return new Checksums.Sum(held.rows() - queued.rows(), held.digest() - queued.digest(), 0);
  }

  @Override
  public boolean fits(Session session, ArticleRecord enrolment, Shape table, Checksums.Sum stored) {
    return take(session, enrolment, table).equals(stored);
  }

  @Override
  public boolean canCancelOut(Shape table) {
    return !TableTrigger.canBeGuarded(table);
  }

  /** Takes in the queued rows that the session's transaction is about to delete. */
  void absorb(Session session, Articles.Article article, String condition, Object... parameters) {
    Checksums.Sum leaving =
        sum(
            session,
            article.shape(),
            rows(article.enrolment()) + " WHERE " + condition,
            SIGN,
            TableTrigger::column,
            parameters);
    if (leaving.rows() != 0 || leaving.digest() != 0) {
      session.perform(
          "UPDATE broadsheet.table_checksum SET row_count = row_count + ?, digest = digest + ? WHERE publication = ? AND table_id = ?",
          leaving.rows(),
          leaving.digest(),
          publication,
          article.shape().id());
    }
  }

  /**
   * A query for a table's id, and the rows that it should have if all that is under way commits.
   */
  String expectedRows(Articles.Article article) {
    return "SELECT table_id, row_count + (SELECT COALESCE(SUM(CAST(%s AS bigint)), 0) FROM %s WITH (READUNCOMMITTED)) FROM broadsheet.table_checksum WHERE publication = '%s' AND table_id = %d"
        .formatted(SIGN, rows(article.enrolment()), publication, article.shape().id());
  }

  /** A row's hash is cut to 32 bits, so that the sum cannot overflow. */
  private Checksums.Sum sum(
      Session session,
      Shape table,
      String from,
      String sign,
      Function<Field, String> column,
      Object... parameters) {
    String weight = "CAST(" + sign + " AS bigint)";
    String digest =
        canCancelOut(table)
            ? "SUM("
                + weight
                + " * ("
                + RowHash.of(
                    table.travelling().stream()
                        .map(it -> new RowHash.Value(column.apply(it), it.type()))
                        .toList())
                + " % 2147483647))"
            : "0";
    return session
        .query(
            "SELECT SUM(" + weight + "), " + digest + " FROM " + from,
            row -> new Checksums.Sum(row.getLong(1), row.getLong(2), 0),
            parameters)
        .get(0);
  }

  static String rows(ArticleRecord enrolment) {
    return "broadsheet." + Sql.name(enrolment.source() + "_rows");
  }
}
