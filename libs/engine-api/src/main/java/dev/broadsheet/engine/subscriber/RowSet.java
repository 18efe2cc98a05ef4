package dev.broadsheet.engine.subscriber;

import dev.broadsheet.model.filter.Filter;
import java.util.List;

/**
 * Some rows of a subscriber's table: those for which every one of some conditions is true, and none
 * of some others. The subscriber's own {@code WHERE} decides.
 */
public record RowSet(List<Filter.Condition> required, List<Filter.Condition> excluded) {
  public static final RowSet ALL = new RowSet(List.of(), List.of());
}
