package dev.broadsheet.engine.subscriber;

import dev.broadsheet.model.table.Element;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a subscriber has of a definition. Ids are the subscriber's own.
 *
 * @param elements those of the table, if it is there, and the types and sequences that were sought
 * @param holders by the id of a sought element, whatever has the name that it needs
 * @param likelyOurs the ids of those that the catalog shows to have been made by a subscription
 * @param numbering changes when the ids start afresh, as in a database restored from a dump
 */
public record ExistingSchema(
    List<Element> elements,
    Map<String, Element> holders,
    Set<String> likelyOurs,
    String numbering) {

  public Optional<Element> table() {
    return elements.stream().filter(it -> it.kind() == Element.Kind.TABLE).findFirst();
  }
}
