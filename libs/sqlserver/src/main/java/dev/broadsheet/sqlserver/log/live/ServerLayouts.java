package dev.broadsheet.sqlserver.log.live;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.Source;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.SwitchedPartitions;
import dev.broadsheet.sqlserver.log.row.StoredTable;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.SqlType;
import dev.broadsheet.sqlserver.type.ValueParser;
import dev.broadsheet.sqlserver.type.Wire;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each enrolled partition's layout.
 *
 * <p>A record is decoded only by a layout that the catalog had both before and after it was
 * written. A table whose rows have come to be laid out otherwise is enrolled anew, and so
 * resynchronised; its records from before that are not read.
 */
final class ServerLayouts implements Layouts {
  private final Session session;
  private final Registry registry;
  private final Articles articles;
  private final Marks marks;
  private final Collations collations;
  private final Map<Integer, Known> known = new HashMap<>();
  private final Map<Long, Source> sources = new HashMap<>();
  private final Map<Long, Boolean> strangers = new HashMap<>();
  private final Set<String> notices = new LinkedHashSet<>();

  private record Known(
      Articles.Article article, String instanceCreated, Stamp stamp, boolean rebuilt) {}

  ServerLayouts(Session session, Registry registry, Articles articles) {
    this.session = session;
    this.registry = registry;
    this.articles = articles;
    this.marks = new Marks(session);
    this.collations = new Collations(session);
  }

  @Override
  public List<String> audit() {
    List<String> all = new ArrayList<>(articles.audit());
    refresh();
    all.addAll(notices);
    return all;
  }

  @Override
  public void refresh() {
    Map<String, String> instances = marks.all();
    for (Articles.Article article : articles.refreshed(articles.all())) {
      Known was = known.get(article.shape().id());
      if (was == null
          || !was.article().equals(article)
          || !was.instanceCreated().equals(instances.get(article.enrolment().source()))) {
        read(article, instances);
      }
    }
  }

  @Override
  public boolean knows(long partition) {
    return sources.containsKey(partition);
  }

  @Override
  public @Nullable Source find(long partition) {
    if (!sources.containsKey(partition) && !strangers.containsKey(partition)) {
      Optional<Integer> owner =
          session.first(
              "SELECT object_id FROM sys.partitions WHERE partition_id = ?",
              row -> row.getInt(1),
              partition);
      owner.map(known::get).ifPresent(table -> read(table.article(), marks.all()));
      strangers.put(partition, owner.isPresent());
    }
    return sources.get(partition);
  }

  /** One that is gone may have come between two rebuilds. */
  @Override
  public List<Table> suspects(long partition) {
    return strangers.getOrDefault(partition, true)
        ? List.of()
        : known.values().stream().filter(Known::rebuilt).map(it -> it.article().layout()).toList();
  }

  /** The statement may have run long before its commit. */
  @Override
  public List<Table> alteredAround(LocalDateTime commit) {
    return session
        .query(
            "SELECT object_id FROM sys.tables WHERE modify_date >= CAST(? AS datetime2)",
            row -> row.getInt(1),
            commit.minusDays(1).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME))
        .stream()
        .filter(known::containsKey)
        .map(id -> requireNonNull(known.get(id)).article().layout())
        .toList();
  }

  @Override
  public DefinitionSource definitions() {
    return articles.definitions();
  }

  @Override
  public List<Table> all() {
    return articles.layouts();
  }

  @Override
  public byte @Nullable [] fetch(Source source, Row row, int column) {
    Table layout = source.layout();
    List<String> conditions = new ArrayList<>();
    List<Object> values = new ArrayList<>();
    for (int key : layout.key()) {
      SqlType type = SqlType.parse(layout.columns().get(key).type().declaration());
      if (type.isVariant()) {
        return null;
      }
      conditions.add(Sql.name(layout.columns().get(key).name()) + " = " + Wire.parameter(type));
      values.add(new ValueParser(type, false).parse(requireNonNull(row.get(key))));
    }
    String sql =
        "SELECT CAST("
            + Sql.name(layout.columns().get(column).name())
            + " AS varbinary(max)) FROM "
            + Sql.name(layout.name())
            + " WHERE "
            + String.join(" AND ", conditions);
    return conditions.isEmpty()
        ? null
        : session
            .first(sql, found -> Optional.ofNullable(found.getBytes(1)), values.toArray())
            .flatMap(it -> it)
            .orElse(null);
  }

  private void read(Articles.Article article, Map<String, String> instances) {
    Shape shape = article.shape();
    Known was = known.get(shape.id());
    Stamp earlier = was == null ? Stamp.parse(article.enrolment().stamp()) : was.stamp();
    Stamp now =
        marks
            .continuing(earlier, shape, instances)
            .orElseThrow(
                () ->
                    new StreamOutdated(
                        "the rows of " + shape.name() + " are stored or logged in another way"));
    Stamp all = earlier.with(now);
    if (!all.equals(earlier)) {
      registry.restamp(shape.id(), all.text());
      notices.add(SwitchedPartitions.doubt(shape.name()));
    }
    Map<List<Storage.Place>, StoredTable> tables = new HashMap<>();
    all.partitions()
        .forEach(
            (partition, places) ->
                sources.put(
                    partition,
                    new Source(
                        article.enrolment(),
                        article.layout(),
                        articles.isFiltered(article),
                        tables.computeIfAbsent(
                            places,
                            unused ->
                                new StoredTable(
                                    shape.name().toString(),
                                    Storage.columns(session, shape, places),
                                    collations)))));
    known.put(
        shape.id(),
        new Known(
            article,
            requireNonNull(instances.get(article.enrolment().source())),
            all,
            all.partitions().size() > now.partitions().size()));
  }
}
