package dev.broadsheet.protocol.catalog;

import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.resources.Requests;

/** An accepted resource of either kind. */
public sealed interface CatalogEntry permits PublicationEntry, SubscriptionEntry {
  Meta meta();

  Record spec();

  Requests requests();

  /** Its commands, from the installation's. */
  RemedyCommands commands(RemedyCommands any);
}
