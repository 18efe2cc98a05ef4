package dev.broadsheet.sqlserver.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.sqlserver.session.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * An index, or the key constraint that it stands behind.
 *
 * @param id changes with anything but its name, and its columns' names
 * @param type {@code sys.indexes.type}
 * @param filter empty if it covers every row
 */
public record Index(
    String id,
    String name,
    int type,
    Role role,
    boolean usable,
    boolean ignoresDuplicates,
    String filter,
    List<Part> keys,
    List<String> included) {
  public static final int CLUSTERED = 1;
  public static final int CLUSTERED_COLUMNSTORE = 5;

  private static final String INDEXES =
      """
      SELECT index_id, name, type, is_primary_key, is_unique_constraint, is_unique, is_disabled,
        ignore_dup_key, has_filter, filter_definition
      FROM sys.indexes WHERE object_id = ? AND type > 0 AND is_hypothetical = 0
      ORDER BY is_primary_key DESC, index_id
      """;

  private static final String PARTS =
      """
      SELECT index_id, column_id, is_descending_key, is_included_column FROM sys.index_columns
      WHERE object_id = ? AND (key_ordinal > 0 OR is_included_column = 1) ORDER BY key_ordinal, index_column_id
      """;

  /** What an index promises, and how it was declared. */
  public enum Role {
    PRIMARY_KEY,
    UNIQUE_CONSTRAINT,
    UNIQUE,
    PLAIN
  }

  /** A key column. */
  public record Part(String column, boolean descending) {}

  private record Member(int index, int column, Part part, boolean included) {}

  static List<Index> of(Session session, int table, List<Field> fields) {
    Map<Integer, String> names = fields.stream().collect(toMap(Field::id, Field::name));
    List<Member> members =
        session.query(
            PARTS,
            row ->
                new Member(
                    row.getInt(1),
                    row.getInt(2),
                    new Part(names.getOrDefault(row.getInt(2), ""), row.getBoolean(3)),
                    row.getBoolean(4)),
            table);
    return session.query(INDEXES, row -> read(row, table, members), table);
  }

  private static Index read(ResultSet row, int table, List<Member> members) throws SQLException {
    int id = row.getInt(1);
    List<Member> own = members.stream().filter(it -> it.index() == id).toList();
    Role role =
        row.getBoolean(4)
            ? Role.PRIMARY_KEY
            : row.getBoolean(5)
                ? Role.UNIQUE_CONSTRAINT
                : row.getBoolean(6) ? Role.UNIQUE : Role.PLAIN;
    String filter = requireNonNullElse(row.getString(10), "");
    boolean usable = !row.getBoolean(7) && row.getBoolean(9) == !filter.isEmpty();
    String shape =
        row.getInt(3)
            + " "
            + role
            + filter
            + own.stream()
                .map(it -> List.of(it.column(), it.part().descending(), it.included()))
                .toList();
    return new Index(
        "index " + table + "." + id + "/" + UUID.nameUUIDFromBytes(shape.getBytes(UTF_8)),
        row.getString(2),
        row.getInt(3),
        role,
        usable,
        row.getBoolean(8),
        filter,
        own.stream().filter(it -> !it.included()).map(Member::part).toList(),
        own.stream().filter(Member::included).map(it -> it.part().column()).toList());
  }

  public List<String> columns() {
    return keys.stream().map(Part::column).toList();
  }

  /** Whether it is an ordinary tree in working order. */
  public boolean isPlain() {
    return usable && type <= 2 && !keys.isEmpty();
  }
}
