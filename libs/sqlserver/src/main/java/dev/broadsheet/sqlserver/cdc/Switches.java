package dev.broadsheet.sqlserver.cdc;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.session.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Makes up for ALTER TABLE SWITCH, which moves rows without CDC seeing them. A table whose storage
 * has changed gets a new capture period, so subscribers compare it with the publisher's. So does
 * one that was only rebuilt: once the other table of a switch is gone, nothing tells the two apart.
 * A table's stamp lists its partitions' ids.
 */
final class Switches {

  private static final Pattern STATEMENT =
      Pattern.compile("(?is)\\bSWITCH\\s+(PARTITION\\b.*)?\\bTO\\b");

  private final Session session;
  private final Registry registry;
  private final Lsn start;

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

  /** Throws for a switch, so that the stream is opened again. Takes how far it has been read. */
  void audit(List<ArticleRecord> tables, Position read) {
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
    List<TableName> switched = new ArrayList<>();
    for (ArticleRecord table : tables) {
      String stamp = now.getOrDefault(table.id(), table.stamp());
      Position at = logged.getOrDefault(table.id(), Position.START);
      if (!stamp.equals(table.stamp()) || at.isAfter(table.since())) {
        Position since = Collections.max(List.of(at, table.since(), read));
        registry.renew(table.id(), stamp, since);
        switched.add(table.name());
      }
    }
    if (!switched.isEmpty()) {
      throw new StreamOutdated(switched.get(0) + " has other storage");
    }
  }
}
