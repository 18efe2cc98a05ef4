package dev.broadsheet.postgres.publisher;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the tables whose updates and deletes the server would reject under {@code REPLICA IDENTITY
 * FULL}: each publication of such a table has to publish every one of its columns.
 */
final class FullIdentityRisks {
  /** Older servers lack these catalog columns, which are therefore read as JSON. */
  private static final String OTHER_PUBLICATIONS =
      """
      SELECT c.oid, min(p.pubname::text) FROM unnest(?::oid[]) AS c (oid),
        LATERAL (SELECT ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid)) || c.oid) AS up (tables), pg_publication p
      WHERE (p.pubupdate OR p.pubdelete) AND (
        EXISTS (SELECT FROM pg_publication_rel r WHERE r.prpubid = p.oid AND r.prrelid = ANY (up.tables) AND to_jsonb(r) ->> 'prattrs' IS NOT NULL)
        OR (to_jsonb(p) ->> 'pubgencols' = 'n'
          AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 's' AND NOT attisdropped)
          AND EXISTS (SELECT FROM pg_get_publication_tables(p.pubname) t WHERE t.relid = ANY (up.tables))))
      GROUP BY c.oid
      """;

  private static final String VIRTUAL =
      "SELECT attrelid FROM pg_attribute WHERE attrelid = ANY (?::oid[]) AND attgenerated = 'v' AND NOT attisdropped";

  private static final String OTHER_KEY =
      "SELECT indrelid FROM pg_index WHERE indrelid = ANY (?::oid[]) AND indisreplident AND NOT indisprimary";

  private FullIdentityRisks() {}

  /** Throws if a publication on the server leaves out some of a table's columns. */
  static void refuseNarrowerPublication(Session session, Relation table) {
    session
        .first(OTHER_PUBLICATIONS, row -> row.getString(2), new long[] {table.oid()})
        .ifPresent(
            other -> {
              throw Preflight.refuse(
                  Reason.NoReplicaIdentity,
                  table.name()
                      + " needs REPLICA IDENTITY FULL, under which every UPDATE and DELETE of it would fail, since the server's publication "
                      + Sql.name(other)
                      + " leaves out some of its columns.",
                  "Have that publication publish all of them, generated ones too. Or give the table a key, and filter by that only.");
            });
  }

  /** Those of some tables that it would neither harm so, nor leave with another key. */
  static List<Relation> safeAmong(Session session, List<Relation> tables) {
    Set<Long> harmed = harmed(session, tables.stream().mapToLong(Relation::oid).toArray());
    return tables.stream().filter(it -> !harmed.contains(it.oid())).toList();
  }

  /** The others, by their OIDs. */
  static Set<Long> harmed(Session session, long[] tables) {
    Set<Long> harmed = new HashSet<>();
    if (tables.length > 0) {
      for (String query : List.of(OTHER_PUBLICATIONS, VIRTUAL, OTHER_KEY)) {
        harmed.addAll(session.query(query, row -> row.getLong(1), tables));
      }
    }
    return harmed;
  }
}
