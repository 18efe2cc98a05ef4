package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.protocol.catalog.Kind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The resource that a command's first words name, and the words that follow.
 *
 * @param explicit whether its kind was given
 */
record Subject(Kind kind, ResourceView resource, boolean explicit, List<String> rest) {
  static final String LABEL = "[publication] NAME";
  static final String DESCRIPTION =
      "A subscription, or a publication. With its namespace: NAMESPACE/NAME.";

  /** A name alone is a subscription's, or else a publication's. */
  static Subject of(Resources resources, List<String> words) {
    Optional<Kind> given = kindIn(words);
    int at = given.isPresent() ? 1 : 0;
    String name = words.get(at);
    for (Kind kind : given.map(List::of).orElse(List.of(Kind.Subscription, Kind.Publication))) {
      Optional<ResourceView> found = resources.find(kind, name);
      if (found.isPresent()) {
        return new Subject(
            kind, found.get(), given.isPresent(), words.subList(at + 1, words.size()));
      }
    }
    throw resources.unknown(given.orElse(Kind.Subscription), name);
  }

  /** The kind that the first word gives, if a name follows it. */
  static Optional<Kind> kindIn(List<String> words) {
    return kindNamed(words.get(0)).filter(any -> words.size() > 1);
  }

  static Optional<Kind> kindNamed(String word) {
    return Stream.of(Kind.values()).filter(it -> it.label().equalsIgnoreCase(word)).findFirst();
  }

  /** Throws if more words follow. */
  Subject alone() {
    if (!rest.isEmpty()) {
      throw new UserError("this takes one name, and " + rest.get(0) + " is one too many.");
    }
    return this;
  }

  /** Whether its subscribers write too. */
  boolean hasWriters(Resources resources) {
    return kind == Kind.Publication
        ? resource.hasWriters()
        : !resource.spec("writeBack").isMissingNode()
            || resources
                .find(Kind.Publication, resource.namespace(), resource.spec("publication").asText())
                .filter(ResourceView::hasWriters)
                .isPresent();
  }
}
