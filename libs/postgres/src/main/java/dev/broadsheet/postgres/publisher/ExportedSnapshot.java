package dev.broadsheet.postgres.publisher;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Span;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.catalog.TableDefinitions;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sessions;
import dev.broadsheet.postgres.session.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A snapshot whose position is exact, taken without locking writers out.
 *
 * <p>Creating a slot gives a snapshot and the point in the log that divides the transactions in it
 * from those that are not. The slot is temporary and goes as soon as the readers share the
 * snapshot.
 */
public final class ExportedSnapshot implements Snapshot {

  private final Checkpoint checkpoint;
  private final BlockingQueue<Session> idle;
  private final int readers;
  private final List<TableDefinition> definitions = new ArrayList<>();
  private final Map<TableName, TableSpans> spans = new HashMap<>();

  private ExportedSnapshot(Checkpoint checkpoint, List<Session> sessions) {
    this.checkpoint = checkpoint;
    this.idle = new LinkedBlockingQueue<>(sessions);
    this.readers = sessions.size();
  }

  static Snapshot take(
      Sessions sessions, int readers, Function<Session, ServerPublication.Contents> publication) {
    List<Session> opened = Stream.generate(sessions::open).limit(readers).toList();
    Checkpoint checkpoint;
    try (Session exporter = sessions.openReplication()) {
      exporter.execute("SET lock_timeout = 0");
      Checkpoint history = History.current(exporter);
      String slot = "broadsheet_snapshot_" + UUID.randomUUID().toString().replace("-", "");
      List<String> created =
          exporter
              .query(
                  "CREATE_REPLICATION_SLOT " + slot + " TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT",
                  row -> List.of(row.getString("consistent_point"), row.getString("snapshot_name")))
              .get(0);
      share(created.get(1), opened);
      checkpoint = history.at(Lsn.position(created.get(0)));
    }
    ServerPublication.Contents contents = publication.apply(opened.get(0));
    return of(
        checkpoint,
        opened,
        contents.published(),
        article -> article.version(opened.get(0), contents.capturePeriod(article), true));
  }

  /** Has sessions begin transactions with the snapshot that another has exported. */
  public static void share(String name, List<Session> readers) {
    for (Session reader : readers) {
      reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
      reader.execute("SET TRANSACTION SNAPSHOT " + Sql.literal(name));
    }
  }

  /** Takes sessions that share a snapshot. */
  public static ExportedSnapshot of(
      Checkpoint checkpoint,
      List<Session> readers,
      List<Article> articles,
      Function<Article, TableVersion> versions) {
    ExportedSnapshot snapshot = new ExportedSnapshot(checkpoint, readers);
    articles.forEach(article -> snapshot.define(readers.get(0), article, versions.apply(article)));
    TableDefinitions.sort(snapshot.definitions);
    return snapshot;
  }

  private void define(Session session, Article article, TableVersion version) {
    List<Table> parts = new ArrayList<>();
    for (Relation leaf : article.leaves()) {
      Table part = article.layout(session, leaf, version);
      parts.add(part);
      spans.put(leaf.name(), TableSpans.of(session, part, leaf.oid()));
    }
    if (parts.isEmpty()) {
      parts.add(article.layout(session, article.root(), version));
    }
    definitions.add(article.definition(session, parts));
  }

  @Override
  public Checkpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public boolean awaitsLog() {
    return true;
  }

  @Override
  public List<TableDefinition> definitions() {
    return definitions;
  }

  @Override
  public List<Range> ranges(Table part) {
    return hasRows(part) ? ranges(part, Span.ALL) : List.of(rows -> {});
  }

  @Override
  public String order(Table part) {
    return hasRows(part) ? spans(part).order() : "";
  }

  @Override
  public List<Range> ranges(Table part, Span span) {
    return spans(part).split(idle.element(), span, readers).stream()
        .<Range>map(it -> new SpanRange(it, rows -> read(part, it, rows)))
        .toList();
  }

  @Override
  public OptionalLong estimate(Table part) {
    return hasRows(part) ? spans(part).estimate() : OptionalLong.of(0);
  }

  @Override
  public void close() {
    idle.forEach(Session::close);
  }

  /** A partitioned table that has no partitions stands as its own only part. */
  private boolean hasRows(Table part) {
    return spans.containsKey(part.storage());
  }

  private TableSpans spans(Table part) {
    return requireNonNull(spans.get(part.storage()));
  }

  private void read(Table part, Span span, Consumer<Row> rows) {
    Session session = idle.remove();
    spans(part).read(session, span, rows);
    idle.add(session);
  }
}
