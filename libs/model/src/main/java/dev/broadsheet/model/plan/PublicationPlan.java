package dev.broadsheet.model.plan;

import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to publish.
 *
 * @param uid names whatever is created on the publisher
 * @param name the resource's namespace and name, for what has to be named before it has a UID
 * @param method null for the engine's default
 * @param articles a name of {@link #WILDCARD} stands for every table of its schema
 * @param selections for the articles that do not publish everything, and for single tables of a
 *     wildcard that need more than its others
 * @param objects the views, routines, constraints and triggers that it asks for
 * @param names what its articles have been changed by, to fit the tables as they are now
 * @param node null unless the database is one of several writers
 */
public record PublicationPlan(
    UUID uid,
    String name,
    @Nullable CaptureMethod method,
    Setup setup,
    Scan scan,
    List<TableName> articles,
    Map<TableName, Selection> selections,
    ObjectPlan objects,
    @Nullable NodePlan node,
    ArticleNames names,
    Exclusions exclusions) {
  public static final String WILDCARD = "*";

  /**
   * The plan with the selections that are still to be made of what capture reads. A baseline has
   * only selected rows, and a node selects its own.
   */
  public PublicationPlan remaining() {
    return method == CaptureMethod.SnapshotDiff || node != null
        ? new PublicationPlan(
            uid, name, method, setup, scan, articles, Map.of(), objects, null, names, exclusions)
        : this;
  }

  /** The plan for tables by their present names, with an article for each child. */
  public PublicationPlan following(ArticleNames now) {
    Map<TableName, Selection> all = new HashMap<>();
    selections.forEach((article, selection) -> all.put(now.present(article), selection));
    now.children().forEach((child, parent) -> all.put(child, selection(now.published(parent))));
    all.values().removeIf(Selection.ALL::equals);
    return new PublicationPlan(
        uid,
        name,
        method,
        setup,
        scan,
        Stream.concat(articles.stream().map(now::present), now.children().keySet().stream())
            .toList(),
        all,
        objects,
        node,
        now,
        exclusions);
  }

  /** The plan for tables by their published names, with an article for each child. */
  public PublicationPlan withChildren(ArticleNames now) {
    Map<TableName, TableName> children = new HashMap<>();
    now.children().forEach((child, parent) -> children.put(child, now.published(parent)));
    return following(new ArticleNames(Map.of(), Set.of(), children, Map.of()));
  }

  /** The plan with whole rows of some tables, or with a wildcard of all in a schema. */
  public PublicationPlan withWholeRows(Set<TableName> tables) {
    Map<TableName, Selection> all = new HashMap<>(selections);
    Stream.concat(articles.stream(), tables.stream().filter(this::matches))
        .filter(it -> tables.contains(it) || tables.contains(new TableName(it.schema(), WILDCARD)))
        .forEach(it -> all.put(it, selection(it).withWholeRows()));
    return new PublicationPlan(
        uid, name, method, setup, scan, articles, all, objects, node, names, exclusions);
  }

  /** Whether an article stands for a table. */
  public boolean matches(TableName table) {
    return articles.contains(table)
        || (articles.contains(new TableName(table.schema(), WILDCARD)) && !exclusions.has(table));
  }

  /** Whether a wildcard leaves a table out, and no article names it. */
  public boolean excludes(TableName table) {
    return exclusions.has(table) && !articles.contains(table);
  }

  /** Whether it leaves any table or column out by its name. */
  public boolean hasExclusions() {
    return !exclusions.patterns().isEmpty()
        || selections.values().stream().anyMatch(it -> !it.excludedColumns().isEmpty());
  }

  /** The schemas that have a wildcard. */
  public List<String> wholeSchemas() {
    return articles.stream()
        .filter(it -> it.name().equals(WILDCARD))
        .map(TableName::schema)
        .toList();
  }

  /** What is published of a table. An article that names it goes before a wildcard. */
  public Selection selection(TableName table) {
    return selections.getOrDefault(
        articles.contains(table) || selections.containsKey(table)
            ? table
            : new TableName(table.schema(), WILDCARD),
        Selection.ALL);
  }

  /** Who runs the DDL that capture needs on the publisher. */
  public enum Setup {
    /** Broadsheet, where its login may. */
    Automatic,
    /** An administrator; Broadsheet runs none. */
    Manual
  }

  /** Who moves the publisher's log into its change tables, where it has them. */
  public enum Scan {
    /** The server's own job. */
    Server,
    Broadsheet
  }
}
