package dev.broadsheet.sqlserver.capture;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A publication's rows in its publisher's {@code broadsheet} schema. See docs/internals/formats.md.
 *
 * <p>The witness is how a restore or a lossy failover is noticed. Positions are reused after one,
 * so they prove nothing. But the witness is raised before a position is passed on, and commits
 * after what that position covers: a database whose witness is lower has lost some of it.
 */
public final class Registry {
  /** Written to, and emptied again, to put a transaction of our own among the changes. */
  public static final TableName MARKER = new TableName("broadsheet", "marker");

  private static final int FORMAT = 1;

  private static final List<Map.Entry<String, String>> TABLES =
      List.of(
          Map.entry(
              "publication",
              "publication uniqueidentifier NOT NULL PRIMARY KEY, format int NOT NULL, id uniqueidentifier NOT NULL, method varchar(20) NOT NULL, witness varbinary(40) NOT NULL"),
          Map.entry(
              "article",
              "publication uniqueidentifier NOT NULL, table_id int NOT NULL, schema_name nvarchar(128) NOT NULL, table_name nvarchar(128) NOT NULL, source nvarchar(128) NOT NULL, stamp varchar(max) NOT NULL, since varchar(40) NOT NULL, PRIMARY KEY (publication, table_id)"),
          Map.entry(
              "owned",
              "method varchar(20) NOT NULL, source nvarchar(128) NOT NULL, PRIMARY KEY (method, source)"),
          Map.entry("marker", "token uniqueidentifier NOT NULL PRIMARY KEY"));

  private static final String UNUSED =
      """
      SELECT o.source FROM broadsheet.owned o WHERE o.method = ? AND NOT EXISTS (
        SELECT 1 FROM broadsheet.publication p LEFT JOIN broadsheet.article a ON a.publication = p.publication
        WHERE p.method = o.method AND o.source IN (a.source, ?, ?))
      """;

  private final Session session;
  private final UUID publication;

  /** The publication's own row. Its id is new each time that one is written. */
  public record Entry(String id, String method, Position witness) {}

  public Registry(Session session, UUID publication) {
    this.session = session;
    this.publication = publication;
  }

  /** The batches that create what is missing. */
  public List<String> creation() {
    List<String> batches = new ArrayList<>(OwnSchema.creation(session));
    TABLES.stream()
        .filter(table -> !OwnSchema.has(session, table.getKey()))
        .forEach(
            table ->
                batches.add(
                    "CREATE TABLE broadsheet." + table.getKey() + " (" + table.getValue() + ");"));
    return batches;
  }

  public boolean exists() {
    return TABLES.stream().allMatch(table -> OwnSchema.has(session, table.getKey()));
  }

  public Optional<Entry> entry() {
    if (!OwnSchema.has(session, "publication")) {
      return Optional.empty();
    }
    return session.first(
        "SELECT format, id, method, witness FROM broadsheet.publication WHERE publication = ?",
        row -> {
          if (row.getInt(1) != FORMAT) {
            throw FormatFaults.newer("The row in broadsheet.publication", row.getInt(1));
          }
          return new Entry(
              row.getString(2),
              row.getString(3),
              new Position(new String(row.getBytes(4), US_ASCII)));
        },
        publication);
  }

  /** Replaces whatever an earlier attempt to start left. */
  public void register(CaptureMethod method, List<ArticleRecord> tables) {
    unregister();
    session.perform(
        "INSERT INTO broadsheet.publication VALUES (?, ?, ?, ?, ?)",
        publication,
        FORMAT,
        UUID.randomUUID(),
        method.name(),
        new byte[] {' '});
    enrol(tables, Position.START);
  }

  /** Adds articles whose changes are recorded from a position on. */
  public void enrol(List<ArticleRecord> tables, Position since) {
    tables.forEach(
        it ->
            session.perform(
                "INSERT INTO broadsheet.article VALUES (?, ?, ?, ?, ?, ?, ?)",
                publication,
                it.id(),
                it.name().schema(),
                it.name().name(),
                it.source(),
                it.stamp(),
                since.text()));
  }

  public Checksums checksums() {
    return new Checksums(session, publication);
  }

  public void withdraw(ArticleRecord table) {
    checksums().remove(table.id());
    session.perform(
        "DELETE FROM broadsheet.article WHERE publication = ? AND table_id = ?",
        publication,
        table.id());
  }

  public List<ArticleRecord> enrolments() {
    Map<Integer, Long> misses = checksums().misses();
    return session.query(
        "SELECT table_id, schema_name, table_name, source, stamp, since FROM broadsheet.article WHERE publication = ? ORDER BY table_id",
        row ->
            new ArticleRecord(
                row.getInt(1),
                new TableName(row.getString(2), row.getString(3)),
                row.getString(4),
                row.getString(5),
                new Position(row.getString(6)),
                misses.getOrDefault(row.getInt(1), 0L)),
        publication);
  }

  /** Notes the name that a table is published under. */
  public void rename(ArticleRecord table, TableName name) {
    if (!name.equals(table.name())) {
      session.perform(
          "UPDATE broadsheet.article SET schema_name = ?, table_name = ? WHERE publication = ? AND table_id = ?",
          name.schema(),
          name.name(),
          publication,
          table.id());
    }
  }

  public void restamp(int table, String stamp) {
    session.perform(
        "UPDATE broadsheet.article SET stamp = ? WHERE publication = ? AND table_id = ?",
        stamp,
        publication,
        table);
  }

  /** Gives a table a new capture period, in which its source has the changes after a position. */
  public void renew(int table, String stamp, Position since) {
    session.perform(
        "UPDATE broadsheet.article SET stamp = ?, since = ? WHERE publication = ? AND table_id = ?",
        stamp,
        since.text(),
        publication,
        table);
  }

  /** It is never lowered, which an instance that has been fenced would otherwise do. */
  public void witness(Position position) {
    byte[] text = position.text().getBytes(US_ASCII);
    session.perform(
        "UPDATE broadsheet.publication SET witness = ? WHERE publication = ? AND witness < ?",
        text,
        publication,
        text);
  }

  /** Witnesses a position, which can then be proved. */
  public Checkpoint checkpoint(Position position) {
    witness(position);
    Entry entry = entry().orElseThrow();
    return new Checkpoint(entry.id(), entry.method(), position);
  }

  /** Writes a marker in a session's open transaction, or else as two of their own. */
  public static UUID mark(Session writer) {
    UUID token = UUID.randomUUID();
    writer.perform(
        "INSERT INTO broadsheet.marker VALUES (?); DELETE FROM broadsheet.marker WHERE token = ?",
        token,
        token);
    return token;
  }

  public void own(CaptureMethod method, String source) {
    disown(method, source);
    session.perform("INSERT INTO broadsheet.owned VALUES (?, ?)", method.name(), source);
  }

  /** Whether another publication of the database uses a method. */
  public boolean hasOther(CaptureMethod method) {
    return OwnSchema.has(session, "publication")
        && session.test(
            "EXISTS (SELECT 1 FROM broadsheet.publication WHERE method = ? AND publication <> ?)",
            method.name(),
            publication);
  }

  /** Whether a source is Broadsheet's own, and no other publication uses it. */
  public boolean ownsAlone(CaptureMethod method, String source) {
    return session.test(
        "EXISTS (SELECT 1 FROM broadsheet.owned WHERE method = ? AND source = ?) AND NOT EXISTS (SELECT 1 FROM broadsheet.article WHERE source = ? AND publication <> ?)",
        method.name(),
        source,
        source,
        publication);
  }

  public void disown(CaptureMethod method, String source) {
    session.perform(
        "DELETE FROM broadsheet.owned WHERE method = ? AND source = ?", method.name(), source);
  }

  /** Broadsheet's own sources that no publication uses, the whole database's last. */
  public List<String> unused(CaptureMethod method) {
    return session.texts(UNUSED, method.name(), Method.MARKER, Method.DATABASE).stream()
        .sorted(Comparator.comparing(Method.DATABASE::equals))
        .toList();
  }

  public void unregister() {
    checksums().clear();
    session.execute(deleteStatements(publication));
  }

  public static String deleteStatements(UUID publication) {
    String where = " WHERE publication = '" + publication + "';";
    return "DELETE FROM broadsheet.article" + where + " DELETE FROM broadsheet.publication" + where;
  }

  public void dropIfUnused() {
    if (session.test("NOT EXISTS (SELECT 1 FROM broadsheet.publication)")) {
      session.execute(
          Stream.concat(checksums().present(), TABLES.stream().map(Map.Entry::getKey))
              .map(table -> "DROP TABLE broadsheet." + table)
              .collect(joining("; ", "BEGIN TRANSACTION; ", "; COMMIT")));
      OwnSchema.dropIfEmpty(session);
    }
  }
}
