package dev.broadsheet.postgres.publisher;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** What every capture method asks of the tables, and of the rights to them. */
public final class Preflight {

  private static final String SIZE =
      "SELECT sum(estimate)::bigint, sum(bytes)::bigint, bool_or(estimate < 0) FROM (SELECT "
          + TableSpans.ROWS
          + " AS estimate, pg_table_size(oid) AS bytes FROM pg_class WHERE oid = ANY (?::oid[])) AS leaves";

  private Preflight() {}

  public static Finding size(Session session, List<Article> articles) {
    long[] leaves =
        articles.stream().flatMap(it -> it.leaves().stream()).mapToLong(Relation::oid).toArray();
    return session
        .query(
            SIZE,
            row ->
                Finding.snapshotSize(
                    articles.size(),
                    row.getBoolean(3) ? OptionalLong.empty() : OptionalLong.of(row.getLong(1)),
                    row.getLong(2)),
            (Object) leaves)
        .get(0);
  }

  /**
   * The statements that would let the user create objects in the database, and alter some tables.
   */
  public static Set<String> grants(Session session, Endpoint endpoint, List<Relation> tables) {
    String user = Sql.name(endpoint.username());
    Set<String> grants = new LinkedHashSet<>();
    if (!session.test("has_database_privilege(current_database(), 'CREATE')")) {
      grants.add("GRANT CREATE ON DATABASE " + Sql.name(endpoint.database()) + " TO " + user + ";");
    }
    otherOwners(session, tables)
        .forEach(owner -> grants.add("GRANT " + Sql.name(owner) + " TO " + user + ";"));
    return grants;
  }

  /** An error unless the user may alter all of an article's tables. */
  public static Optional<Finding> ownership(Session session, List<Relation> tables) {
    return otherOwners(session, tables).isEmpty()
        ? Optional.empty()
        : Optional.of(
            Finding.error(
                Reason.PermissionDenied,
                "The Secret's user does not own it.",
                "Grant it the owner's role."));
  }

  private static List<String> otherOwners(Session session, List<Relation> tables) {
    return session.texts(
        "SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = ANY (?::oid[]) AND NOT pg_has_role(relowner, 'USAGE')",
        (Object) tables.stream().mapToLong(Relation::oid).toArray());
  }

  /** Also asked while streaming, since a new partition may be unlogged or foreign. */
  public static void checkLogged(Article article) {
    for (Relation table : article.tree()) {
      if (!table.isTable()) {
        throw refuse(
            Reason.NotATable,
            table.name() + " is a view or a foreign table, whose changes are not in the log.",
            "Publish the tables behind it, or set spec.capture.method to SnapshotDiff.");
      }
      if (!table.logged()) {
        throw refuse(
            Reason.UnloggedTable,
            table.name() + " is unlogged, so its changes are not in the log.",
            "Run ALTER TABLE "
                + Sql.name(table.name())
                + " SET LOGGED; or leave it out of spec.articles.");
      }
    }
  }

  /** Throws unless a copy of it would be whole and right. */
  public static void checkReadable(Session session, Article article) {
    for (Relation table : article.leaves()) {
      if (!table.equals(article.root())
          && !generation(session, table).equals(generation(session, article.root()))) {
        throw refuse(
            Reason.UnsupportedTable,
            "The partition " + table.name() + " generates a column differently from its parent.",
            "Publish the partitions as articles instead of the parent.");
      }
      checkGranted(session, table);
    }
  }

  static void checkGranted(Session session, Relation table) {
    if (!session.test(
        "has_table_privilege(?::oid, 'SELECT') AND NOT row_security_active(?::oid)",
        table.oid(),
        table.oid())) {
      throw refuse(
          Reason.PermissionDenied,
          "The Secret's user cannot read every row of " + table.name() + ".",
          "Grant it SELECT on the table, and BYPASSRLS if the table has row security.");
    }
  }

  private static Set<String> generation(Session session, Relation table) {
    return Attribute.of(session, table.oid()).stream()
        .filter(Attribute::isGenerated)
        .map(it -> it.name() + " " + it.expression())
        .collect(toSet());
  }

  static ReplicationException refuse(Reason reason, String cause, String remedy) {
    return reason.fault(cause, remedy).exception();
  }

  /**
   * What keeps some tables from having triggers that write to a schema of Broadsheet's own.
   *
   * @param kept what that schema holds, which a publication of all tables would take in
   * @param remedy for such a publication
   */
  public static List<Finding> forTriggers(
      Session session, Endpoint endpoint, List<Relation> tables, String kept, String remedy) {
    List<Finding> findings = new ArrayList<>();
    Set<String> grants = grants(session, endpoint, tables);
    if (!grants.isEmpty()) {
      findings.add(
          Finding.error(
              Reason.PermissionDenied,
              "The Secret's user may not put triggers on these tables.",
              "Run " + String.join(" ", grants)));
    }
    for (String name : session.texts("SELECT pubname FROM pg_publication WHERE puballtables")) {
      findings.add(
          Finding.error(
              Reason.UnsupportedMethod,
              "The database's own publication "
                  + name
                  + " is for all tables, so it would take in "
                  + kept
                  + ".",
              remedy));
    }
    return findings;
  }
}
