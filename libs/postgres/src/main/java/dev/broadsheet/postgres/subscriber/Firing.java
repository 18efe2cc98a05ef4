package dev.broadsheet.postgres.subscriber;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The triggers and rules of a subscriber's table and its partitions. A foreign key is a set of
 * triggers. One is <em>live</em> if it has been enabled for a replica.
 *
 * @param ordinary whether any fires for a session that is no replica
 * @param seesEveryChange whether any is live that does more than check a key between two tables
 * @param ruled whether it has a rule
 */
record Firing(
    boolean ordinary, boolean seesEveryChange, boolean ruled, LiveForeignKeys foreignKeys) {
  /** A deferrable key's own recheck does not count. */
  private static final String QUERY =
      """
      WITH tree AS (SELECT ?::oid AS oid UNION SELECT relid::oid FROM pg_partition_tree(?::oid))
      SELECT tgenabled::text,
        CASE WHEN tgfoid IN ('"RI_FKey_check_ins"'::regproc, '"RI_FKey_check_upd"'::regproc) THEN 'CHILD'
          WHEN tgfoid IN ('"RI_FKey_noaction_del"'::regproc, '"RI_FKey_noaction_upd"'::regproc,
            '"RI_FKey_restrict_del"'::regproc, '"RI_FKey_restrict_upd"'::regproc) THEN 'PARENT'
          ELSE 'OTHER' END,
        coalesce(pg_partition_root(tgconstrrelid)::oid, tgconstrrelid)
      FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM tree) AND tgfoid <> 'unique_key_recheck'::regproc
      UNION SELECT ev_enabled::text, 'RULE', 0::oid FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM tree)
      """;

  private enum Kind {
    /** Checks that the table's rows have parents. */
    CHILD,
    /** Checks that no child is left without its parent. */
    PARENT,
    RULE,
    OTHER
  }

  private record Action(String enabled, Kind kind, long otherTable) {
    boolean isLive() {
      return enabled.equals("A") || enabled.equals("R");
    }
  }

  static Firing of(Session session, Relation table) {
    List<Action> all =
        session.query(
            QUERY,
            row -> new Action(row.getString(1), Kind.valueOf(row.getString(2)), row.getLong(3)),
            table.oid(),
            table.oid());
    long root =
        table.parent() == 0
            ? table.oid()
            : session.number("SELECT pg_partition_root(?::oid)::oid", table.oid());
    Map<Kind, Set<Long>> live =
        all.stream()
            .filter(Action::isLive)
            .collect(groupingBy(Action::kind, Collectors.mapping(Action::otherTable, toSet())));
    return new Firing(
        all.stream().anyMatch(it -> it.enabled().equals("O")),
        live.containsKey(Kind.RULE)
            || live.containsKey(Kind.OTHER)
            || live.values().stream().anyMatch(it -> it.contains(root)),
        all.stream().anyMatch(it -> it.kind() == Kind.RULE),
        new LiveForeignKeys(
            root,
            live.getOrDefault(Kind.CHILD, Set.of()),
            live.getOrDefault(Kind.PARENT, Set.of())));
  }
}
