package dev.broadsheet.sqlserver.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.ComputedColumn;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.RowFormulas;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.UnreadColumns;
import dev.broadsheet.sqlserver.filter.SqlServerFilters;
import dev.broadsheet.sqlserver.script.Token;
import dev.broadsheet.sqlserver.session.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A running publication's tables, as the catalog has them now. */
public final class Articles {
  private final Session session;
  private final PublicationPlan plan;
  private final Method method;
  private final Consumer<Shape> vet;
  private final Function<Relation, Optional<String>> obstacle;
  private final List<ArticleRecord> enrolled;
  private final Map<Integer, Article> live = new LinkedHashMap<>();
  private final Map<Integer, List<ComputedColumn>> formulas = new HashMap<>();
  private final DefinitionSource definitions;
  private List<String> standing = List.of();

  /** A table. It stays the same object for as long as nothing about it changes. */
  public record Article(ArticleRecord enrolment, Shape shape, Table layout) {}

  /**
   * Starts from the registry.
   *
   * @param vet throws for a table which cannot be read correctly
   * @param obstacle says why a table that matches a wildcard cannot be added, if it cannot
   */
  public Articles(
      Session session,
      PublicationPlan plan,
      Method method,
      List<ArticleRecord> enrolled,
      Consumer<Shape> vet,
      Function<Relation, Optional<String>> obstacle) {
    this.session = session;
    this.plan = plan;
    this.method = method;
    this.enrolled = enrolled;
    this.vet = vet;
    this.obstacle = obstacle;
    this.definitions =
        new CatalogDefinitions(
            session, plan, live::keySet, id -> requireNonNull(live.get(id)).layout().evaluated());
  }

  /** The tables that a plan asks for. Throws for a name that matches nothing. */
  public static List<Relation> resolve(List<Relation> all, PublicationPlan plan) {
    Set<TableName> wanted = Set.copyOf(plan.articles());
    Set<TableName> matched = new HashSet<>();
    List<Relation> chosen = new ArrayList<>();
    for (Relation table : all) {
      TableName wildcard = new TableName(table.name().schema(), PublicationPlan.WILDCARD);
      if (wanted.contains(table.name())
          || (wanted.contains(wildcard) && !table.history() && !plan.excludes(table.name()))) {
        chosen.add(table);
        matched.addAll(List.of(table.name(), wildcard));
      }
    }
    for (TableName name : plan.articles()) {
      if (!matched.contains(name) && !plan.names().dropped().contains(name)) {
        throw CommonFaults.noPublisherTable(name, all.stream().map(Relation::name)).exception();
      }
    }
    return chosen;
  }

  /**
   * Every table; or only the enrolled and the named, while one that an open transaction has created
   * blocks the list.
   */
  public static List<Relation> candidates(
      Session session, PublicationPlan plan, List<ArticleRecord> enrolled) {
    return session
        .unlessLocked(() -> Relation.all(session))
        .orElseGet(
            () ->
                Stream.concat(
                        Relation.withIds(session, enrolled.stream().map(ArticleRecord::id).toList())
                            .stream(),
                        plan.articles().stream()
                            .filter(
                                name -> enrolled.stream().noneMatch(it -> it.name().equals(name)))
                            .flatMap(name -> Relation.find(session, name).stream()))
                    .distinct()
                    .toList());
  }

  /** Sets notices that every audit repeats. */
  public void note(List<String> lines) {
    standing = lines;
  }

  public List<Article> all() {
    return List.copyOf(live.values());
  }

  public DefinitionSource definitions() {
    return definitions;
  }

  public List<Table> layouts() {
    return live.values().stream().map(Article::layout).toList();
  }

  public boolean needsWholeRows(Article article) {
    return plan.selection(article.shape().name()).wholeRows();
  }

  /** Whether a filter or a subscriber needs the old values of a table's updates. */
  public boolean isFiltered(Article article) {
    return plan.selection(article.shape().name()).readsOldValues();
  }

  /** The enrolled tables that are still there under their names, whatever the spec says by now. */
  public List<Article> present() {
    Map<Integer, Relation> found =
        Relation.withIds(session, enrolled.stream().map(ArticleRecord::id).toList()).stream()
            .collect(toMap(Relation::id, it -> it));
    for (ArticleRecord table : enrolled) {
      Relation now = found.get(table.id());
      if (now != null
          && plan.names().published(now.name()).equals(table.name())
          && plan.matches(now.name())) {
        update(table, now);
      }
    }
    return all();
  }

  /** Compares the spec with what was enrolled, throws if they have parted, and returns notices. */
  public List<String> audit() {
    List<Relation> all = candidates(session, plan, enrolled);
    Map<Integer, Relation> chosen = new LinkedHashMap<>();
    resolve(all, plan).forEach(table -> chosen.put(table.id(), table));
    List<String> notices = new ArrayList<>(standing);
    for (ArticleRecord table : enrolled) {
      Relation now = chosen.remove(table.id());
      if (now != null) {
        review(update(table, now));
      } else if (all.stream().anyMatch(it -> it.id() == table.id())) {
        throw new StreamOutdated("no article matches " + table.name());
      } else {
        live.remove(table.id());
        if (!plan.names().dropped().contains(table.name())) {
          notices.add(table.name() + " was dropped; subscribers keep its rows.");
        }
      }
    }
    for (Relation table : chosen.values()) {
      String why =
          (plan.articles().contains(table.name())
                  ? Optional.<String>empty()
                  : obstacle.apply(table))
              .orElseThrow(() -> new StreamOutdated(table.name() + " is new"));
      notices.add(CommonFaults.leftOut(table.name(), why));
    }
    return notices;
  }

  /** Ends the stream if a table has been dropped or renamed since the last look. */
  public void requirePresent() {
    Map<Integer, TableName> now =
        Relation.withIds(session, live.keySet()).stream()
            .collect(toMap(Relation::id, Relation::name));
    for (Article article : live.values()) {
      TableName name = now.get(article.shape().id());
      if (!article.shape().name().equals(name)) {
        throw new StreamOutdated(
            article.shape().name() + (name == null ? " was dropped" : " was renamed"));
      }
    }
  }

  /** Looks at some of the tables again, before their changes are read. */
  public List<Article> refreshed(List<Article> some) {
    List<Article> now = new ArrayList<>();
    if (!some.isEmpty()) {
      Map<Integer, Relation> found =
          Relation.withIds(session, some.stream().map(it -> it.shape().id()).toList()).stream()
              .collect(toMap(Relation::id, it -> it));
      for (Article article : some) {
        now.add(
            update(
                article.enrolment(),
                found.getOrDefault(article.shape().id(), article.shape().relation())));
      }
    }
    return now;
  }

  /**
   * Those for which a condition holds. A table costs a part of one statement, and no round trip.
   * Each condition gets the parameters itself, since the optimiser cannot see a variable's value.
   */
  public List<Article> where(
      Session reader, Function<Article, String> condition, Object... parameters) {
    List<Article> all = all();
    List<Article> found = new ArrayList<>();
    for (int from = 0; from < all.size(); from += 200) {
      int to = Math.min(all.size(), from + 200);
      String sql =
          IntStream.range(from, to)
              .mapToObj(i -> "SELECT " + i + " WHERE " + condition.apply(all.get(i)))
              .collect(joining(" UNION ALL "));
      Object[] repeated =
          Collections.nCopies(to - from, parameters).stream().flatMap(Arrays::stream).toArray();
      found.addAll(reader.query(sql, row -> all.get(row.getInt(1)), repeated));
    }
    return found;
  }

  /**
   * A NULL that may be false must not be passed on as an old value. A filter has to take it as it
   * is.
   */
  private boolean isDoubted(Shape table, Field field) {
    Selection selection = plan.selection(table.name());
    return selection.oldRows()
        && method.hidesDefaults()
        && field.is(Field.Trait.DEFAULTED)
        && field.is(Field.Trait.NULLABLE)
        && (selection.filter() == null
            || Token.all(selection.filter().text()).stream()
                .noneMatch(it -> it.isName() && it.text().equalsIgnoreCase(field.name())));
  }

  /** A table's date does not move when the login gains or loses the right to call a function. */
  private void review(Article article) {
    int id = article.shape().id();
    if (!formulas.getOrDefault(id, List.of()).isEmpty()) {
      Table layout = article.layout().evaluating(evaluated(article.shape()));
      if (!layout.equals(article.layout())) {
        live.put(id, new Article(article.enrolment(), article.shape(), layout));
      }
    }
  }

  private List<ComputedColumn> evaluated(Shape shape) {
    List<ComputedColumn> found = RowFormulas.of(session, shape);
    formulas.put(shape.id(), found);
    return new SqlServerFilters(session).accepted(found);
  }

  private Article update(ArticleRecord table, Relation now) {
    if (!plan.names().published(now.name()).equals(table.name()) || !plan.matches(now.name())) {
      throw new StreamOutdated(table.name() + " was renamed");
    }
    Article known = live.get(table.id());
    if (known != null && known.shape().relation().equals(now)) {
      return known;
    }
    Shape shape = UnreadColumns.shape(session, now, plan);
    vet.accept(shape);
    Table layout =
        shape
            .keyedFor(
                plan,
                shape.layout(
                    table.capturePeriod(),
                    field -> method.hasOldValue(field) && !isDoubted(shape, field)))
            .evaluating(evaluated(shape));
    Filters.check(plan, layout, new SqlServerFilters(session), method.forOldValues());
    Article article =
        new Article(
            table, shape, known != null && known.layout().equals(layout) ? known.layout() : layout);
    live.put(table.id(), article);
    return article;
  }
}
