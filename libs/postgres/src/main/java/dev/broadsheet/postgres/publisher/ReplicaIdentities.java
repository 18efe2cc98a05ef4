package dev.broadsheet.postgres.publisher;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.filter.Filter;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Has the log give whole old rows of the tables that need it: those without a key, those whose
 * filter reads other columns, and those of which a subscriber needs whole rows. What each had
 * before is kept in the comment on the server's publication, and is put back once no publication
 * needs it.
 */
record ReplicaIdentities(Session session, PublicationPlan plan, CommentRecord comment) {
  private static final String LIST = "identities";

  /** The index that each table last had for its identity, or is to have again. */
  private static final String KEYS = "keys";

  private static final String KEY_INDEXES =
      """
      SELECT c.oid, i.indexrelid FROM pg_class c JOIN pg_index i ON i.indrelid = c.oid
      WHERE c.oid = ANY (?::oid[]) AND CASE c.relreplident WHEN 'i' THEN i.indisreplident WHEN 'd' THEN i.indisprimary
        WHEN 'f' THEN i.indisprimary AND c.oid::text = ANY (?::text[]) END
      """;

  /** {@link IdentityGuard} may run as any user, and so leaves no record but this. */
  private static final String GUARDED =
      """
      SELECT c.oid FROM unnest(?::text[], ?::text[]) AS was (relation, key) JOIN pg_class c ON c.oid = relation::oid
      WHERE c.relreplident = 'f' AND NOT EXISTS (SELECT FROM pg_index WHERE indexrelid = key::oid)
      """;

  private static final String PRESENT =
      """
      SELECT CASE c.relreplident WHEN 'n' THEN 'NOTHING'
        ELSE coalesce((SELECT indexrelid::text FROM pg_index WHERE indrelid = c.oid AND indisreplident AND c.relreplident = 'i'), 'DEFAULT') END
      FROM pg_class c WHERE oid = ?::oid
      """;

  /**
   * Gives nothing if it is no longer ours to put back, or another publication has the table and
   * that is to count.
   */
  private static final String RESTORE =
      """
      SELECT format('ALTER TABLE %s REPLICA IDENTITY %s;', c.oid::regclass,
        coalesce((SELECT 'USING INDEX ' || quote_ident(x.relname) FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                  WHERE i.indrelid = c.oid AND x.oid::text = was), CASE was WHEN 'NOTHING' THEN was ELSE 'DEFAULT' END))
      FROM pg_class c, CAST(? AS text) AS was
      WHERE c.oid = ?::oid AND c.relreplident = 'f' AND pg_has_role(c.relowner, 'USAGE') AND NOT EXISTS (
        SELECT FROM pg_publication p, pg_get_publication_tables(p.pubname) t
        WHERE ?::boolean AND p.pubname <> ?::text AND (t.relid = c.oid OR t.relid IN (SELECT relid FROM pg_partition_ancestors(c.oid))))
      """;

  /** The application's readers queue behind a statement that waits for its lock. */
  private static final String BRIEFLY = "SET LOCAL lock_timeout = '200ms'; ";

  /** Whether one of an article's tables needs that, with the key that it has. */
  static boolean needsWholeRows(PublicationPlan plan, Article article, Relation table) {
    Filter filter = plan.selection(article.root().name()).filter();
    return table.key().isEmpty()
        || table.replicaIdentity().equals("n")
        || (filter != null
            && filter.names().stream().anyMatch(it -> it.among(table.key()).isEmpty()));
  }

  private List<String> statements(List<Article> articles) {
    return lacking(articles).stream().map(ReplicaIdentities::full).toList();
  }

  private static String full(Relation table) {
    return "ALTER TABLE " + Sql.name(table.name()) + " REPLICA IDENTITY FULL;";
  }

  /** Gives some articles' tables what they need, in the open transaction. */
  void set(List<Article> articles, Map<String, String> earlier) {
    Map<String, String> all = new TreeMap<>(earlier);
    Set<String> tables =
        articles.stream()
            .flatMap(it -> it.leaves().stream())
            .map(it -> Long.toString(it.oid()))
            .collect(toSet());
    // Whichever publication is the last to need it puts it back.
    for (String other :
        session.texts(
            "SELECT pubname FROM pg_publication WHERE pubname ~ '^broadsheet_[0-9a-f]{32}$' AND pubname <> ?::text",
            comment.object())) {
      new CommentRecord(session, comment.kind(), other)
          .read(LIST).entrySet().stream()
              .filter(it -> tables.contains(it.getKey()))
              .forEach(it -> all.putIfAbsent(it.getKey(), it.getValue()));
    }
    lacking(articles).forEach(it -> FullIdentityRisks.refuseNarrowerPublication(session, it));
    lacking(articles)
        .forEach(it -> all.put(Long.toString(it.oid()), session.text(PRESENT, it.oid())));
    statements(articles).forEach(it -> session.execute(BRIEFLY + it));
    if (!all.equals(recorded())) {
      session.execute(comment.replacing(Map.of(LIST, all)));
    }
  }

  Map<String, String> recorded() {
    Map<String, String> all = comment.read(LIST);
    Map<String, String> keys = comment.read(KEYS);
    session
        .texts(GUARDED, keys.keySet().toArray(String[]::new), keys.values().toArray(String[]::new))
        .forEach(it -> all.putIfAbsent(it, "DEFAULT"));
    return all;
  }

  /**
   * Returns what is recorded. The keys are read first, so that one which goes meanwhile is missed
   * by neither list.
   */
  private Map<String, String> noteKeys(List<Article> published) {
    long[] tables =
        published.stream().flatMap(it -> it.leaves().stream()).mapToLong(Relation::oid).toArray();
    Map<String, String> keys =
        session.map(
            KEY_INDEXES,
            row -> row.getString(1),
            row -> row.getString(2),
            tables,
            recorded().keySet().toArray(String[]::new));
    Map<String, String> recorded = recorded();
    if (!keys.equals(comment.read(KEYS))) {
      session.execute(comment.replacing(Map.of(KEYS, keys, LIST, recorded)));
    }
    return recorded;
  }

  /** Gives one table whole old rows, in a transaction of its own. */
  void setAlone(Relation table) {
    Map<String, String> all = new TreeMap<>(recorded());
    all.put(Long.toString(table.oid()), session.text(PRESENT, table.oid()));
    session.execute(BRIEFLY + full(table) + comment.replacing(Map.of(LIST, all)));
  }

  /**
   * Takes it from the tables whose writes it has come to stop, if they can do without. That goes
   * before {@link IdentityGuard}, which would take them out of the publication.
   */
  void relieve(Supplier<List<Article>> published) {
    Map<String, String> recorded =
        plan.setup() == PublicationPlan.Setup.Automatic ? recorded() : Map.of();
    Set<Long> harmed =
        FullIdentityRisks.harmed(
            session, recorded.keySet().stream().mapToLong(Long::parseLong).toArray());
    if (!harmed.isEmpty()) {
      needing(published.get()).map(Relation::oid).forEach(harmed::remove);
      Map<String, String> keys = comment.read(KEYS);
      harmed.stream()
          .map(String::valueOf)
          .filter(it -> !wouldLackIdentity(it, recorded, keys))
          .forEach(it -> restore(it, false));
    }
  }

  /**
   * Keeps the published articles' tables as they need to be, and puts others back.
   *
   * @param spared those that are to keep it besides
   */
  void reconcile(List<Article> published, List<Relation> spared) {
    if (plan.setup() != PublicationPlan.Setup.Automatic) {
      return;
    }
    if (!lacking(published).isEmpty()) {
      session.execute("BEGIN");
      set(published, recorded());
      session.execute("COMMIT");
    }
    Map<String, String> recorded = noteKeys(published);
    Map<String, String> keys = comment.read(KEYS);
    Set<String> needed =
        Stream.concat(
                Stream.concat(needing(published), spared.stream()),
                published.stream()
                    .flatMap(it -> it.leaves().stream())
                    .filter(it -> wouldLackIdentity(Long.toString(it.oid()), recorded, keys)))
            .map(it -> Long.toString(it.oid()))
            .collect(toSet());
    recorded.keySet().stream()
        .filter(it -> !needed.contains(it))
        .forEach(this::restoreUnlessLocked);
  }

  /**
   * Whether a table's old setting would leave it with none. Its key may have gone since its article
   * was read.
   */
  private static boolean wouldLackIdentity(
      String table, Map<String, String> recorded, Map<String, String> keys) {
    String was = recorded.get(table);
    return "NOTHING".equals(was) || ("DEFAULT".equals(was) && !keys.containsKey(table));
  }

  /** The statements that put every table back, once the server's publication has been dropped. */
  List<String> restorations() {
    return recorded().entrySet().stream()
        .flatMap(it -> restoration(it.getKey(), it.getValue(), true).stream())
        .toList();
  }

  /** One that another publication has stays on record, for when that has gone. */
  private void restore(String table, boolean unlessShared) {
    Map<String, String> left = recorded();
    String was = left.remove(table);
    if (was == null) {
      // The log's watch and its reader may both have found it.
      return;
    }
    List<String> statements = restoration(table, was, false);
    if (statements.equals(restoration(table, was, unlessShared))) {
      session.execute(
          BRIEFLY + String.join(" ", statements) + comment.replacing(Map.of(LIST, left)));
    }
  }

  private void restoreUnlessLocked(String table) {
    try {
      restore(table, true);
    } catch (ReplicationException e) {
      if (!e.fault().is(Reason.Blocked)) {
        throw e;
      }
    }
  }

  private List<String> restoration(String table, String was, boolean unlessShared) {
    return session.texts(RESTORE, was, Long.parseLong(table), unlessShared, comment.object());
  }

  private Stream<Relation> needing(List<Article> articles) {
    return articles.stream()
        .flatMap(
            article -> article.leaves().stream().filter(it -> needsWholeRows(plan, article, it)));
  }

  private List<Relation> lacking(List<Article> articles) {
    return plan.setup() != PublicationPlan.Setup.Automatic
        ? List.of()
        : needing(articles).filter(it -> !it.replicaIdentity().equals("f")).toList();
  }
}
