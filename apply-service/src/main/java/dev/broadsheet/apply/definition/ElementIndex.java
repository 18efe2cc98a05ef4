package dev.broadsheet.apply.definition;

import dev.broadsheet.model.table.Element;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the elements of one definition. */
final class ElementIndex {
  private final Map<String, Element> byId = new HashMap<>();
  private final Map<List<String>, Element> byPlace = new HashMap<>();
  private final Map<String, List<Element>> byOwner = new HashMap<>();

  ElementIndex(List<Element> elements) {
    for (Element it : elements) {
      byId.put(it.id(), it);
      byPlace.put(List.of(it.owner(), it.place()), it);
      byOwner.computeIfAbsent(it.owner(), unused -> new ArrayList<>()).add(it);
    }
  }

  Optional<Element> byId(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** The member of an owner that is where another would be. */
  Optional<Element> at(@Nullable String owner, Element like) {
    return owner == null
        ? Optional.empty()
        : Optional.ofNullable(byPlace.get(List.of(owner, like.place())));
  }

  List<Element> members(String owner) {
    return byOwner.getOrDefault(owner, List.of());
  }
}
