package dev.broadsheet.protocol.progress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.resources.TableActivity;
import dev.broadsheet.resources.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The states of a subscription's tables.
 *
 * @param differing how many differed in their last validation
 * @param tables as many as fit into one Kafka record, the worst first
 */
public record TableReport(
    UUID uid, Map<TableState, Integer> counts, int differing, List<Line> tables)
    implements Notification {
  public static final String KEY_PREFIX = "tables/";

  private static final int MOST_BYTES = 1_000_000;

  /** The most that a line takes besides its name. */
  private static final int LINE_BYTES = 430;

  private static final Comparator<Line> WORST_FIRST =
      Comparator.comparing(Line::state)
          .thenComparing(it -> !it.activity().differs())
          .thenComparing(it -> it.activity().conflicts() == 0)
          .thenComparingDouble(it -> -it.activity().changesPerSecond())
          .thenComparing(Line::table);

  public TableReport {
    counts = Map.copyOf(counts);
    tables = List.copyOf(tables);
  }

  /**
   * One table.
   *
   * @param asOf when the publisher had the rows that it has; null if that is not known, and for a
   *     table that is as far as the subscription
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Line(
      String table,
      TableState state,
      @Nullable Long rowsCopied,
      @Nullable Long rowsExpected,
      @Nullable Instant asOf,
      TableActivity activity) {
    public Line {
      activity = requireNonNullElse(activity, TableActivity.NONE);
    }
  }

  public static TableReport of(UUID uid, Collection<Line> all) {
    List<Line> listed = new ArrayList<>();
    int bytes = 0;
    for (Line line : all.stream().sorted(WORST_FIRST).toList()) {
      // JSON doubles each quote.
      bytes += LINE_BYTES + line.table().replace("\"", "__").getBytes(UTF_8).length;
      if (bytes <= MOST_BYTES) {
        listed.add(line);
      }
    }
    return new TableReport(
        uid,
        all.stream().collect(toMap(Line::state, any -> 1, Integer::sum)),
        (int)
            all.stream()
                .filter(it -> it.state() != TableState.Removed && it.activity().differs())
                .count(),
        listed);
  }
}
