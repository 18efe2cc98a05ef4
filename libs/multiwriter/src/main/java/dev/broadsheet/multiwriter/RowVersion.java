package dev.broadsheet.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.fault.FormatFaults;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which write a row comes from, and what its writer had seen.
 *
 * @param node the writer
 * @param round the writer's at the time, or that of the version before if that was later
 * @param stamps for each node, its latest write that this one builds on; and this one itself
 * @param edits where conflicts are found by column, the write that last changed each. Otherwise
 *     empty
 */
public record RowVersion(
    int node, long round, Kind kind, SortedMap<Integer, Long> stamps, List<WriteId> edits) {
  private static final int FORMAT = 1;

  /** What a write did to its row. */
  public enum Kind {
    Insert,
    Update,
    Delete,
    /**
     * A site's delete of a row that it has inserted, and had no answer to. Only its hub sees one.
     */
    Retraction;

    /** What it was to the writer. */
    public Kind statement() {
      return this == Retraction ? Delete : this;
    }
  }

  /** The version of a write on top of another, or of none that is recorded. */
  public static RowVersion written(
      @Nullable RowVersion base, WriteId write, long round, Kind kind) {
    SortedMap<Integer, Long> stamps = base == null ? new TreeMap<>() : new TreeMap<>(base.stamps);
    stamps.put(write.node(), write.stamp());
    return new RowVersion(
        write.node(), base == null ? round : Math.max(round, base.round), kind, stamps, List.of());
  }

  public WriteId dot() {
    return new WriteId(node, stamps.getOrDefault(node, 0L));
  }

  /** What the next write's stamp has to be above. */
  public long highest() {
    return Collections.max(stamps.values());
  }

  public boolean saw(WriteId write) {
    return stamps.getOrDefault(write.node(), 0L) >= write.stamp();
  }

  /** Whether its writer had the other write, even if the record of that has been trimmed since. */
  public boolean follows(RowVersion other) {
    return outlives(other) || (!other.outlives(this) && saw(other.dot()));
  }

  boolean outlives(RowVersion other) {
    return round >= other.round + Rounds.SEEN_AFTER;
  }

  /** This one, having also seen all that another has. */
  RowVersion knowing(RowVersion other) {
    SortedMap<Integer, Long> both = new TreeMap<>(stamps);
    other.stamps.forEach((writer, stamp) -> both.merge(writer, stamp, Math::max));
    return new RowVersion(node, round, kind, both, edits);
  }

  public RowVersion inRound(long next) {
    return new RowVersion(node, next, kind, stamps, edits);
  }

  public RowVersion as(Kind next) {
    return new RowVersion(node, round, next, stamps, edits);
  }

  public RowVersion withEdits(List<WriteId> next) {
    return new RowVersion(node, round, kind, stamps, next);
  }

  /** Such as {@code 1;Update;2;7;1:1700,2:1800;}. */
  public String text() {
    return FORMAT
        + ";"
        + kind
        + ";"
        + node
        + ";"
        + round
        + ";"
        + stamps.entrySet().stream()
            .map(it -> it.getKey() + ":" + it.getValue())
            .collect(joining(","))
        + ";"
        + WriteId.text(edits);
  }

  public static RowVersion parse(String text) {
    String[] parts = text.split(";", -1);
    if (Integer.parseInt(parts[0]) != FORMAT) {
      throw FormatFaults.newer("A row's version", Integer.parseInt(parts[0]));
    }
    SortedMap<Integer, Long> stamps = new TreeMap<>();
    for (String entry : parts[4].split(",", -1)) {
      int colon = entry.indexOf(':');
      stamps.put(
          Integer.valueOf(entry.substring(0, colon)), Long.valueOf(entry.substring(colon + 1)));
    }
    return new RowVersion(
        Integer.parseInt(parts[2]),
        Long.parseLong(parts[3]),
        Kind.valueOf(parts[1]),
        stamps,
        WriteId.parseAll(parts[5]));
  }
}
