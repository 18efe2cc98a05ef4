package dev.broadsheet.apply.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the publisher has changed between two definitions of a table, for the history. */
record DefinitionChange(TableDefinition before, TableDefinition after) {
  private static final int NAMED = 10;

  /** Empty if nothing has changed that a person would name. */
  Optional<String> sentence() {
    Map<String, Piece> old = pieces(before);
    Set<String> changes = new LinkedHashSet<>();
    Map<String, Piece> added = pieces(after);
    for (String id : List.copyOf(added.keySet())) {
      Piece was = old.remove(id);
      if (was != null) {
        was.becoming(requireNonNull(added.remove(id))).ifPresent(changes::add);
      }
    }
    // A piece may be changed by dropping it and making it again.
    Map<String, Piece> dropped = new LinkedHashMap<>();
    old.values().forEach(it -> dropped.put(it.phrase(), it));
    for (Piece piece : added.values()) {
      Piece was = dropped.remove(piece.phrase());
      (was == null ? Optional.of("added " + piece.phrase()) : was.becoming(piece))
          .ifPresent(changes::add);
    }
    dropped.keySet().forEach(it -> changes.add("dropped " + it));
    return changes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The publisher has changed "
                + after.name()
                + ": "
                + changes.stream().limit(NAMED).collect(joining(", "))
                + (changes.size() > NAMED ? ", and " + (changes.size() - NAMED) + " more." : "."));
  }

  boolean losesPartitions() {
    return !partitions(after).containsAll(partitions(before));
  }

  private static List<String> partitions(TableDefinition table) {
    return table.all(Element.Kind.PARTITION).stream().map(Element::id).toList();
  }

  private record Piece(String phrase, String body) {
    Optional<String> becoming(Piece next) {
      return !phrase.equals(next.phrase)
          ? Optional.of("renamed " + phrase + " to " + next.phrase)
          : Optional.of("changed " + phrase).filter(any -> !body.equals(next.body));
    }
  }

  /** By their ids. A definition without elements still has its layout's columns. */
  private Map<String, Piece> pieces(TableDefinition table) {
    Map<String, Piece> pieces = new LinkedHashMap<>();
    if (before.all(Element.Kind.COLUMN).isEmpty() != after.all(Element.Kind.COLUMN).isEmpty()
        || table.elements().isEmpty()) {
      table.parts().stream()
          .flatMap(it -> it.columns().stream())
          .forEach(
              it ->
                  pieces.put(it.name(), new Piece("column " + it.name(), it.type().declaration())));
    } else {
      table.elements().stream()
          .filter(it -> it.kind() != Element.Kind.STATEMENT)
          .forEach(it -> pieces.put(it.id(), new Piece(it.phrase(), it.body())));
    }
    return pieces;
  }
}
