package dev.broadsheet.postgres.catalog;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.jdbc.DefinitionCache;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.postgres.session.Session;
import java.math.BigInteger;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps up with the definitions of a stream's articles, on a session that has no transaction. */
public final class CatalogDefinitions implements DefinitionSource {
  /** Changes with any type or collation of a user's. */
  private static final String TYPES =
      """
      SELECT md5(concat_ws(';',
        (SELECT string_agg(t.oid::regtype || '/' || t.xmin, ',' ORDER BY t.oid) FROM pg_type t WHERE t.oid >= 16384 AND t.typtype IN ('e', 'd', 'r')),
        (SELECT string_agg(xmin::text, ',' ORDER BY oid) FROM pg_enum),
        (SELECT string_agg(xmin::text, ',' ORDER BY oid) FROM pg_constraint WHERE contypid >= 16384),
        (SELECT string_agg(c.oid::regclass || '/' || a.xmin, ',' ORDER BY c.oid, a.attnum) FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
         WHERE c.oid >= 16384 AND c.relkind = 'c'),
        (SELECT string_agg(xmin::text, ',' ORDER BY oid) FROM pg_collation WHERE oid >= 16384)))
      """;

  private final Session session;
  private final LoneDefinitions lone;
  private final Supplier<Collection<Long>> articles;
  private final Function<Long, Optional<TableDefinition>> reader;
  private final DefinitionCache<Long> cache = new DefinitionCache<>();
  private final Set<Long> withTypes = new HashSet<>();
  private List<TableDefinition> alone = List.of();

  /** Takes the articles' OIDs as of the last audit, and what reads one unless it is gone. */
  public CatalogDefinitions(
      Session session,
      PublicationPlan plan,
      Supplier<Collection<Long>> articles,
      Function<Long, Optional<TableDefinition>> reader) {
    this.session = session;
    this.lone = new LoneDefinitions(session, plan);
    this.articles = articles;
    this.reader = reader;
  }

  @Override
  public Optional<List<TableDefinition>> read() {
    String types = session.text(TYPES);
    Map<Long, TableDefinitions.Stamp> now =
        TableDefinitions.stamps(session, articles.get().stream().mapToLong(it -> it).toArray());
    Map<Long, String> stamps = new TreeMap<>();
    now.forEach((oid, stamp) -> stamps.put(oid, stamp + (withTypes.contains(oid) ? types : "")));
    alone = lone.read(types);
    return cache
        .read(stamps, oid -> read(oid, requireNonNull(now.get(oid))))
        .map(tables -> Stream.concat(tables.stream(), alone.stream()).toList());
  }

  @Override
  public Map<String, BigInteger> sequences() {
    return session
        .unlessLocked(
            () -> SequenceDefinitions.values(session, Stream.concat(cache.all(), alone.stream())))
        .orElse(Map.of());
  }

  private Optional<TableDefinition> read(long oid, TableDefinitions.Stamp stamp) {
    Optional<TableDefinition> table =
        session
            .unlessLocked(() -> reader.apply(oid))
            .flatMap(it -> it)
            .filter(any -> stamp.equals(TableDefinitions.stamps(session, oid).get(oid)));
    table
        .filter(
            it -> !it.all(Element.Kind.TYPE).isEmpty() || !it.all(Element.Kind.COLLATION).isEmpty())
        .ifPresent(any -> withTypes.add(oid));
    return table;
  }
}
