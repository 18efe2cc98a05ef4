package dev.broadsheet.postgres.publisher;

import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Span;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import dev.broadsheet.postgres.session.SqlFaults;
import dev.broadsheet.postgres.value.CopyCursor;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a table for reading: by its pages, which needs no key and reads the file in order.
 *
 * <p>An update may move a row to a page that has already been read, and the log then lacks the
 * large values that it left alone. So a table that has such values is split by its key, which no
 * such update changes.
 *
 * @param pages of the table's own file
 * @param outOfLine pages of its large values
 */
record TableSpans(Table part, long oid, long file, long pages, long outOfLine, long rows) {
  private static final long FEWEST_PAGES = 16;
  private static final long MOST_PAGES = 2048;

  /**
   * The rows of a table in pg_class. Where no analysis has seen any, the count of its writes stands
   * in. That is lost in a crash, and the result is then negative.
   */
  static final String ROWS =
      """
      CASE WHEN reltuples > 0 THEN reltuples::bigint
        WHEN coalesce(pg_relation_size(oid), 0) = 0 THEN 0
        ELSE coalesce(nullif(pg_stat_get_live_tuples(oid), 0), -1) END""";

  private static final String SIZE =
      """
      SELECT coalesce(relfilenode, 0), coalesce(pg_relation_size(oid), 0) / current_setting('block_size')::int,
        coalesce(pg_relation_size(nullif(reltoastrelid, 0)), 0) / current_setting('block_size')::int, %s
      FROM pg_class WHERE oid = ?::oid
      """
          .formatted(ROWS);

  /** The first is as of the snapshot, the second as of now. */
  private static final String SAME_FILE =
      "(SELECT relfilenode = pg_relation_filenode(?::regclass) FROM pg_class WHERE oid = ?::oid)";

  /** A query finds its columns by the names of now, which could give one another's values. */
  private static final String COLUMN_RENAMED =
      """
      EXISTS (SELECT FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
        AND attname::text IS DISTINCT FROM (pg_identify_object_as_address('pg_class'::regclass, attrelid, attnum)).object_names[3])
      """;

  private static final Set<String> NOT_FOUND = Set.of("42P01", "3F000");

  /**
   * The key's first column, if its values are ordered by built-in operators and have a text form
   * that reads back as it is.
   */
  private static final Set<TypeKind> ORDERED =
      Set.of(
          TypeKind.INTEGER,
          TypeKind.DECIMAL,
          TypeKind.TEXT,
          TypeKind.UUID,
          TypeKind.DATE,
          TypeKind.TIMESTAMP,
          TypeKind.TIMESTAMP_WITH_OFFSET);

  static TableSpans of(Session session, Table part, long oid) {
    return session
        .query(
            SIZE,
            row ->
                new TableSpans(
                    part, oid, row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)),
            oid)
        .get(0);
  }

  String order() {
    return leader().map(it -> "column " + it.name()).orElse("pages of " + file);
  }

  OptionalLong estimate() {
    return rows < 0 ? OptionalLong.empty() : OptionalLong.of(rows);
  }

  List<Span> split(Session session, Span span, int readers) {
    long step = Snapshot.step(pages + outOfLine, readers, FEWEST_PAGES, MOST_PAGES);
    if (leader().isEmpty()) {
      long from = span.from() == null ? 0 : Long.parseLong(span.from());
      long to = span.to() == null ? pages : Long.parseLong(span.to());
      return span.splitAt(
          LongStream.iterate(from + step, it -> it < to, it -> it + step)
              .mapToObj(Long::toString)
              .toList());
    }
    lock(session);
    String key = Sql.name(leader().get().name());
    // In hexadecimal, since the database may hold bytes that are no text to the driver.
    return span.splitAt(
        session.texts(
            "SELECT DISTINCT ON (k) encode(convert_to(k::text, getdatabaseencoding()), 'hex') FROM (SELECT "
                + key
                + " AS k, row_number() OVER (ORDER BY "
                + key
                + ") AS n, count(*) OVER () AS total FROM "
                + from(span)
                + ") keys WHERE n % greatest(1, total * ? / ?) = 0 ORDER BY k",
            step,
            pages + outOfLine));
  }

  void read(Session session, Span span, Consumer<Row> each) {
    lock(session);
    CopyCursor.read(session, part, from(span), each);
  }

  private String from(Span span) {
    return "ONLY "
        + Sql.name(part.storage())
        + " WHERE true"
        + bound(">=", span.from())
        + bound("<", span.to());
  }

  private String bound(String operator, @Nullable String bound) {
    return bound == null
        ? ""
        : leader()
            .map(
                it ->
                    " AND %s %s CAST(convert_from(decode(%s, 'hex'), getdatabaseencoding()) AS %s)"
                        .formatted(
                            Sql.name(it.name()),
                            operator,
                            Sql.literal(bound),
                            it.type().declaration()))
            .orElseGet(() -> " AND ctid %s '(%d,0)'".formatted(operator, Long.parseLong(bound)));
  }

  private Optional<Column> leader() {
    return part.key().stream()
        .limit(1)
        .map(part.columns()::get)
        .filter(it -> outOfLine > 0 && ORDERED.contains(it.type().kind()))
        .findFirst();
  }

  private void lock(Session session) {
    String table = Sql.name(part.storage());
    try {
      session.execute("LOCK TABLE ONLY " + table + " IN ACCESS SHARE MODE");
    } catch (ReplicationException e) {
      throw NOT_FOUND.contains(SqlFaults.state(e)) ? altered() : e;
    }
    if (!session.test(SAME_FILE, table, oid)) {
      throw Reason.TableRewritten.fault(
              part.storage()
                  + " was truncated or rewritten after the snapshot began, and would read as empty.",
              "The unfinished tables will be copied again.")
          .exception();
    }
    if (session.test(COLUMN_RENAMED, oid)) {
      throw altered();
    }
  }

  private ReplicationException altered() {
    return Reason.TableAltered.fault(
            part.storage()
                + " or one of its columns was renamed or dropped after the snapshot began.",
            "The unfinished tables will be copied again.")
        .exception();
  }
}
