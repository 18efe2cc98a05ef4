package dev.broadsheet.postgres.publisher;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.postgres.catalog.ObjectNames;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The server's own publication object, which tells pgoutput what to send.
 *
 * <p>Partitions are sent under their own names, because the server sends no TRUNCATE of a partition
 * otherwise.
 */
final class ServerPublication {

  private static final String MEMBERS =
      """
      SELECT r.prrelid, r.oid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
      WHERE p.pubname = ?::text
      """;
  private static final String INTACT =
      """
      EXISTS (SELECT FROM pg_publication WHERE pubname = ?::text
                AND pubinsert AND pubupdate AND pubdelete AND pubtruncate AND NOT pubviaroot)
      """;

  private final Session session;
  private final PublicationPlan plan;
  private final String name;

  /**
   * How the server's publication stands to the spec.
   *
   * @param published the articles that it has whole
   * @param capturePeriods for each of those, by its root's OID: its entry or else the latest of its
   *     partitions', which are new each time one is added
   * @param unpublished the articles that it lacks, or lacks partitions of
   * @param members the OIDs of its tables
   * @param surplus those of them that no article matches
   */
  record Contents(
      List<Article> published,
      Map<Long, String> capturePeriods,
      List<Article> unpublished,
      Set<Long> members,
      List<Relation> surplus) {
    /** Whether an article's table had another name. */
    boolean isRenamed(Relation root) {
      return published.stream()
          .anyMatch(it -> it.root().oid() == root.oid() && !it.root().name().equals(root.name()));
    }

    String capturePeriod(Article article) {
      return capturePeriods.getOrDefault(article.root().oid(), "");
    }
  }

  private ServerPublication(Session session, PublicationPlan plan, String name) {
    this.session = session;
    this.plan = plan;
    this.name = name;
  }

  static ServerPublication automatic(Session session, PublicationPlan plan) {
    return new ServerPublication(session, plan, ObjectNames.of(plan.uid()));
  }

  /** The one that an administrator creates. */
  static ServerPublication manual(Session session, PublicationPlan plan) {
    return new ServerPublication(session, plan, ObjectNames.manual(plan.name()));
  }

  /** The one that a publication started with, whatever its setting has become since. */
  static ServerPublication started(Session session, PublicationPlan plan) {
    ServerPublication own = automatic(session, plan);
    ServerPublication given = manual(session, plan);
    return !own.exists() && given.exists() ? given : own;
  }

  String name() {
    return name;
  }

  /**
   * A statement that makes its transaction one that capture reads, so that {@link Overlap} misses
   * it on a server that is restored to before it. Empty if the user may not run it.
   */
  Optional<String> witness() {
    return session.test(
            "EXISTS (SELECT FROM pg_proc WHERE proname = 'pg_logical_emit_message' AND has_function_privilege(oid, 'EXECUTE'))")
        ? Optional.of(
            "SELECT pg_logical_emit_message(true, " + Sql.literal(name) + ", 'tables added');")
        : Optional.empty();
  }

  IdentityGuard guard() {
    return new IdentityGuard(session, name);
  }

  KnownTables known() {
    return new KnownTables(session, plan, name);
  }

  /** See {@link ReplicaIdentities#relieve}. */
  void relieveTables() {
    identities().relieve(() -> contents().published());
  }

  ReplicaIdentities identities() {
    return new ReplicaIdentities(session, plan, known().comment());
  }

  boolean exists() {
    return session.test("EXISTS (SELECT FROM pg_publication WHERE pubname = ?::text)", name);
  }

  void create() {
    Map<String, String> earlier = identities().recorded();
    session.execute("BEGIN; DROP PUBLICATION IF EXISTS " + name);
    List<Article> articles = LogPreflight.publishable(session, plan, any -> {});
    session.execute(script(articles));
    identities().set(articles, earlier);
    session.execute("COMMIT");
  }

  String script() {
    return script(LogPreflight.publishable(session, plan, any -> {}));
  }

  private String script(List<Article> articles) {
    String tables =
        articles.stream()
            .flatMap(article -> article.members().stream())
            .map(Relation::ownRows)
            .collect(joining(", "));

    return "CREATE PUBLICATION "
        + name
        + (tables.isEmpty() ? "" : " FOR TABLE " + tables)
        + (session.version() >= 18 ? " WITH (publish_generated_columns = stored)" : "")
        + ";\n"
        + known().listing(articles)
        + ";\n";
  }

  /** Throws if the server's publication has come to leave kinds of change out. */
  Contents contents() {
    if (!session.test(INTACT, name)) {
      throw Reason.PublicationAltered.fault(
              "The server's publication "
                  + name
                  + " was dropped or altered, so changes may be missing from the log.",
              Remedies.START_AGAIN)
          .exception();
    }
    Map<Long, Long> entries =
        session.map(MEMBERS, row -> row.getLong(1), row -> row.getLong(2), name);
    Contents contents =
        new Contents(
            new ArrayList<>(),
            new HashMap<>(),
            new ArrayList<>(),
            Set.copyOf(entries.keySet()),
            new ArrayList<>());
    for (Article article : Article.resolve(session, plan)) {
      boolean whole =
          entries.containsKey(article.root().oid())
              || article.leaves().stream().allMatch(leaf -> entries.containsKey(leaf.oid()));
      Long own = entries.get(article.root().oid());
      long latest = 0;
      for (Relation table : article.tree()) {
        latest = Math.max(latest, Objects.requireNonNullElse(entries.remove(table.oid()), 0L));
      }
      if (whole) {
        Preflight.checkLogged(article);
        contents.published().add(article);
        contents
            .capturePeriods()
            .put(article.root().oid(), Long.toString(own == null ? latest : own));
      } else {
        contents.unpublished().add(article);
      }
    }
    entries.keySet().forEach(oid -> Relation.find(session, oid).ifPresent(contents.surplus()::add));
    return contents;
  }
}
