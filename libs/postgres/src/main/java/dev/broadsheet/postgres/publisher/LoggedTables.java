package dev.broadsheet.postgres.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Partition;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.catalog.ColumnTypes;
import dev.broadsheet.postgres.catalog.Layouts;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.catalog.TableVersions;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.value.RowForms;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Completes what the log says of a table with what only the catalog knows. */
final class LoggedTables {
  private final Session catalog;
  private final PublicationPlan plan;
  private final ServerPublication publication;
  private final ServerPublication.Contents contents;
  private final Map<List<Long>, ColumnType> types = new HashMap<>();

  LoggedTables(
      Session catalog,
      PublicationPlan plan,
      ServerPublication publication,
      ServerPublication.Contents contents) {
    this.catalog = catalog;
    this.plan = plan;
    this.publication = publication;
    this.contents = contents;
  }

  /** Whether a logical message's prefix is that of {@link ServerPublication#witness}. */
  boolean isOwnMessage(String prefix) {
    return prefix.equals(publication.name());
  }

  RowForms forms(List<Column> columns) {
    return RowForms.of(catalog, columns);
  }

  /** A name that the log has in the database's encoding. */
  String name(byte[] stored) {
    return new String(catalog.encoding().toUtf8(stored), UTF_8);
  }

  ColumnType type(long oid, int modifier) {
    List<Long> key = List.of(oid, (long) modifier);
    // A type of a user's may be renamed.
    types.computeIfPresent(key, (unused, old) -> old.declaration().contains(".") ? null : old);
    return types.computeIfAbsent(
        key,
        unused ->
            ColumnTypes.of(
                oid, modifier, catalog.text("SELECT format_type(?::oid, ?)", oid, modifier)));
  }

  /** A table's columns as they were when a change was logged, under the name that it has now. */
  record Logged(Table layout, boolean published) {}

  /** Takes the replica identity's columns, or null if that is the whole row. */
  Logged table(long oid, TableName name, List<Column> columns, @Nullable List<String> identity) {
    Optional<Relation> table = Relation.find(catalog, oid);
    List<String> key = identity != null ? identity : table.map(Relation::key).orElse(List.of());
    List<Relation> path = new ArrayList<>();
    Optional<Relation> step = table;
    while (step.isPresent() && !contents.capturePeriods().containsKey(step.get().oid())) {
      path.add(0, step.get());
      step = Relation.find(catalog, step.get().parent());
    }
    if (step.isPresent()) {
      Relation root = step.get();
      if (contents.isRenamed(root)) {
        throw new StreamOutdated("a published table was renamed");
      }
      path.add(0, root);
      return new Logged(
          Layouts.of(catalog, path, columns, key).withVersion(version(root, identity)), true);
    }
    if (table.filter(this::wasAdded).isPresent()) {
      throw new StreamOutdated("a table was added to the server's publication");
    }
    // It was dropped or detached since, or is an article no more.
    boolean wasPartition =
        publication.known().had(oid, true)
            || (table.isEmpty() && !publication.known().had(oid, false));
    Relation root = wasPartition ? formerArticle(oid, name, columns).orElse(null) : null;
    if (root != null) {
      return new Logged(
          new Table(
              Layouts.ENGINE,
              root.name(),
              columns,
              Layouts.indexes(columns, identity != null ? identity : root.key()),
              Layouts.computed(catalog, root.oid()),
              List.of(Partition.gone(name, Long.toString(oid))),
              version(root, identity)),
          true);
    }
    // A partition whose article is gone too cannot be traced to its filter.
    return new Logged(
        new Table(
            Layouts.ENGINE,
            name,
            columns,
            Layouts.indexes(columns, key),
            Layouts.computed(catalog, oid),
            List.of(),
            wasPartition ? TableVersion.UNKNOWN : TableVersion.dropped(Long.toString(oid))),
        wasPartition
            ? table.isEmpty()
                && plan.selections().values().stream()
                    .allMatch(Selection.ALL.withWholeRows()::equals)
            : table.isEmpty() && plan.matches(name));
  }

  private boolean wasAdded(Relation table) {
    ServerPublication.Contents now = publication.contents();
    return !now.members().equals(contents.members())
        && now.published().stream().anyMatch(it -> it.tree().contains(table));
  }

  /**
   * The article that a table was a partition of. One that came and went between two audits is known
   * only by its columns, and by a name that starts as its article's does.
   */
  private Optional<Relation> formerArticle(long oid, TableName name, List<Column> columns) {
    List<Relation> partitioned =
        contents.published().stream()
            .filter(it -> it.root().isPartitioned())
            .flatMap(it -> Relation.find(catalog, it.root().oid()).stream())
            .toList();
    Optional<Long> recorded =
        contents.published().stream()
            .filter(it -> it.tree().stream().anyMatch(part -> part.oid() == oid))
            .map(it -> it.root().oid())
            .findAny()
            .or(() -> publication.known().articleOf(oid));
    Set<String> names = columns.stream().map(Column::name).collect(toSet());
    List<Relation> alike =
        partitioned.stream()
            .filter(
                it ->
                    recorded
                        .map(root -> root == it.oid())
                        .orElseGet(
                            () ->
                                Attribute.of(catalog, it.oid()).stream()
                                    .map(Attribute::name)
                                    .toList()
                                    .containsAll(names)))
            .toList();
    Optional<Relation> root =
        alike.stream()
            .filter(it -> alike.size() == 1 || name.name().startsWith(it.name().name()))
            .max(Comparator.comparingInt(it -> it.name().name().length()));
    if (root.filter(contents::isRenamed).isPresent()) {
      throw new StreamOutdated("a published table was renamed");
    }
    return root;
  }

  private TableVersion version(Relation root, @Nullable List<String> identity) {
    return TableVersions.of(
        catalog,
        root.oid(),
        contents.capturePeriods().getOrDefault(root.oid(), ""),
        identity == null,
        false);
  }
}
