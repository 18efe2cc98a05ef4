package dev.broadsheet.postgres.trigger;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.catalog.TableVersions;
import dev.broadsheet.postgres.filter.PostgresFilters;
import dev.broadsheet.postgres.publisher.Article;
import dev.broadsheet.postgres.publisher.Preflight;
import dev.broadsheet.postgres.session.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps the triggers in step with the articles.
 *
 * <p>A queued row is only a list of values. When a table's columns change, or its triggers have
 * been off, it starts a new capture period: its earlier entries are not read, and subscribers
 * compare it with the publisher's.
 */
record TriggerArticles(QueueSchema schema, PublicationPlan plan) {
  /**
   * The first is all that a queued row's meaning rests on. The second covers the rest of a layout.
   */
  private static final String STAMPS =
      """
      SELECT c.oid, md5(concat(c.relnatts, a.types, (SELECT string_agg(xmin::text, ',' ORDER BY tgname) FROM pg_trigger WHERE tgrelid = c.oid AND starts_with(tgname, ?)))),
        concat(c.oid::regclass, a.versions, c.relreplident, (SELECT string_agg(indexrelid::text, ',' ORDER BY indexrelid) FROM pg_index WHERE indrelid = c.oid AND (indisprimary OR indisreplident)))
      FROM pg_class c, LATERAL (
        SELECT string_agg(atttypid::text, ',' ORDER BY attnum) AS types, string_agg(xmin::text, ',' ORDER BY attnum) AS versions
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) a
      WHERE c.oid = ANY (?::oid[])
      """;

  /** How a table or a partition stands in the catalog. */
  record Stamp(String rows, String layout) {}

  /**
   * A table or a partition that has triggers.
   *
   * @param since the last batch that may lack some of its article's changes, or have them in
   *     another form
   */
  record Watched(long article, String stamp, long since) {}

  /** What has to be done. */
  private record Work(
      List<Article> anew,
      List<Article> extended,
      Set<Long> kept,
      boolean surplus,
      List<String> notices) {
    boolean isEmpty() {
      return anew.isEmpty() && extended.isEmpty() && !surplus;
    }
  }

  Map<Long, Watched> watched() {
    return schema
        .session()
        .map(
            "SELECT relation, article, stamp, since FROM " + schema.name() + ".watched",
            row -> row.getLong(1),
            row -> new Watched(row.getLong(2), row.getString(3), row.getLong(4)));
  }

  Map<Long, Stamp> stamps(Collection<Long> relations) {
    return schema
        .session()
        .map(
            STAMPS,
            row -> row.getLong(1),
            row -> new Stamp(row.getString(2), row.getString(3)),
            schema.name(),
            relations.stream().mapToLong(it -> it).toArray());
  }

  /** The articles that have triggers. */
  List<Article> articles(Map<Long, Watched> watched) {
    return Article.resolve(schema.session(), plan).stream()
        .filter(it -> watched.containsKey(it.root().oid()))
        .toList();
  }

  TableVersion version(Article article, Map<Long, Watched> watched) {
    return TableVersions.of(
        schema.session(),
        article.root().oid(),
        "since " + requireNonNull(watched.get(article.root().oid())).since(),
        true,
        true);
  }

  /** Returns notices, or throws if there is something to reconcile. */
  List<String> audit() {
    Work work = work();
    if (!work.isEmpty()) {
      throw new StreamOutdated("the published tables have changed");
    }
    return work.notices();
  }

  /**
   * Writers are locked out of one table at a time. Its row in the list comes last, so a crash
   * leaves it to be done again.
   */
  void reconcile() {
    Session session = schema.session();
    Work work = work();
    if (work.surplus()) {
      schema.dropTriggersExcept(work.kept());
      session.update(
          "DELETE FROM " + schema.name() + ".watched WHERE relation <> ALL (?::oid[])",
          (Object) work.kept().stream().mapToLong(it -> it).toArray());
    }
    for (Article article : work.anew()) {
      session.execute("BEGIN; " + schema.triggers(article) + "COMMIT");
      Map<Long, Stamp> stamps = stamps(oids(article));
      list(article, stamps, schema.seal());
    }
    Map<Long, Watched> watched = watched();
    for (Article article : work.extended()) {
      List<Relation> added =
          article.tree().stream().filter(it -> !watched.containsKey(it.oid())).toList();
      added.stream()
          .filter(it -> !it.isPartitioned())
          .forEach(
              leaf ->
                  session.execute("BEGIN; " + schema.truncateTrigger(article, leaf) + "COMMIT"));
      list(
          article,
          stamps(added.stream().map(Relation::oid).toList()),
          requireNonNull(watched.get(article.root().oid())).since());
    }
    schema.saw(
        articles(watched()).stream()
            .collect(toMap(it -> it.root().oid(), it -> plan.names().published(it.root().name()))));
  }

  /** What keeps a table from being published. */
  List<Finding> obstacles(Article article) {
    Session session = schema.session();
    List<Finding> findings = new ArrayList<>();
    Finding.collect(findings, () -> Preflight.checkLogged(article));
    Finding.collect(findings, () -> Preflight.checkReadable(session, article));
    TableVersion version = TableVersions.of(session, article.root().oid(), "", true, true);
    Finding.collect(
        findings,
        () ->
            article
                .leaves()
                .forEach(
                    leaf ->
                        Filters.check(
                            plan,
                            article.layout(session, leaf, version),
                            new PostgresFilters(session),
                            "")));
    return findings;
  }

  private void list(Article article, Map<Long, Stamp> stamps, long since) {
    schema.session().execute("BEGIN");
    stamps.forEach(
        (relation, stamp) ->
            schema
                .session()
                .update(
                    "INSERT INTO "
                        + schema.name()
                        + ".watched VALUES (?::oid, ?::oid, ?, ?) ON CONFLICT (relation) DO UPDATE SET (article, stamp, since) = (excluded.article, excluded.stamp, excluded.since)",
                    relation,
                    article.root().oid(),
                    stamp.rows(),
                    since));
    schema.session().execute("COMMIT");
  }

  private Work work() {
    Map<Long, Watched> watched = watched();
    Map<Long, Stamp> stamps = stamps(watched.keySet());
    Work work =
        new Work(new ArrayList<>(), new ArrayList<>(), new HashSet<>(), false, new ArrayList<>());
    for (Article article : Article.resolve(schema.session(), plan)) {
      boolean known = watched.containsKey(article.root().oid());
      boolean intact =
          known
              && article.tree().stream()
                  .allMatch(
                      table -> {
                        Watched was = watched.get(table.oid());
                        Stamp now = stamps.get(table.oid());
                        return was == null
                            ? isUntouched(table)
                            : now != null
                                && was.article() == article.root().oid()
                                && was.stamp().equals(now.rows());
                      });
      if (intact && !article.tree().stream().allMatch(Relation::logged)) {
        // A crash empties an unlogged table and fires no trigger. So it is resynchronised once it
        // is logged
        // again.
        schema
            .session()
            .update(
                "UPDATE " + schema.name() + ".watched SET stamp = '' WHERE article = ?::oid",
                article.root().oid());
        intact = false;
      }
      if (!intact) {
        List<Finding> obstacles = obstacles(article);
        if (!known && !article.named()) {
          Preflight.ownership(schema.session(), List.of(article.root())).ifPresent(obstacles::add);
          if (!obstacles.isEmpty()) {
            work.notices()
                .add(CommonFaults.leftOut(article.root().name(), obstacles.get(0).message()));
            continue;
          }
        }
        Finding.enforce(obstacles);
        work.anew().add(article);
      } else if (!watched.keySet().containsAll(oids(article))) {
        work.extended().add(article);
      }
      work.kept().addAll(oids(article));
    }
    return new Work(
        work.anew(),
        work.extended(),
        work.kept(),
        !work.kept().containsAll(watched.keySet()),
        work.notices());
  }

  /**
   * Whether the parent's triggers have seen all that has happened to a new partition, which they
   * would not if it had been truncated. Subscribers copy the rows that it came with.
   */
  private boolean isUntouched(Relation partition) {
    return schema
        .session()
        .test("(SELECT relfilenode IN (0, oid) FROM pg_class WHERE oid = ?::oid)", partition.oid());
  }

  private static List<Long> oids(Article article) {
    return article.tree().stream().map(Relation::oid).toList();
  }
}
