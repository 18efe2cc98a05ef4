package dev.broadsheet.postgres.publisher;

import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.postgres.catalog.CatalogDefinitions;
import dev.broadsheet.postgres.catalog.TableVersions;
import dev.broadsheet.postgres.session.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks at the published tables in the catalog, for what the log shows late or not at all. */
final class Audit {
  private final Session session;
  private final PublicationPlan plan;
  private final ServerPublication publication;
  private final ServerPublication.Contents start;
  private final DefinitionSource definitions;
  private Map<Seen, Table> layouts = Map.of();
  private List<Long> roots = List.of();

  private record Seen(Article article, TableVersions.@Nullable Stamp stamp) {}

  /** Takes the articles that the stream started with. */
  Audit(
      Session session,
      PublicationPlan plan,
      ServerPublication publication,
      ServerPublication.Contents start) {
    this.session = session;
    this.plan = plan;
    this.publication = publication;
    this.start = start;
    this.definitions =
        new CatalogDefinitions(session, plan, () -> roots, oid -> Article.definition(session, oid));
  }

  /** Returns notices. */
  List<String> run() {
    WholeRowIdentities wholeRows = new WholeRowIdentities(session, plan, publication);
    publication.relieveTables();
    publication.guard().enforce(plan.setup());
    List<Article> published = publication.contents().published();
    publication.identities().reconcile(published, wholeRows.give(published));
    ServerPublication.Contents contents = publication.contents();
    List<String> notices =
        new ArrayList<>(new Membership(session, plan, publication).audit(contents));
    if (!start.capturePeriods().entrySet().containsAll(contents.capturePeriods().entrySet())
        || contents.published().stream().anyMatch(it -> start.isRenamed(it.root()))) {
      throw new StreamOutdated("the server's publication has changed");
    }
    notices.addAll(publication.known().notices(contents.published()));
    wholeRows.notice(contents.published()).ifPresent(notices::add);
    Map<Long, TableVersions.Stamp> stamps =
        TableVersions.stamps(
            session, contents.published().stream().mapToLong(it -> it.root().oid()).toArray());
    Map<Seen, Table> now = new LinkedHashMap<>();
    for (Article article : contents.published()) {
      Seen seen = new Seen(article, stamps.get(article.root().oid()));
      Table layout = layouts.get(seen);
      // A type of a user's may have been renamed.
      if (layout == null
          || layout.columns().stream().anyMatch(it -> it.type().declaration().contains("."))) {
        article.checkSelection(session, plan);
        layout =
            article.layout(
                session,
                article.root(),
                article.version(session, contents.capturePeriod(article), false));
      }
      now.put(seen, layout);
    }
    layouts = now;
    roots = contents.published().stream().map(it -> it.root().oid()).toList();
    return notices;
  }

  DefinitionSource definitions() {
    return definitions;
  }

  List<Table> layouts() {
    return List.copyOf(layouts.values());
  }
}
