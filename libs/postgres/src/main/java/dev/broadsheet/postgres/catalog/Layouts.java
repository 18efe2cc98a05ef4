package dev.broadsheet.postgres.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Partition;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Describes a table's rows the same way for the snapshot and for the log. */
public final class Layouts {
  public static final String ENGINE = "postgresql";

  /** A lone default partition has no constraint. Nor has one that has just been detached. */
  private static final String PARTITION =
      """
      SELECT pg_get_partkeydef(i.inhparent), pg_get_expr(c.relpartbound, c.oid),
             coalesce(pg_get_partition_constraintdef(c.oid), CASE pg_get_expr(c.relpartbound, c.oid) WHEN 'DEFAULT' THEN 'true' ELSE '' END),
             c.oid || '/' || i.xmin
      FROM pg_class c JOIN pg_inherits i ON i.inhrelid = c.oid
      WHERE c.oid = ?::oid AND c.relispartition
      """;

  private Layouts() {}

  /**
   * The layout of a table's rows.
   *
   * @param path from the article down to the table; just the table if it is not a partition
   */
  public static Table of(
      Session session, List<Relation> path, List<Column> columns, List<String> key) {
    List<Partition> partitions = path(session, path);
    // A partition detached just now is an ordinary table.
    boolean attached = partitions.size() == path.size() - 1;
    TableName name = path.get(attached ? 0 : path.size() - 1).name();
    List<String> computed = computed(session, path.get(path.size() - 1).oid());
    return new Table(
        ENGINE, name, columns, indexes(columns, key), computed, attached ? partitions : List.of());
  }

  /** Takes the tables from an article down to a partition. */
  public static List<Partition> path(Session session, List<Relation> tables) {
    List<Partition> path = new ArrayList<>();
    for (Relation step : tables.subList(1, tables.size())) {
      // Its id changes when a table above it is attached anew, too.
      String above = path.isEmpty() ? "" : path.get(path.size() - 1).id().replaceFirst("^\\d+", "");
      partition(session, step, above).ifPresent(path::add);
    }
    return path;
  }

  public static List<String> computed(Session session, long table) {
    return session.texts(
        "SELECT attname FROM pg_attribute WHERE attrelid = ?::oid AND attgenerated <> '' AND NOT attisdropped ORDER BY attnum",
        table);
  }

  /** Where a key's columns are, or nothing if one of them does not travel. */
  public static List<Integer> indexes(List<Column> columns, List<String> key) {
    List<String> names = columns.stream().map(Column::name).toList();
    return names.containsAll(key) ? key.stream().map(names::indexOf).sorted().toList() : List.of();
  }

  private static Optional<Partition> partition(Session session, Relation relation, String above) {
    return session.first(
        PARTITION,
        row -> {
          // A hash partition's condition names its parent by OID, which is another table elsewhere.
          String predicate = row.getString(3);
          boolean portable = !predicate.contains("satisfies_hash_partition(");
          return new Partition(
              relation.name(),
              requireNonNullElse(row.getString(1), ""),
              requireNonNullElse(row.getString(2), ""),
              portable ? predicate : "",
              row.getString(4) + above);
        },
        relation.oid());
  }
}
