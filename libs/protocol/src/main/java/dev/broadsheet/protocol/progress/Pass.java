package dev.broadsheet.protocol.progress;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a subscription has come through a snapshot's tables.
 *
 * @param rows read so far
 * @param expectedRows how many there will be, if the publisher has an estimate for each table
 * @param secondsLeft until they have all been read, at the rate so far
 * @param parts up to {@link #LISTED} of the tables, those that are under way first
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Pass(
    Kind kind,
    int tables,
    int finishedTables,
    long rows,
    @Nullable Long expectedRows,
    @Nullable Long secondsLeft,
    List<Part> parts) {
  public static final int LISTED = 50;

  /** What is done with the rows. */
  public enum Kind {
    Snapshot,
    Validation,
    Repair
  }

  /** One table or partition. */
  public record Part(String table, long rows, boolean finished) {}

  public static Pass of(
      Kind kind, Collection<Part> parts, @Nullable Long expectedRows, @Nullable Long secondsLeft) {
    return new Pass(
        kind,
        parts.size(),
        (int) parts.stream().filter(Part::finished).count(),
        parts.stream().mapToLong(Part::rows).sum(),
        expectedRows,
        secondsLeft,
        parts.stream()
            .sorted(
                Comparator.comparing((Part it) -> it.finished() || it.rows() == 0)
                    .thenComparing(Part::finished))
            .limit(LISTED)
            .toList());
  }
}
