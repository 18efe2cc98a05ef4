package dev.broadsheet.postgres.trigger;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.jdbc.queue.TriggerQueue;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.WholeRows;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Partition;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.catalog.CatalogDefinitions;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.filter.PostgresFilters;
import dev.broadsheet.postgres.publisher.Article;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.value.CopyLines;
import dev.broadsheet.postgres.value.RecordText;
import dev.broadsheet.postgres.value.RowForms;
import dev.broadsheet.postgres.value.TextValues;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Reads a publication's queue, for as long as its tables stay as they were at the start. */
final class PostgresQueue implements TriggerQueue {

  /** A line for each image. A truncation has one that is NULL. */
  private static final String BATCH =
      """
      SELECT article, relation, i.old, NOT i.old OR new_row IS NULL, i.image
      FROM %s.queue, LATERAL (VALUES (true, old_row), (false, new_row)) AS i (old, image)
      WHERE batch = %d AND (i.image IS NOT NULL OR (NOT i.old AND old_row IS NULL)) ORDER BY entry, i.old DESC
      """;

  private final QueueSchema schema;
  private final Session reader;
  private final RecordText records = new RecordText();
  private final TriggerArticles triggerArticles;
  private final Map<Long, TriggerArticles.Watched> watched;
  private final Map<Long, TriggerArticles.Stamp> stamps;
  private final Map<Long, Table> articles = new LinkedHashMap<>();
  private final Map<Long, Source> sources = new HashMap<>();
  private final Map<Long, Function<Long, Source>> gone = new HashMap<>();
  private final DefinitionSource definitions;

  /**
   * A table that holds rows.
   *
   * @param fields for each of its columns, the place in an image, which has its article's columns
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Source(
      Table layout, int[] fields, boolean[] binary, boolean filtered, RowForms forms) {
    Source of(Table other) {
      return new Source(other, fields, binary, filtered, forms);
    }

    Row row(RecordText records, IntSupplier image) {
      List<byte @Nullable []> all = records.fields(image, field -> binary[field]);
      byte[][] values = new byte[fields.length][];
      for (int i = 0; i < values.length; i++) {
        values[i] = all.get(fields[i]);
      }
      return forms.fromStored(values);
    }
  }

  PostgresQueue(TriggerArticles triggerArticles, Session reader) {
    this.schema = triggerArticles.schema();
    this.reader = reader;
    this.triggerArticles = triggerArticles;
    this.watched = triggerArticles.watched();
    this.stamps = triggerArticles.stamps(watched.keySet());
    Session session = schema.session();
    this.definitions =
        new CatalogDefinitions(
            session,
            triggerArticles.plan(),
            articles::keySet,
            oid -> Article.definition(session, oid));
    for (Article article : triggerArticles.articles(watched)) {
      TableVersion version = triggerArticles.version(article, watched);
      List<Column> image =
          Attribute.of(session, article.root().oid()).stream().map(Attribute::column).toList();
      for (Relation leaf : article.leaves()) {
        Table layout = article.layout(session, leaf, version);
        Filters.check(triggerArticles.plan(), layout, new PostgresFilters(session), "");
        sources.put(leaf.oid(), source(layout, image));
      }
      Table whole = article.layout(session, article.root(), version);
      articles.put(article.root().oid(), whole);
      if (article.root().isPartitioned()) {
        Source like = source(whole, image);
        gone.put(
            article.root().oid(),
            oid ->
                like.of(
                    whole.at(
                        whole.name(),
                        List.of(
                            Partition.gone(
                                new TableName(
                                    whole.name().schema(), whole.name().name() + "_" + oid),
                                oid.toString())))));
      }
    }
  }

  private Source source(Table layout, List<Column> image) {
    List<String> names = image.stream().map(Column::name).toList();
    return new Source(
        layout,
        layout.columnNames().stream().mapToInt(names::indexOf).toArray(),
        TextValues.binaryColumns(image),
        triggerArticles.plan().selection(layout.name()).readsOldValues(),
        RowForms.of(schema.session(), layout.columns()));
  }

  @Override
  public State state() {
    return schema.status().state();
  }

  @Override
  public long seal() {
    return schema.seal();
  }

  /**
   * The catalog is asked after the batch was sealed, so it knows of every change to a table that
   * came before one of its entries.
   */
  @Override
  public Batch open(long batch) {
    requireSame(
        schema
            .session()
            .query(
                "SELECT DISTINCT unnest(ARRAY[article, relation]) FROM "
                    + schema.name()
                    + ".queue WHERE batch = ? AND article = ANY (?::oid[])",
                row -> row.getLong(1),
                batch,
                watched.keySet().stream().mapToLong(it -> it).toArray()));
    CopyLines lines = new CopyLines(reader, BATCH.formatted(schema.name(), batch));
    Set<Long> broken = new HashSet<>();
    return new Batch() {
      private @Nullable Row before;

      @Override
      public boolean next(ChangeSink sink) {
        if (!lines.next()) {
          return false;
        }
        long article = Long.parseLong(lines.text());
        long relation = Long.parseLong(lines.text());
        Source source =
            watched.containsKey(relation) || !gone.containsKey(article)
                ? sources.get(relation)
                : sources.computeIfAbsent(relation, requireNonNull(gone.get(article)));
        Table whole = articles.get(article);
        if (whole == null) {
          return true;
        }
        if (source == null
            || !source.layout().name().equals(whole.name())
            || batch <= requireNonNull(watched.get(article)).since()) {
          if (broken.add(article)) {
            sink.describe(whole.broken());
          }
          return true;
        }
        boolean old = lines.text().equals("t");
        boolean last = lines.text().equals("t");
        IntSupplier image = lines.field();
        Row row = image == null ? null : source.row(records, image);
        before =
            old && row != null ? WholeRows.old(source.layout(), row, source.filtered()) : before;
        if (last) {
          sink.change(
              WholeRows.change(source.layout(), before, old ? null : row, source.filtered()));
          before = null;
        }
        return true;
      }
    };
  }

  @Override
  public void trim(long through) {
    schema.trim(through);
  }

  @Override
  public List<String> audit() {
    List<String> notices = triggerArticles.audit();
    requireSame(watched.keySet());
    return notices;
  }

  @Override
  public DefinitionSource definitions() {
    return definitions;
  }

  @Override
  public List<Table> layouts() {
    return List.copyOf(articles.values());
  }

  /**
   * A partition that is not watched is new, unless it has been detached since, which its article's
   * audit tells.
   */
  private void requireSame(Collection<Long> relations) {
    Map<Long, TriggerArticles.Stamp> now = triggerArticles.stamps(relations);
    if (!watched.keySet().containsAll(relations)) {
      triggerArticles.audit();
    }
    if (relations.stream()
        .anyMatch(
            oid -> watched.containsKey(oid) && !Objects.equals(now.get(oid), stamps.get(oid)))) {
      throw new StreamOutdated("a published table has changed");
    }
  }
}
