package dev.broadsheet.sqlserver.cdc;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.Gaps;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.catalog.SwitchedPartitions;
import dev.broadsheet.sqlserver.session.Session;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Notices ALTER TABLE SWITCH, which moves rows without CDC seeing them. The server blocks it only
 * for partitioned tables whose instance says so. A table's stamp lists its partitions' ids.
 */
final class Switches {
  /** Replaces the stamp, so that the stream stays stopped when the evidence has gone. */
  private static final String SWITCHED = "switched";

  private static final Pattern STATEMENT =
      Pattern.compile("(?is)\\bSWITCH\\s+(PARTITION\\b.*)?\\bTO\\b");

  private final Session session;
  private final Registry registry;
  private final Lsn start;
  private final Map<Integer, String> stamps = new HashMap<>();
  private final Set<String> notices = new LinkedHashSet<>();

  Switches(Session session, Registry registry, Lsn start) {
    this.session = session;
    this.registry = registry;
    this.start = start;
  }

  static Map<Integer, String> stamps(Session session, List<Integer> tables) {
    if (tables.isEmpty()) {
      return Map.of();
    }
    String ids = tables.stream().map(String::valueOf).collect(joining(", "));
    return session
        .query(
            "SELECT object_id, partition_id FROM sys.partitions WHERE index_id <= 1 AND object_id IN ("
                + ids
                + ") ORDER BY partition_id",
            row -> Map.entry(row.getInt(1), row.getString(2)))
        .stream()
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, joining(","))));
  }

  /** Throws for a switch, and returns a notice for what may have been one. */
  List<String> audit(List<ArticleRecord> tables) {
    Map<Integer, String> now =
        session
            .unlessLocked(() -> stamps(session, tables.stream().map(ArticleRecord::id).toList()))
            .orElse(Map.of());
    Map<Integer, Position> logged =
        session.map(
            "SELECT source_object_id, ddl_command, ddl_lsn FROM cdc.ddl_history WHERE ddl_lsn > CAST(? AS binary(10)) ORDER BY ddl_lsn",
            row -> STATEMENT.matcher(String.valueOf(row.getString(2))).find() ? row.getInt(1) : 0,
            row -> Lsn.of(row.getBytes(3)).position(),
            (Object) start.bytes());
    for (ArticleRecord table : tables) {
      String before = stamps.getOrDefault(table.id(), table.stamp());
      String after = now.getOrDefault(table.id(), before);
      if (before.equals(SWITCHED)
          || logged.getOrDefault(table.id(), Position.START).isAfter(table.since())
          || (!after.equals(before) && moved(table, before))) {
        registry.restamp(table.id(), SWITCHED);
        throw Gaps.gap(
            "Rows were switched into or out of " + table.name() + ", which CDC does not capture");
      }
      if (!after.equals(before)) {
        registry.restamp(table.id(), after);
        stamps.put(table.id(), after);
        notices.add(SwitchedPartitions.doubt(table.name()));
      }
    }
    return List.copyOf(notices);
  }

  /** Whether another table has one of the partitions now. */
  private boolean moved(ArticleRecord table, String stamp) {
    return stamp.matches("[0-9,]+") && SwitchedPartitions.any(session, stamp, table.id());
  }
}
