package dev.broadsheet.postgres.publisher;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Gives {@code REPLICA IDENTITY FULL} to the tables of which a subscriber needs whole rows. That
 * need never outweighs the application's writes, or the other subscribers' changes: a table that
 * cannot have it now is left for a later audit.
 */
record WholeRowIdentities(Session session, PublicationPlan plan, ServerPublication publication) {
  /** The stream waits a moment for each lock. */
  private static final int MOST_REFUSALS = 3;

  /** Returns the tables that are to have it. */
  List<Relation> give(List<Article> published) {
    if (plan.setup() != PublicationPlan.Setup.Automatic) {
      return List.of();
    }
    List<Relation> safe = FullIdentityRisks.safeAmong(session, wanted(published));
    List<Relation> lacking = new ArrayList<>(safe);
    lacking.removeIf(WholeRowIdentities::isFull);
    // A table that is always locked must not keep the same others waiting.
    Collections.shuffle(lacking);
    int refusals = 0;
    for (int i = 0; i < lacking.size() && refusals < MOST_REFUSALS; i++) {
      try {
        publication.identities().setAlone(lacking.get(i));
      } catch (ReplicationException e) {
        if (!e.fault().is(Reason.Blocked) && !e.fault().is(Reason.PermissionDenied)) {
          throw e;
        }
        refusals++;
      }
    }
    return safe;
  }

  /** For the tables that lack it. */
  Optional<String> notice(List<Article> published) {
    List<Relation> lacking = wanted(published).stream().filter(it -> !isFull(it)).toList();
    if (lacking.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        lacking.get(0).name()
            + (lacking.size() == 1
                ? " lacks"
                : " and " + (lacking.size() - 1) + " more tables lack")
            + " REPLICA IDENTITY FULL, so an update that leaves a large value alone will stop subscriptions in Debezium's format. "
            + (plan.setup() == PublicationPlan.Setup.Automatic
                ? "It is set once the table can be locked and altered, unless the table has a virtual column or an identity other than its primary key, or another publication on the server leaves out one of its columns."
                : "Set it with ALTER TABLE."));
  }

  /** Without those that need it in any case. */
  private List<Relation> wanted(List<Article> articles) {
    return articles.stream()
        .filter(it -> plan.selection(it.root().name()).wholeRows())
        .flatMap(
            article ->
                article.leaves().stream()
                    .filter(it -> !ReplicaIdentities.needsWholeRows(plan, article, it)))
        .toList();
  }

  private static boolean isFull(Relation table) {
    return table.replicaIdentity().equals("f");
  }
}
