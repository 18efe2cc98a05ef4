package dev.broadsheet.protocol.progress;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * How far a subscription has come through a snapshot's tables.
 *
 * @param rows read so far; how many there are is not known beforehand
 * @param parts up to {@link #LISTED} of the tables, those that are under way first
 */
public record Pass(Kind kind, int tables, int finishedTables, long rows, List<Part> parts) {
  public static final int LISTED = 50;

  /** What is done with the rows. */
  public enum Kind {
    Snapshot,
    Validation,
    Repair
  }

  /** One table or partition. */
  public record Part(String table, long rows, boolean finished) {}

  public static Pass of(Kind kind, Collection<Part> parts) {
    return new Pass(
        kind,
        parts.size(),
        (int) parts.stream().filter(Part::finished).count(),
        parts.stream().mapToLong(Part::rows).sum(),
        parts.stream()
            .sorted(
                Comparator.comparing((Part it) -> it.finished() || it.rows() == 0)
                    .thenComparing(Part::finished))
            .limit(LISTED)
            .toList());
  }
}
