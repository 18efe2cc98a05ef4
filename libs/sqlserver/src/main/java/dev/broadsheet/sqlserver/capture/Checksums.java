package dev.broadsheet.sqlserver.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A publication's checksums, as one session has them. See {@link UnseenWrites} and
 * docs/internals/formats.md.
 */
public record Checksums(Session session, UUID publication) {
  private static final List<Map.Entry<String, String>> TABLES =
      List.of(
          Map.entry(
              "row_checksum",
              "publication uniqueidentifier NOT NULL, table_id int NOT NULL, key_hash bigint NOT NULL, value_hash bigint NOT NULL, PRIMARY KEY (publication, table_id, key_hash, value_hash)"),
          Map.entry(
              "checksum_due",
              "publication uniqueidentifier NOT NULL PRIMARY KEY, due bigint NOT NULL"),
          Map.entry(
              "table_checksum",
              "publication uniqueidentifier NOT NULL, table_id int NOT NULL, stamp varchar(40) NOT NULL, misses bigint NOT NULL, row_count bigint NOT NULL, digest bigint NOT NULL, version bigint NOT NULL, PRIMARY KEY (publication, table_id)"));

  private static final String OF_TABLE = " WHERE publication = ? AND table_id = ?";

  /**
   * What is stored of a table. Triggers use the first two, and Change Tracking the last.
   *
   * @param version up to which its rows' checksums follow the tracked changes
   */
  public record Sum(long rows, long digest, long version) {}

  /** What a stored checksum is marked with, for as long as its table is not known to differ. */
  private static String stamp(String subject) {
    return UUID.nameUUIDFromBytes(subject.getBytes(UTF_8)).toString();
  }

  /** The batches that create what is missing. */
  public List<String> creation() {
    return TABLES.stream()
        .filter(table -> !OwnSchema.has(session, table.getKey()))
        .map(table -> "CREATE TABLE broadsheet." + table.getKey() + " (" + table.getValue() + ");")
        .toList();
  }

  /** For {@link ArticleRecord#misses}, by table. */
  Map<Integer, Long> misses() {
    return !OwnSchema.has(session, "table_checksum")
        ? Map.of()
        : session.map(
            "SELECT table_id, misses FROM broadsheet.table_checksum WHERE publication = ?",
            row -> row.getInt(1),
            row -> row.getLong(2),
            publication);
  }

  /** By table. */
  public Map<Integer, String> stamps() {
    return !OwnSchema.has(session, "table_checksum")
        ? Map.of()
        : session.map(
            "SELECT table_id, stamp FROM broadsheet.table_checksum WHERE publication = ?",
            row -> row.getInt(1),
            row -> row.getString(2),
            publication);
  }

  /** Whether a table that needs a checksum lacks it, given all the stamps. */
  public static boolean isMissing(Map<Integer, String> stamps, UnseenWrites unseen, Shape table) {
    return unseen
        .subject(table)
        .filter(subject -> !stamp(subject).equals(stamps.get(table.id())))
        .isPresent();
  }

  /**
   * Takes and stores a table's checksum, if it needs one. The session must use snapshots.
   *
   * <p>One that replaces another gives the table a new capture period, in the same commit. So every
   * snapshot that resynchronises the table is later, and has whatever unseen writes the checksum
   * has taken in.
   */
  public void start(UnseenWrites unseen, ArticleRecord enrolment, Shape table) {
    Optional<String> subject = unseen.subject(table);
    if (subject.isPresent()) {
      long misses = misses().getOrDefault(table.id(), -1L) + 1;
      remove(table.id());
      Sum sum = unseen.take(session, enrolment, table);
      session.perform(
          "INSERT INTO broadsheet.table_checksum VALUES (?, ?, ?, ?, ?, ?, ?)",
          publication,
          table.id(),
          stamp(subject.get()),
          misses,
          sum.rows(),
          sum.digest(),
          sum.version());
      session.commit();
    }
  }

  /**
   * Whether a table has had writes that were not recorded, as the session's snapshot has it.
   * Without its checksum it is about to get a new capture period anyway.
   */
  public boolean differs(UnseenWrites unseen, Articles.Article article) {
    return unseen
        .subject(article.shape())
        .flatMap(
            subject ->
                session.first(
                    "SELECT row_count, digest, version FROM broadsheet.table_checksum"
                        + OF_TABLE
                        + " AND stamp = ?",
                    row -> new Sum(row.getLong(1), row.getLong(2), row.getLong(3)),
                    publication,
                    article.shape().id(),
                    stamp(subject)))
        .filter(stored -> !unseen.fits(session, article.enrolment(), article.shape(), stored))
        .isPresent();
  }

  /**
   * Notes that a table differs. The finding then outlasts a restart, until it has a new capture
   * period.
   */
  public void invalidate(int table) {
    session.perform(
        "UPDATE broadsheet.table_checksum SET stamp = ''" + OF_TABLE, publication, table);
  }

  /** For a table that no longer needs its checksum. Its capture period stays as it is. */
  public void retire(int table) {
    removeRows(table);
    invalidate(table);
  }

  /** Deletes all that is stored of a table. */
  void remove(int table) {
    if (OwnSchema.has(session, "table_checksum")) {
      removeRows(table);
      session.perform("DELETE FROM broadsheet.table_checksum" + OF_TABLE, publication, table);
    }
  }

  private void removeRows(int table) {
    session.updateInSteps("DELETE FROM broadsheet.row_checksum" + OF_TABLE, publication, table);
  }

  /** When the tables are next to be read. */
  Instant due() {
    return Instant.ofEpochMilli(
        session.number(
            "SELECT MAX(due) FROM broadsheet.checksum_due WHERE publication = ?", publication));
  }

  void due(Instant next) {
    session.perform(
        "DELETE FROM broadsheet.checksum_due WHERE publication = ?; INSERT INTO broadsheet.checksum_due VALUES (?, ?)",
        publication,
        publication,
        next.toEpochMilli());
  }

  void clear() {
    present()
        .forEach(
            table ->
                session.updateInSteps(
                    "DELETE FROM broadsheet." + table + " WHERE publication = ?", publication));
  }

  /** The names of those of the tables that have been created. */
  Stream<String> present() {
    return TABLES.stream().map(Map.Entry::getKey).filter(table -> OwnSchema.has(session, table));
  }
}
