package dev.broadsheet.cli.control;

import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.Nearest;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Requests;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out the next value of a resource's skip annotation, which lists all that is skipped. */
public record SkipList(Kind kind, ResourceView resource, Optional<String> present) {
  /** Empty if nothing is left to skip. */
  public Optional<String> with(List<String> given) {
    Set<String> names = new LinkedHashSet<>(stillNeeded());
    names.addAll(parse(given));
    return value(names);
  }

  /** Takes the names to publish again, or else the table that they are of. */
  public Optional<String> without(List<String> given, @Nullable TableName table) {
    List<String> names = new ArrayList<>(present.map(it -> parse(List.of(it))).orElse(List.of()));
    List<String> named = parse(given);
    for (String name : named) {
      if (!names.contains(name)) {
        throw new UserError(
            resource.name() + " does not skip " + name + "." + Nearest.to(name, names));
      }
    }
    if (!names.removeIf(
        it -> named.contains(it) || (table != null && SkippedRows.parse(it).concern(table)))) {
      throw new UserError(resource.name() + " skips no row of " + table + ".");
    }
    return value(names);
  }

  /**
   * A row stays skipped. A command that has been passed need not, unless a table that is behind the
   * others may still come to it.
   */
  private List<String> stillNeeded() {
    List<String> all = present.map(it -> parse(List.of(it))).orElse(List.of());
    if (kind == Kind.Publication || !resource.status("tables").path("underway").isEmpty()) {
      return all;
    }
    Position passed = new Position(resource.status("position").asText());
    return all.stream()
        .filter(it -> !passed.isAfter(CommandName.parseAll(it).get(0).position()))
        .toList();
  }

  private List<String> parse(List<String> given) {
    try {
      return given.stream()
          .flatMap(
              it ->
                  kind == Kind.Publication
                      ? SkippedRows.parse(it).names().stream()
                      : CommandName.parseAll(it).stream().map(CommandName::toString))
          .toList();
    } catch (IllegalArgumentException e) {
      throw new UserError("the skip of a " + kind.label() + " " + e.getMessage() + ".", e);
    }
  }

  private Optional<String> value(Collection<String> names) {
    String value = String.join(",", names);
    if (value.length() > Requests.LONGEST) {
      throw new UserError(
          "that is more than "
              + Requests.LONGEST
              + " characters of names to skip. "
              + (kind == Kind.Publication
                  ? "Leave the rows out with the article's filter."
                  : "Skip the whole transaction, or repair the table."));
    }
    return Optional.of(value).filter(it -> !it.isEmpty());
  }
}
