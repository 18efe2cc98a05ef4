package dev.broadsheet.apply.definition;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.table.Element;
import java.util.List;
import java.util.Set;

/** Finds the changes to a type after which a value may have been read in the wrong sense. */
public final class ValuesInDoubt {
  private ValuesInDoubt() {}

  /**
   * Rows come as text, and may come before their definition. The subscriber takes them without
   * complaint where a label has passed to another value, or a field has taken another's place.
   */
  public static boolean between(Carried carried, List<Element> wanted) {
    ElementIndex now = new ElementIndex(wanted);
    List<Element> before =
        carried.links().stream()
            .map(Link::source)
            .filter(it -> now.byId(it.owner()).isPresent())
            .toList();
    Set<String> ids = before.stream().map(Element::id).collect(toSet());
    return before.stream()
        .anyMatch(
            was ->
                switch (was.kind()) {
                  case LABEL ->
                      now.at(was.owner(), was)
                          .filter(it -> !it.id().equals(was.id()) || !it.body().equals(was.body()))
                          .isPresent();
                  case FIELD ->
                      now.byId(was.id()).isEmpty()
                          && now.members(was.owner()).stream()
                              .anyMatch(it -> !ids.contains(it.id()));
                  default -> false;
                });
  }
}
