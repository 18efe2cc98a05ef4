package dev.broadsheet.sqlserver.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.Gaps;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.capture.SplitUpdates;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Cursor;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.type.ValueReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the change tables themselves: the server's functions leave out {@code __$command_id}. */
final class ServerChangeTables implements ChangeTables {
  private static final String LSN = "CAST(? AS binary(10))";
  private static final String KEY =
      "c.[__$start_lsn], c.[__$command_id], c.[__$seqval], c.[__$operation]";

  private final Session session;
  private final Registry registry;
  private final Articles articles;
  private final Map<String, Known> known = new HashMap<>();

  private record Known(Shape shape, CapturedTable table, ValueReader reader, String select) {}

  ServerChangeTables(Session session, Registry registry, Articles articles) {
    this.session = session;
    this.registry = registry;
    this.articles = articles;
  }

  /** Throws unless every article's instance is there and has all its columns. */
  void verify() {
    articles.all().forEach(this::captured);
  }

  /** Says why a change table is missing, if a table or its instance has gone. */
  void explainMissing() {
    articles.requirePresent();
    known.clear();
    verify();
  }

  @Override
  public List<Commit> commits(Lsn after, int limit) {
    Instant now = Instant.now();
    // The times are the server's local ones, so only their age means anything here.
    return session.query(
        "SELECT TOP ("
            + limit
            + ") start_lsn, tran_end_time, GETDATE() FROM cdc.lsn_time_mapping WHERE start_lsn > "
            + LSN
            + " ORDER BY start_lsn",
        row -> {
          LocalDateTime ended = row.getObject(2, LocalDateTime.class);
          Duration age =
              ended == null
                  ? Duration.ZERO
                  : Duration.between(ended, row.getObject(3, LocalDateTime.class));
          return new Commit(Lsn.of(row.getBytes(1)), age.isNegative() ? now : now.minus(age));
        },
        (Object) after.bytes());
  }

  @Override
  public List<CapturedTable> changed(Lsn after, Lsn through) {
    List<Articles.Article> changed =
        articles.where(
            session,
            it ->
                "EXISTS (SELECT 1 FROM "
                    + Instance.changeTable(it.enrolment().source())
                    + " WHERE [__$start_lsn] > "
                    + LSN
                    + " AND [__$start_lsn] <= "
                    + LSN
                    + ")",
            after.bytes(),
            through.bytes());
    return articles.refreshed(changed).stream().map(this::captured).toList();
  }

  @Override
  public Page rows(
      CapturedTable table, ChangeRow.Key after, Reach reach, Lsn through, int limit, long bytes) {
    Known source = requireNonNull(known.get(table.instance()));
    byte[] commit = after.commit().bytes();
    byte[] sequence = after.sequence().bytes();
    String condition =
        switch (reach) {
          case SAME_COMMAND ->
              "c.[__$start_lsn] = @ AND c.[__$command_id] = ? AND c.[__$seqval] >= @ AND (c.[__$seqval] > @ OR c.[__$operation] > ?)";
          case SAME_COMMIT -> "c.[__$start_lsn] = @ AND c.[__$command_id] > ?";
          case LATER_COMMITS -> "c.[__$start_lsn] > @ AND c.[__$start_lsn] <= @";
        };
    Object[] parameters =
        switch (reach) {
          case SAME_COMMAND ->
              new Object[] {commit, after.command(), sequence, sequence, after.operation()};
          case SAME_COMMIT -> new Object[] {commit, after.command()};
          case LATER_COMMITS -> new Object[] {commit, through.bytes()};
        };
    Cursor<ChangeRow> cursor =
        session.cursor(
            "SELECT TOP ("
                + limit
                + ") "
                + source.select()
                + " WHERE "
                + condition.replace("@", LSN)
                + " ORDER BY "
                + KEY,
            row -> read(row, source),
            parameters);
    List<ChangeRow> rows = new ArrayList<>();
    long weight = 0;
    for (ChangeRow row = cursor.next(); row != null; row = cursor.next()) {
      rows.add(row);
      weight += SplitUpdates.weight(row.values());
      if (weight > bytes && rows.size() < limit) {
        cursor.abandon();
        return new Page(rows, false);
      }
    }
    return new Page(rows, rows.size() < limit);
  }

  private static ChangeRow read(ResultSet row, Known source) throws SQLException {
    Lsn commit = Lsn.of(row.getBytes(1));
    int command = row.getInt(2);
    if (row.wasNull()) {
      throw Gaps.unreadable(
          "a change to " + source.shape().name() + " at " + commit + " with no command id");
    }
    ChangeRow.Key key = new ChangeRow.Key(commit, command, Lsn.of(row.getBytes(3)), row.getInt(4));
    return new ChangeRow(
        key,
        requireNonNullElse(row.getBytes(5), new byte[0]),
        new Row(source.reader().read(row, 6)));
  }

  /** The catalog table is read, since the function gives zeros for an instance it may not see. */
  @Override
  public Optional<Purged> purged(Lsn needed) {
    Map<String, Lsn> raised =
        session.map(
            "SELECT capture_instance, start_lsn FROM cdc.change_tables WHERE start_lsn IS NULL OR start_lsn > "
                + LSN,
            row -> row.getString(1),
            row -> row.getBytes(2) == null ? Lsn.ZERO : Lsn.of(row.getBytes(2)),
            (Object) needed.bytes());
    return raised.isEmpty()
        ? Optional.empty()
        : articles.all().stream()
            .filter(it -> lacks(it.enrolment(), raised.get(it.enrolment().source())))
            .findFirst()
            .map(
                it ->
                    new Purged(
                        it.shape().name(), raised.getOrDefault(it.enrolment().source(), Lsn.ZERO)));
  }

  /** Nobody needs what a table had before it was enrolled. */
  private static boolean lacks(ArticleRecord table, @Nullable Lsn oldest) {
    return oldest != null
        && (oldest.equals(Lsn.ZERO)
            || table.since().equals(Position.START)
            || oldest.isAfter(Lsn.of(table.since()).next()));
  }

  @Override
  public void witness(Lsn through) {
    registry.witness(through.position());
  }

  private CapturedTable captured(Articles.Article article) {
    String name = article.enrolment().source();
    Shape shape = article.shape();
    Known before = known.get(name);
    if (before != null && before.shape().equals(shape)) {
      return before.table();
    }
    Instance instance =
        Instance.named(session, name)
            .filter(it -> it.table() == shape.id())
            .orElseThrow(
                () ->
                    Gaps.gap("The capture instance " + name + " of " + shape.name() + " is gone"));
    if (instance.missing(shape).isPresent()) {
      throw new StreamOutdated(shape.name() + " has a column that its capture instance lacks");
    }
    List<CapturedTable.Captured> columns = new ArrayList<>();
    List<Column> stored = new ArrayList<>();
    for (Field field : shape.travelling()) {
      Instance.Slot slot = requireNonNull(instance.columns().get(field.id()));
      columns.add(
          new CapturedTable.Captured(
              slot.name(),
              slot.ordinal(),
              field.type().isLarge(),
              !field.is(Field.Trait.NULLABLE),
              articles.needsWholeRows(article) && field.type().isLarge()));
      stored.add(new Column(slot.name(), field.column().type()));
    }
    ValueReader reader = new ValueReader(stored);
    CapturedTable table =
        new CapturedTable(name, article.layout(), columns, articles.isFiltered(article));
    known.put(
        name,
        new Known(
            shape,
            table,
            reader,
            KEY
                + ", c.[__$update_mask], "
                + reader.select("c")
                + " FROM "
                + Instance.changeTable(name)
                + " AS c"));
    return table;
  }
}
