package dev.broadsheet.distribution.control;

import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.resources.NodeSpec;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Declares a hub for each transactional publication, for as long as a subscription writes back to
 * it.
 */
final class Hubs {
  private Hubs() {}

  /** A publication's hub, which has to go before it does. */
  static Optional<Meta> of(Meta publication, CatalogView catalog) {
    return catalog.publications().values().stream()
        .map(PublicationEntry::meta)
        .filter(
            it ->
                it.namespace().equals(publication.namespace())
                    && it.name().equals(PublicationEntry.hubOf(publication.name())))
        .findFirst();
  }

  /** What users have declared, with the hubs that a catalog calls for. */
  static Declarations among(Declarations declared, CatalogView catalog) {
    List<Declared<PublicationSpec>> all = new ArrayList<>(declared.publications());

    for (PublicationEntry entry : catalog.publications().values()) {
      Meta meta = entry.meta();
      if (isCalledFor(entry, catalog)) {
        all.add(
            new Declared<>(
                meta.namespace(),
                PublicationEntry.hubOf(meta.name()),
                new NodeSpec(entry.spec()).hub(),
                null));
      } else if (entry.servesWriteBack()) {
        fate(meta, catalog).ifPresent(all::add);
      }
    }
    return new Declarations(all, declared.subscriptions(), declared.problems());
  }

  private static boolean isCalledFor(PublicationEntry publication, CatalogView catalog) {
    Meta meta = publication.meta();
    return !meta.deleting()
        && publication.spec().type() == PublicationSpec.Type.Transactional
        && catalog.subscriptions().values().stream()
            .anyMatch(
                it ->
                    it.meta().namespace().equals(meta.namespace())
                        && it.source().equals(PublicationEntry.hubOf(meta.name())));
  }

  /**
   * What becomes of a hub that is not called for. Nobody can put one back, so it has no deletion
   * delay.
   */
  private static Optional<Declared<PublicationSpec>> fate(Meta hub, CatalogView catalog) {
    List<PublicationEntry> owners =
        catalog.publications().values().stream()
            .filter(
                it ->
                    it.meta().namespace().equals(hub.namespace())
                        && PublicationEntry.hubOf(it.meta().name()).equals(hub.name()))
            .toList();
    if (owners.stream().anyMatch(it -> it.meta().abandoned())) {
      return Optional.of(Declared.deletion(hub.uid(), true));
    }
    if (hub.deleting() || owners.stream().anyMatch(it -> isCalledFor(it, catalog))) {
      return Optional.empty();
    }
    // Its publication or its subscription may be among the records that cannot be read.
    boolean stays =
        owners.stream().noneMatch(it -> it.meta().deleting()) && !catalog.unidentified().isEmpty();
    return Optional.of(
        stays
            ? new Declared<>(hub.namespace(), hub.name(), null, null)
            : Declared.deletion(hub.uid(), false));
  }
}
