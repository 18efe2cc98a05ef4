package dev.broadsheet.postgres.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.ColumnTypes;
import dev.broadsheet.postgres.catalog.Layouts;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.catalog.TableVersions;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.value.RowForms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    return types.computeIfAbsent(
        List.of(oid, (long) modifier),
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
      if (!plan.matches(root.name())) {
        throw new StreamOutdated("a published table was renamed");
      }
      path.add(0, root);
      return new Logged(
          Layouts.of(catalog, path, columns, key)
              .withVersion(
                  TableVersions.of(
                      catalog,
                      root.oid(),
                      contents.capturePeriods().getOrDefault(root.oid(), ""),
                      identity == null,
                      false)),
          true);
    }
    if (table.isPresent()
        && !publication.contents().members().equals(contents.members())
        && publication.contents().published().stream()
            .anyMatch(it -> it.tree().contains(table.get()))) {
      throw new StreamOutdated("a table was added to the server's publication");
    }
    // It was dropped or detached since, or is an article no more.
    // A partition that is gone cannot be traced to its article, nor so to its filter.
    boolean published =
        publication.known().hadPartition(oid)
            ? plan.selections().isEmpty() && path.size() <= 1
            : table.isEmpty() && plan.matches(name);
    return new Logged(
        new Table(
            Layouts.ENGINE,
            name,
            columns,
            Layouts.indexes(columns, key),
            Layouts.computed(catalog, oid),
            List.of()),
        published);
  }
}
