package dev.broadsheet.postgres.publisher;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.SqlFaults;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a publication from making the application's statements fail. PostgreSQL refuses every
 * UPDATE and DELETE of a published table that has no usable replica identity, as when its key has
 * been dropped.
 *
 * <p>Such a table gets {@code REPLICA IDENTITY FULL}: from an event trigger, in the transaction
 * that took the identity away, where a superuser has created that; and otherwise at the next audit.
 * A table that this does not help leaves the server's publication.
 *
 * @param publication the name of the server's publication, and so of the trigger
 */
record IdentityGuard(Session session, String publication) {
  private static final String NOT_PERMITTED = "42501";

  /** The tables that hold the publication's rows. Its view in the catalog would lock them. */
  private static final String LEAVES =
      """
      WITH RECURSIVE tree (oid, member) AS (
        SELECT r.prrelid, r.prrelid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid WHERE p.pubname = '@'
        UNION SELECT c.oid, tree.member FROM tree JOIN pg_inherits i ON i.inhparent = tree.oid
          JOIN pg_class c ON c.oid = i.inhrelid AND c.relispartition)
      SELECT %s FROM tree JOIN pg_class c USING (oid) WHERE c.relkind = 'r' AND
      """;

  private static final String LACKING =
      """
      c.relreplident <> 'f' AND NOT EXISTS (
        SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indimmediate AND i.indisvalid
          AND CASE c.relreplident WHEN 'i' THEN i.indisreplident WHEN 'd' THEN i.indisprimary END)
      """;

  /** From 18, the server also refuses an identity with a column that is not in the log. */
  private static final String UNLOGGED_COLUMN =
      """
      current_setting('server_version_num')::int >= 180000 AND EXISTS (
        SELECT FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attgenerated = 'v' AND NOT a.attisdropped)
      """;

  /**
   * It runs as whoever ran the DDL, and never makes that fail for want of a right. A statement's
   * own commands come after its drops, so the key that it replaces is left alone.
   */
  private static final String CREATE =
      """
      DO $guard$ BEGIN
        CREATE SCHEMA @_guard;
        CREATE FUNCTION @_guard.keep_identity() RETURNS event_trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
        DECLARE lacking regclass;
        BEGIN
          FOR lacking IN %s AND pg_has_role(c.relowner, 'USAGE') LOOP
            CONTINUE WHEN (SELECT relreplident = 'f' FROM pg_class WHERE oid = lacking);
            BEGIN
              EXECUTE format('ALTER TABLE %%s REPLICA IDENTITY FULL', lacking);
              RAISE NOTICE 'Broadsheet publishes %%, which had no replica identity left and now has REPLICA IDENTITY FULL', lacking;
            EXCEPTION WHEN insufficient_privilege OR object_in_use THEN NULL;
            END;
          END LOOP;
        END $body$;
        CREATE EVENT TRIGGER @_guard ON ddl_command_end
          WHEN TAG IN ('ALTER TABLE', 'CREATE TABLE', 'DROP INDEX', 'DROP DOMAIN', 'DROP TYPE', 'DROP FUNCTION', 'DROP EXTENSION')
          EXECUTE FUNCTION @_guard.keep_identity();
        ALTER EVENT TRIGGER @_guard ENABLE ALWAYS;
      EXCEPTION WHEN insufficient_privilege OR duplicate_schema THEN NULL;
      END $guard$;
      """;

  /** Creates the trigger, or nothing if the user may not. */
  String script() {
    return CREATE.formatted(LEAVES.formatted("DISTINCT c.oid") + LACKING).replace("@", publication);
  }

  static String removalScript(String publication) {
    return "DROP SCHEMA IF EXISTS " + publication + "_guard CASCADE;";
  }

  void install() {
    if (!session.test(
        "EXISTS (SELECT FROM pg_event_trigger WHERE evtname = ?::text)", publication + "_guard")) {
      session.execute(script());
    }
  }

  /** What lets the application update and delete in every published table again. */
  private List<String> statements() {
    List<String> statements =
        new ArrayList<>(
            find(
                "format('ALTER TABLE %s REPLICA IDENTITY FULL;', c.oid::regclass)",
                LACKING + " AND NOT (" + UNLOGGED_COLUMN + ")"));
    statements.addAll(
        find(
            "format('ALTER PUBLICATION @ DROP TABLE %s%s;', CASE WHEN c.oid = tree.member THEN 'ONLY ' END, tree.member::regclass)",
            UNLOGGED_COLUMN + " AND (c.relreplident = 'f' OR " + LACKING + ")"));
    return statements;
  }

  /** Runs those if Broadsheet may, and otherwise returns them. */
  List<String> restore(PublicationPlan.Setup setup) {
    List<String> statements = statements();
    if (setup == PublicationPlan.Setup.Manual) {
      return statements;
    }
    try {
      // The application's readers queue behind a statement that waits for this lock.
      statements.forEach(it -> session.execute("SET LOCAL lock_timeout = '200ms'; " + it));
      return List.of();
    } catch (ReplicationException e) {
      if (!SqlFaults.state(e).equals(NOT_PERMITTED)) {
        throw e;
      }
      return statements;
    }
  }

  /** The same, but throws with what an administrator has to run. */
  void enforce(PublicationPlan.Setup setup) {
    List<String> statements = restore(setup);
    if (!statements.isEmpty()) {
      throw Reason.NoReplicaIdentity.fault(
              "A published table has lost its replica identity, so PostgreSQL refuses the application's updates and deletes of it.",
              "Have an administrator run " + String.join(" ", statements))
          .exception();
    }
  }

  private List<String> find(String result, String condition) {
    return session.texts(
        (LEAVES.formatted("DISTINCT " + result) + condition).replace("@", publication));
  }
}
