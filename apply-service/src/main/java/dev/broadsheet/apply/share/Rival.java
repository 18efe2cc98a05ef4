package dev.broadsheet.apply.share;

import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Another subscription that writes to a table, or did.
 *
 * @param keptRows whether it may have rows there that {@code ignoreDeletes} kept
 * @param gone whether it no longer writes there. Its rows may have stayed
 */
public record Rival(UUID uid, Claim claim, boolean keptRows, boolean gone) {
  /**
   * Those that write now, and those that were met before and have gone. One that has been created
   * again is known by its name, and answers for its predecessor's rows.
   */
  static List<Rival> merge(List<Rival> present, List<Rival> met) {
    return Stream.concat(
            present.stream(),
            met.stream()
                .filter(it -> present.stream().noneMatch(it::isSucceededBy))
                .map(it -> new Rival(it.uid, it.claim, it.keptRows, true)))
        .sorted(Comparator.comparing(Rival::uid))
        .toList();
  }

  private boolean isSucceededBy(Rival other) {
    return (uid.equals(other.uid) || claim.subscription().equals(other.claim.subscription()))
        && (claim.constants().equals(other.claim.constants()) || claim.constants().isEmpty());
  }
}
