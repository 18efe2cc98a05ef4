package dev.broadsheet.compare;

import dev.broadsheet.model.change.RowDifference;
import dev.broadsheet.model.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that differ among both sides' rows. Too many for memory are first divided by their
 * keys' hashes.
 */
public record RowDiff(List<Table> layouts, int mostInMemory, RowDiff.Sink sink) {
  /** A good number of rows to hold at once. */
  public static final int USUAL = 100_000;

  /**
   * Takes each row that has no equal on the other side. A different row comes once from each,
   * unless the stored one only lacks the values of new columns.
   */
  @FunctionalInterface
  public interface Sink {
    void accept(RowDifference kind, RowFile.Entry entry);
  }

  private static final class Tally {
    long given;
    long stored;
    long sum;

    boolean isProtected;
    @Nullable Long unfilled;
  }

  /** Takes what waits until so many bytes may be held. */
  public void find(RowFile entries, LongConsumer reserve) {
    reserve.accept(100L * Math.min(mostInMemory, entries.count()));
    entries.inParts(mostInMemory, this::settle);
  }

  private void settle(RowFile entries) {
    Map<Long, Tally> tallies = new HashMap<>();
    entries.forEach(
        entry -> {
          Tally tally = tallies.computeIfAbsent(entry.key(), unused -> new Tally());
          switch (entry.side()) {
            case PUBLISHER -> {
              tally.given++;
              tally.sum += entry.values();
            }
            case SUBSCRIBER, PROTECTED -> {
              tally.isProtected |= entry.side() == RowFile.Side.PROTECTED;
              tally.stored++;
              tally.sum -= entry.values();
            }

            case UNFILLED -> tally.unfilled = entry.values();
            default -> throw new IllegalArgumentException("a change is not one of a side's rows");
          }
        });
    entries.forEach(
        entry -> {
          Tally tally = Objects.requireNonNull(tallies.get(entry.key()));
          if (entry.side() != RowFile.Side.UNFILLED
              && (tally.given != tally.stored || tally.sum != 0)) {
            judge(entry, tally).ifPresent(kind -> sink.accept(kind, entry));
          }
        });
  }

  /**
   * A key that one side has twice is replaced altogether. Without a key, only the surplus counts.
   */
  private Optional<RowDifference> judge(RowFile.Entry entry, Tally tally) {
    Table layout = layouts.get(entry.subject());
    boolean keyless = layout.key().isEmpty();
    if (!keyless && tally.given == 1 && tally.stored == 1) {
      boolean losesNothing =
          entry.side() != RowFile.Side.PUBLISHER && Objects.equals(tally.unfilled, entry.values());
      return losesNothing ? Optional.empty() : Optional.of(RowDifference.Different);
    }
    if (!keyless && tally.isProtected && tally.stored > 1) {
      // Nothing tells which of the rows with this key is the copy.
      return Optional.of(RowDifference.Extra)
          .filter(unused -> entry.side() == RowFile.Side.PROTECTED);
    }
    if (entry.side() == RowFile.Side.PUBLISHER) {
      if (keyless && tally.given <= tally.stored) {
        return Optional.empty();
      }
      tally.given -= keyless ? 1 : 0;
      return Optional.of(RowDifference.Missing);
    }
    if ((keyless && tally.stored <= tally.given)
        || (layout.version().keepsDeleted() && tally.given == 0)) {
      return Optional.empty();
    }
    tally.stored -= keyless ? 1 : 0;
    return Optional.of(RowDifference.Extra);
  }
}
