package dev.broadsheet.apply.definition;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.table.Element;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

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
                      now.at(was.owner(), was).filter(it -> !isSame(it, was)).isPresent()
                          || mayHaveTakenAName(was, before, now);
                  case FIELD ->
                      now.byId(was.id()).isEmpty()
                          && now.members(was.owner()).stream()
                              .anyMatch(it -> !ids.contains(it.id()));
                  default -> false;
                });
  }

  /** Whether a composite has gained or lost a field, which a test for NULL looks at. */
  public static boolean fieldsDiffer(Carried carried, List<Element> wanted) {
    List<Element> before = carried.links().stream().map(Link::source).toList();
    Function<List<Element>, Set<String>> ids =
        all -> all.stream().map(Element::id).collect(toSet());
    Set<String> old = ids.apply(before);
    Set<String> now = ids.apply(wanted);
    // The fields of a type that the user made have no links.
    Set<String> ours =
        ids.apply(
            carried.links().stream().filter(it -> it.own() != null).map(Link::source).toList());
    return Stream.concat(before.stream(), wanted.stream())
        .filter(
            it ->
                it.kind() == Element.Kind.FIELD
                    && ours.contains(it.owner())
                    && now.contains(it.owner()))
        .anyMatch(it -> old.contains(it.id()) != now.contains(it.id()));
  }

  /** A renamed label's new name may have been another's in between, if any other has changed. */
  private static boolean mayHaveTakenAName(Element label, List<Element> before, ElementIndex now) {
    return now.byId(label.id()).filter(it -> !it.name().equals(label.name())).isPresent()
        && now.members(label.owner()).stream()
            .anyMatch(
                it ->
                    !it.id().equals(label.id())
                        && before.stream().noneMatch(was -> isSame(it, was)));
  }

  private static boolean isSame(Element one, Element other) {
    return one.id().equals(other.id()) && one.body().equals(other.body());
  }
}
