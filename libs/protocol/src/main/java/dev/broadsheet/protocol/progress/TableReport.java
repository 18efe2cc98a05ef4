package dev.broadsheet.protocol.progress;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.resources.TableState;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The states of a subscription's tables.
 *
 * @param tables up to {@link #LISTED} of them, those that are not streaming first
 */
public record TableReport(UUID uid, Map<TableState, Integer> counts, List<Line> tables)
    implements Notification {
  /** As many as fit into one Kafka record. */
  public static final int LISTED = 2500;

  public static final String KEY_PREFIX = "tables/";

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
      @Nullable Instant asOf) {}

  public static TableReport of(UUID uid, Collection<Line> all) {
    return new TableReport(
        uid,
        all.stream().collect(toMap(Line::state, any -> 1, Integer::sum)),
        all.stream()
            .sorted(Comparator.comparing(Line::state).thenComparing(Line::table))
            .limit(LISTED)
            .toList());
  }
}
