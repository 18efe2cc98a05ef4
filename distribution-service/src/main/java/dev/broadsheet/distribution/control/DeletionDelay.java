package dev.broadsheet.distribution.control;

import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decides until when a resource that has gone from the folder runs on. */
final class DeletionDelay {
  /** However long the services were down, their user has this long to read the notice. */
  static final Duration AFTER_START = Duration.ofMinutes(5);

  private final Duration length;
  private @Nullable Instant earliest;

  DeletionDelay(Duration length) {
    this.length = length;
  }

  /** The absences of a catalog's resources, given what is declared now. */
  Map<UUID, Absence> absences(CatalogView catalog, Declarations declared, Instant now) {
    if (earliest == null) {
      earliest = now.plus(Collections.min(List.of(length, AFTER_START)));
    }
    Map<UUID, Absence> absences = new HashMap<>();
    for (Kind kind : Kind.values()) {
      for (CatalogEntry entry : catalog.entries(kind).values()) {
        Meta meta = entry.meta();
        if (!meta.deleting() && declared.of(kind).stream().noneMatch(it -> it.is(meta))) {
          Instant end =
              Optional.ofNullable(catalog.absences().get(meta.uid()))
                  .map(Absence::deletesAt)
                  .orElse(now.plus(length));
          absences.put(
              meta.uid(),
              new Absence(
                  declared.problems().isEmpty() ? Collections.max(List.of(end, earliest)) : null));
        }
      }
    }
    // A site can send its last writes only while its publication stands, which waits for that.
    for (SubscriptionEntry site : catalog.subscriptions().values()) {
      if (site.writes() && losesPublication(site, catalog, declared, absences, now)) {
        absences.replace(site.meta().uid(), new Absence(now));
      }
    }
    return absences;
  }

  private static boolean losesPublication(
      SubscriptionEntry site,
      CatalogView catalog,
      Declarations declared,
      Map<UUID, Absence> absences,
      Instant now) {
    return catalog.publications().values().stream()
        .map(PublicationEntry::meta)
        .filter(it -> it.answersTo(site.meta().namespace(), site.spec().publication()))
        .anyMatch(
            meta ->
                absences.containsKey(meta.uid())
                    ? absences.get(meta.uid()).isOver(now)
                    : declared.publications().stream()
                        .filter(it -> it.is(meta))
                        .limit(1)
                        .anyMatch(Declared::isDeleted));
  }
}
