package dev.broadsheet.distribution.site;

import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.kafka.Topics;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Gives each site a catalog of its own, in the transaction that changes the whole one. */
public final class SiteCatalogs {
  private final Topics topics;
  private final FencedWriter writer;
  private final Map<String, CatalogView> stored = new HashMap<>();

  /** Where each site's topic ended when it was last read. */
  private final Map<String, Long> ends = new HashMap<>();

  /** Takes the catalog's writer, which has settled whatever the one before it left open. */
  public SiteCatalogs(Topics topics, FencedWriter writer) {
    this.topics = topics;
    this.writer = writer;
  }

  /**
   * Sends what each site lacks, also to one that has lost its last subscription. The writer must
   * then commit.
   */
  public void store(CatalogView catalog) {
    catalog.sites().forEach(site -> stored.computeIfAbsent(site, this::load));
    stored.replaceAll(
        (site, before) -> {
          CatalogView after = catalog.forSite(site);
          if (!after.equals(before)) {
            after.store(
                before, (key, value) -> writer.send(topics.catalog(Optional.of(site)), key, value));
          }
          return after;
        });
  }

  /**
   * The same, after reading again the topics that have grown, as by a record that a site cannot
   * read.
   */
  public void restore(CatalogView catalog) {
    stored.replaceAll(
        (site, known) ->
            Objects.equals(ends.get(site), topics.end(topics.catalog(Optional.of(site))))
                ? known
                : load(site));
    store(catalog);
  }

  private CatalogView load(String site) {
    topics.createSite(site);
    try (TopicReader reader = topics.reader(topics.catalog(Optional.of(site)))) {
      long end = reader.end();
      ends.put(site, end);
      return CatalogView.load(reader, end);
    }
  }
}
