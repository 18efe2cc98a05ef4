package dev.broadsheet.postgres.publisher;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The tables that have held published rows, kept in the comment on the server's publication. One
 * that is renamed, dropped or detached leaves no trace in the log, and is known again by these.
 */
record KnownTables(Session session, PublicationPlan plan, String name) {
  /** The name that each was last published under. */
  private static final String TABLES = "tables";

  /** The OID of each partition's article. */
  private static final String ARTICLES = "articles";

  /** An OID, and the transaction that attached the table, which a detach and attach changes. */
  private static final String ATTACHMENTS =
      """
      SELECT o, o || coalesce('/' || i.xmin, '')
      FROM unnest(?::oid[]) AS o LEFT JOIN pg_inherits i
        ON i.inhrelid = o AND (SELECT relispartition FROM pg_class WHERE oid = o)
      """;

  /** The statement that lists some articles' tables, and no others. */
  String listing(List<Article> articles) {
    return comment().replacing(with(articles, new TreeMap<>(), new TreeMap<>()));
  }

  Map<TableName, String> lastSeen() {
    return comment().lastSeen(TABLES);
  }

  /** Whether a table has been an article, or a partition of one, as far as the audits have seen. */
  boolean had(long oid, boolean asPartition) {
    return comment().read(TABLES).keySet().stream()
        .anyMatch(it -> asPartition ? it.startsWith(oid + "/") : it.equals(Long.toString(oid)));
  }

  /** The OID of the article that a table was last seen to be a partition of. */
  Optional<Long> articleOf(long oid) {
    return Optional.ofNullable(comment().read(ARTICLES).get(Long.toString(oid))).map(Long::valueOf);
  }

  /** Lists the articles that have just been added, and leaves removed ones out. */
  void relist(List<Article> added, List<Relation> removed) {
    Map<String, String> known = comment().read(TABLES);
    removed.forEach(table -> known.remove(Long.toString(table.oid())));
    session.execute(comment().replacing(with(added, known, comment().read(ARTICLES))));
  }

  /** Brings the list up to date, and returns a notice for each article that is gone. */
  List<String> notices(List<Article> published) {
    Map<String, Map<String, String>> before =
        Map.of(TABLES, comment().read(TABLES), ARTICLES, comment().read(ARTICLES));
    Map<String, Map<String, String>> now =
        with(published, comment().read(TABLES), comment().read(ARTICLES));
    if (!now.equals(before) && plan.setup() == PublicationPlan.Setup.Automatic) {
      session.execute(comment().replacing(now));
    }
    Set<String> present = new HashSet<>();
    for (Article article : published) {
      article
          .tree()
          .forEach(
              it ->
                  Collections.addAll(
                      present,
                      Long.toString(it.oid()),
                      plan.names().published(it.name()).toString()));
    }
    plan.names().dropped().forEach(it -> present.add(it.toString()));
    return comment().read(TABLES).entrySet().stream()
        .filter(
            it ->
                !it.getKey().contains("/")
                    && !present.contains(it.getKey())
                    && !present.contains(it.getValue()))
        .map(it -> it.getValue() + " was dropped; subscribers keep its rows.")
        .distinct()
        .toList();
  }

  CommentRecord comment() {
    return new CommentRecord(session, CommentRecord.Kind.PUBLICATION, name);
  }

  private Map<String, Map<String, String>> with(
      List<Article> articles, Map<String, String> names, Map<String, String> roots) {
    attachments(articles)
        .forEach((id, table) -> names.put(id, plan.names().published(table.name()).toString()));
    for (Article article : articles) {
      article.tree().stream()
          .skip(1)
          .forEach(it -> roots.put(Long.toString(it.oid()), Long.toString(article.root().oid())));
    }
    return Map.of(TABLES, names, ARTICLES, roots);
  }

  private Map<String, Relation> attachments(List<Article> articles) {
    Map<Long, Relation> tables = new HashMap<>();
    articles.forEach(article -> article.tree().forEach(table -> tables.put(table.oid(), table)));
    long[] oids = tables.keySet().stream().mapToLong(Long::longValue).toArray();
    return new TreeMap<>(
        session.map(
            ATTACHMENTS,
            row -> row.getString(2),
            row -> requireNonNull(tables.get(row.getLong(1))),
            (Object) oids));
  }
}
