package dev.broadsheet.postgres.publisher;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.engine.Snapshot;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.Edition;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.catalog.TableDefinitions;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sessions;
import dev.broadsheet.postgres.session.Sql;
import dev.broadsheet.postgres.value.CopyCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
 * snapshot. Ranges are stretches of pages, so they need no key and no notion of key order.
 */
public final class ExportedSnapshot implements Snapshot {
  private static final long FEWEST_PAGES = 128;
  private static final long MOST_PAGES = 16_384;

  /** The first is as of the snapshot, the second as of now. */
  private static final String SAME_FILE =
      "(SELECT relfilenode = pg_relation_filenode(?::regclass) FROM pg_class WHERE oid = ?::oid)";

  private final Checkpoint checkpoint;
  private final BlockingQueue<Session> idle;
  private final int readers;
  private final List<TableDefinition> definitions = new ArrayList<>();
  private final Map<TableName, Long> oids = new HashMap<>();
  private final Map<TableName, Long> pages = new HashMap<>();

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
        article -> article.edition(opened.get(0), contents.tenure(article), true));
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
      Function<Article, Edition> editions) {
    ExportedSnapshot snapshot = new ExportedSnapshot(checkpoint, readers);
    articles.forEach(article -> snapshot.define(readers.get(0), article, editions.apply(article)));
    TableDefinitions.sort(snapshot.definitions);
    return snapshot;
  }

  private void define(Session session, Article article, Edition edition) {
    List<Table> parts = new ArrayList<>();
    for (Relation leaf : article.leaves()) {
      parts.add(article.layout(session, leaf, edition));
      oids.put(leaf.name(), leaf.oid());
      String size =
          session.text(
              "SELECT coalesce(pg_relation_size(?::oid), 0) / current_setting('block_size')::int",
              leaf.oid());
      pages.put(leaf.name(), Long.parseLong(size));
    }
    definitions.add(TableDefinitions.of(session, article.tree(), parts));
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
    long total = pages.getOrDefault(part.storage(), 0L);
    long step = Math.max(FEWEST_PAGES, Math.min(MOST_PAGES, total / (2L * readers)));
    List<Range> ranges = new ArrayList<>();
    for (long from = 0; from == 0 || from < total; from += step) {
      String below = from + step < total ? " AND ctid < '(" + (from + step) + ",0)'" : "";
      String condition = "ctid >= '(" + from + ",0)'" + below;
      ranges.add(rows -> read(part, condition, rows));
    }
    return ranges;
  }

  @Override
  public void close() {
    idle.forEach(Session::close);
  }

  private void read(Table part, String condition, Consumer<Row> rows) {
    Session session = idle.remove();
    String table = Sql.name(part.storage());
    session.execute("LOCK TABLE ONLY " + table + " IN ACCESS SHARE MODE");
    if (!session.test(SAME_FILE, table, oids.get(part.storage()))) {
      throw Fault.retry(
              "TableRewritten",
              part.storage()
                  + " was truncated or rewritten after the snapshot began, and would read as empty.",
              "The unfinished tables will be copied again.")
          .exception();
    }
    CopyCursor.read(session, part, "ONLY " + table + " WHERE " + condition, rows);
    idle.add(session);
  }
}
