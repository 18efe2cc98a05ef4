package dev.broadsheet.postgres.publisher;

import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.MethodChecks;
import dev.broadsheet.jdbc.Wildcards;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds what keeps a server or a table from being read through the log, before anything is created.
 */
final class LogPreflight {
  private static final String ROLE =
      "(SELECT rolsuper OR rolreplication FROM pg_roles WHERE rolname = current_user)"
          + " OR EXISTS (SELECT FROM pg_roles WHERE rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE'))";

  private final Session session;
  private final Endpoint endpoint;
  private final PublicationPlan plan;

  LogPreflight(Session session, Endpoint endpoint, PublicationPlan plan) {
    this.session = session;
    this.endpoint = endpoint;
    this.plan = plan;
  }

  List<Finding> all() {
    List<Finding> findings = server();
    List<Article> articles = new ArrayList<>();
    Finding.collect(findings, () -> articles.addAll(publishable(session, plan, findings::add)));
    for (Article article : articles) {
      checkArticle(session, plan, article, findings);
    }
    findings.addAll(setup(articles));
    findings.add(Preflight.size(session, articles));
    return findings;
  }

  /** The articles that a new publication starts with. */
  static List<Article> publishable(
      Session session, PublicationPlan plan, Consumer<Finding> leftOut) {
    return Wildcards.publishable(
        Article.resolve(session, plan),
        plan,
        it -> it.root().name(),
        it -> {
          List<Finding> findings = new ArrayList<>();
          checkArticle(session, plan, it, findings);
          return findings;
        },
        leftOut);
  }

  /** What is asked again at every start. */
  List<Finding> server() {
    List<Finding> findings = new ArrayList<>();
    if (plan.method() != null && plan.method() != CaptureMethod.Log) {
      findings.add(
          Finding.error(
              Reason.UnsupportedMethod,
              "PostgreSQL has no capture method " + plan.method() + ".",
              "Set spec.capture.method to Log, Trigger or SnapshotDiff."));
    }
    findings.addAll(MethodChecks.needsNoScan(plan));
    String level = session.text("SHOW wal_level");
    if (!level.equals("logical")) {
      findings.add(
          Finding.error(
              Reason.WrongWalLevel,
              "The "
                  + endpoint
                  + " has wal_level = "
                  + level
                  + ", so its log does not hold whole rows.",
              "Run ALTER SYSTEM SET wal_level = logical; and restart the server."));
    }
    if (session.text("SHOW synchronous_standby_names").contains("*")) {
      findings.add(
          Finding.error(
              Reason.WouldDelayCommits,
              "synchronous_standby_names of the "
                  + endpoint
                  + " has a *, so commits there could come to wait for Broadsheet.",
              "List the standbys by name instead."));
    }
    if (!session.test(ROLE)) {
      findings.add(
          Finding.error(
              Reason.PermissionDenied,
              "The Secret's user may not read the log of the " + endpoint + ".",
              "Run ALTER ROLE " + Sql.name(endpoint.username()) + " REPLICATION;"));
    }
    return findings;
  }

  private List<Finding> setup(List<Article> articles) {
    if (plan.setup() == PublicationPlan.Setup.Manual) {
      return ServerPublication.manual(session, plan).exists()
          ? List.of()
          : List.of(Finding.setupNeeded());
    }
    Set<String> grants =
        Preflight.grants(
            session, endpoint, articles.stream().flatMap(it -> it.members().stream()).toList());
    return grants.isEmpty()
        ? List.of()
        : List.of(
            Finding.error(
                Reason.PermissionDenied,
                "The Secret's user may not publish these tables.",
                "Set spec.capture.setup to Manual, or run " + String.join(" ", grants)));
  }

  /** It is judged with the replica identities that Broadsheet would give it. */
  static void checkArticle(
      Session session, PublicationPlan plan, Article given, List<Finding> findings) {
    Article article =
        plan.setup() != PublicationPlan.Setup.Automatic
            ? given
            : new Article(
                given.tree().stream()
                    .map(
                        it ->
                            !it.isPartitioned() && ReplicaIdentities.needsWholeRows(plan, given, it)
                                ? it.withFullIdentity()
                                : it)
                    .toList(),
                given.named());
    Finding.collect(
        findings,
        () -> {
          Preflight.checkLogged(article);
          article.leaves().stream()
              .filter(table -> !given.leaves().contains(table))
              .forEach(table -> FullIdentityRisks.refuseNarrowerPublication(session, table));
          article.leaves().forEach(table -> checkIdentity(session, table));
          Preflight.checkReadable(session, article);
        });
    Finding.collect(findings, () -> article.checkSelection(session, plan));
  }

  /** The server rejects the application's own updates and deletes if any of this is wrong. */
  private static void checkIdentity(Session session, Relation table) {
    boolean full = table.replicaIdentity().equals("f");
    if (!full && (table.replicaIdentity().equals("n") || table.key().isEmpty())) {
      throw Preflight.refuse(
          Reason.NoReplicaIdentity,
          table.name()
              + " has no replica identity: once published, every UPDATE and DELETE of it would fail.",
          "Give it a primary key that is not deferrable and the default replica identity, or run ALTER TABLE "
              + Sql.name(table.name())
              + " REPLICA IDENTITY FULL;");
    }
    List<Attribute> attributes = Attribute.of(session, table.oid());
    if (attributes.stream().allMatch(Attribute::isGenerated)) {
      throw Preflight.refuse(
          Reason.NoColumns,
          table.name() + " has no column that can be written.",
          "Add one, or leave it out of spec.articles.");
    }
    for (Attribute attribute : attributes) {
      boolean inIdentity = full ? session.version() >= 18 : table.key().contains(attribute.name());
      if (inIdentity && !attribute.isLogged(session.version())) {
        throw Preflight.refuse(
            Reason.NoReplicaIdentity,
            "The replica identity of "
                + table.name()
                + " includes the generated column "
                + Sql.name(attribute.name())
                + ", which this server cannot put in its log.",
            "Give the table a replica identity made of ordinary columns.");
      }
    }
  }
}
