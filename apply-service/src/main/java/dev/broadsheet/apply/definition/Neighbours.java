package dev.broadsheet.apply.definition;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.table.Element;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a subscription has made for its other tables. It is looked through only when needed. */
public final class Neighbours {
  public static final Neighbours NONE = new Neighbours(List::of);

  private final Supplier<List<Carried>> source;
  private @Nullable List<Carried> all;

  public Neighbours(Supplier<List<Carried>> source) {
    this.source = source;
  }

  /** Their links to the types and sequences among some of the publisher's elements. */
  List<Link> sharing(List<Element> wanted, String numbering) {
    Set<String> ids =
        wanted.stream().filter(it -> it.kind().isShared()).map(Element::id).collect(toSet());
    return ids.isEmpty()
        ? List.of()
        : all().stream()
            .filter(it -> numbering.isEmpty() || it.numbering().equals(numbering))
            .flatMap(it -> it.links().stream())
            .filter(it -> it.own() != null && ids.contains(it.source().id()))
            .toList();
  }

  /** Whether one of them has one of the subscriber's elements. */
  public boolean have(String id) {
    return all().stream().flatMap(Carried::own).anyMatch(it -> it.id().equals(id));
  }

  /** Whether one of them has kept it, or has it for a partition. */
  boolean canRename(Element own) {
    return all().stream().anyMatch(it -> it.hasOrHadPartition(own));
  }

  private List<Carried> all() {
    all = requireNonNullElseGet(all, source);
    return all;
  }
}
