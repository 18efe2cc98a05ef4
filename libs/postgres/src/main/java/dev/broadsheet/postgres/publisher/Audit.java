package dev.broadsheet.postgres.publisher;

import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Table;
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
  private final Map<Long, String> capturePeriods;
  private Map<Seen, Table> layouts = Map.of();

  private record Seen(Article article, TableVersions.@Nullable Stamp stamp) {}

  /** Takes the capture periods that the stream started with. */
  Audit(
      Session session,
      PublicationPlan plan,
      ServerPublication publication,
      Map<Long, String> capturePeriods) {
    this.session = session;
    this.plan = plan;
    this.publication = publication;
    this.capturePeriods = capturePeriods;
  }

  /** Returns notices. */
  List<String> run() {
    publication.guard().enforce(plan.setup());
    ServerPublication.Contents contents = publication.contents();
    List<String> notices =
        new ArrayList<>(new Membership(session, plan, publication).audit(contents));
    if (!capturePeriods.entrySet().containsAll(contents.capturePeriods().entrySet())) {
      throw new StreamOutdated("the server's publication has changed");
    }
    notices.addAll(publication.known().notices(contents.published()));
    Map<Long, TableVersions.Stamp> stamps =
        TableVersions.stamps(
            session, contents.published().stream().mapToLong(it -> it.root().oid()).toArray());
    Map<Seen, Table> now = new LinkedHashMap<>();
    for (Article article : contents.published()) {
      Seen seen = new Seen(article, stamps.get(article.root().oid()));
      Table layout = layouts.get(seen);
      if (layout == null) {
        article.checkSelection(session, plan);
        layout =
            article.layout(
                session,
                article.root(),
                article.version(session, contents.capturePeriod(article), false));
      }
      if (!article.leaves().isEmpty()) {
        now.put(seen, layout);
      }
    }
    layouts = now;
    return notices;
  }

  List<Table> layouts() {
    return List.copyOf(layouts.values());
  }
}
