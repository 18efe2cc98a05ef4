package dev.broadsheet.protocol.catalog;

/** An accepted resource of either kind. */
public sealed interface CatalogEntry permits PublicationEntry, SubscriptionEntry {
  Meta meta();

  Record spec();
}
