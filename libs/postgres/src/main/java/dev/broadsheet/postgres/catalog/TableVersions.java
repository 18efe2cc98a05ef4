package dev.broadsheet.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.value.RowForms;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the log does not say of a table: which column is which, and what old rows were given.
 */
public final class TableVersions {
  /** A frame has to hold a definition whole. */
  private static final int LONGEST_FILL = 200;

  /**
   * A partitioned table has no file, and its partitions are not followed; so any change counts as a
   * rewrite.
   */
  private static final String STAMPS =
      """
      SELECT c.oid, CASE c.relkind WHEN 'p' THEN a.stamp ELSE c.relfilenode::text END, a.stamp, c.relnatts
      FROM pg_class c, LATERAL (
        SELECT left(md5(coalesce(string_agg(xmin::text, ',' ORDER BY attnum), '')), 12) AS stamp
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) a
      WHERE c.oid = ANY (?::oid[])
      """;

  private static final String COLUMNS =
      """
      SELECT attnum, attname, attnotnull, attgenerated = '',
        CASE WHEN atthasmissing THEN convert_to(array_to_string(attmissingval, ''), getdatabaseencoding()) END,
        atttypid, atttypmod, format_type(atttypid, atttypmod)
      FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
        AND (attgenerated = '' OR (attgenerated = 's' AND ?)) ORDER BY attnum
      """;

  private TableVersions() {}

  /** The part of a version that is cheap to read, and changes whenever the rest does. */
  public record Stamp(long oid, String storage, String definition, int lastId) {}

  public static Map<Long, Stamp> stamps(Session session, long[] oids) {
    return session
        .query(
            STAMPS,
            row -> new Stamp(row.getLong(1), row.getString(2), row.getString(3), row.getInt(4)),
            (Object) oids)
        .stream()
        .collect(Collectors.toMap(Stamp::oid, it -> it));
  }

  /**
   * An article's version, as of one moment.
   *
   * @param logsOldRows whether its replica identity is the whole row
   */
  public static TableVersion of(
      Session session, long article, String capturePeriod, boolean logsOldRows, boolean exact) {
    Stamp stamp = stamps(session, new long[] {article}).get(article);
    if (stamp == null) {
      return TableVersion.UNKNOWN;
    }
    List<Stored> stored = session.query(COLUMNS, Stored::read, article, session.version() >= 18);
    List<TableVersion.ColumnVersion> columnVersions =
        stored.stream().map(it -> columnVersion(session, it, logsOldRows)).toList();
    // The same stored money is another amount under another lc_monetary.
    String currency =
        RowForms.of(session, stored.stream().map(Stored::column).toList()).hasMoney()
            ? " money " + session.currency().digits()
            : "";
    return stamp.equals(stamps(session, new long[] {article}).get(article))
        ? new TableVersion(
            Long.toString(article),
            capturePeriod + currency,
            stamp.storage(),
            stamp.definition(),
            columnVersions,
            stamp.lastId(),
            exact,
            false,
            false)
        : of(session, article, capturePeriod, logsOldRows, exact);
  }

  /**
   * Unless the table was rewritten, rows older than a column have its missing value, or else NULL.
   */
  private static TableVersion.ColumnVersion columnVersion(
      Session session, Stored stored, boolean logsOldRows) {
    byte[] missing = stored.missing();
    Optional<TableVersion.Fill> fill =
        missing == null
            ? Optional.of(new TableVersion.Fill(null))
            : fill(session, stored.column(), missing);
    return new TableVersion.ColumnVersion(
        stored.id(),
        stored.column().name(),
        stored.required(),
        logsOldRows,
        stored.written() ? fill.orElse(null) : null);
  }

  private static Optional<TableVersion.Fill> fill(Session session, Column column, byte[] missing) {
    Row row = RowForms.of(session, List.of(column)).fromStored(new byte[][] {missing});
    return Optional.ofNullable(row.get(0))
        .filter(RowText::isUtf8)
        .map(it -> new String(it, UTF_8))
        .filter(it -> it.length() <= LONGEST_FILL)
        .map(
            it ->
                new TableVersion.Fill(
                    column.type().kind() == TypeKind.BINARY ? it.substring(2) : it));
  }

  /**
   * Takes whether it is not generated, and its missing value as text in the database's encoding.
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Stored(
      int id, Column column, boolean required, boolean written, byte @Nullable [] missing) {
    static Stored read(ResultSet row) throws SQLException {
      ColumnType type = ColumnTypes.of(row.getLong(6), row.getInt(7), row.getString(8));
      return new Stored(
          row.getInt(1),
          new Column(row.getString(2), type),
          row.getBoolean(3),
          row.getBoolean(4),
          row.getBytes(5));
    }
  }
}
