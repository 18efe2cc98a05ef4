package dev.broadsheet.apply.share;

import dev.broadsheet.model.filter.Filter;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a subscription tells the subscriber's others of the rows that it writes to one table.
 *
 * @param subscription its namespace and name
 * @param target the subscriber's table
 * @param filters its article's filter, and any earlier ones whose rows may still be there. None if
 *     it has no filter, or one that reads a column which is not published
 * @param foreign whether the publisher is of another engine, or may be
 */
public record Claim(
    String subscription,
    TableName target,
    Map<String, String> constants,
    List<String> filters,
    boolean foreign) {

  Claim withFilters(List<String> next) {
    return new Claim(subscription, target, constants, next, foreign);
  }

  /** Whether the two give one column different values. */
  boolean isApartFrom(Claim other) {
    return constants.keySet().stream()
        .anyMatch(
            it ->
                other.constants.containsKey(it)
                    && !Objects.equals(constants.get(it), other.constants.get(it)));
  }

  /** Whether any row that another writes could be one of its own, for all that can be told. */
  boolean covers(Claim other, List<Column> columns) {
    return other.constants.entrySet().containsAll(constantsIn(columns).entrySet())
        && (filter(columns).isEmpty() || Set.copyOf(filters).equals(Set.copyOf(other.filters)));
  }

  /** A condition for each of its constants that the table has a column for. */
  List<Filter.Condition> constantConditions(List<Column> columns) {
    return constantsIn(columns).entrySet().stream()
        .<Filter.Condition>map(
            it ->
                new Filter.Comparison(
                    new Filter.Name(it.getKey(), false),
                    Filter.Operator.EQUAL,
                    new Filter.Literal(it.getValue(), Filter.Literal.Form.NATIONAL)))
        .toList();
  }

  /** Empty unless the subscriber can tell, by its filters, which rows are its own. */
  Optional<Filter.Condition> filter(List<Column> columns) {
    List<Filter.Condition> conditions =
        filters.stream().map(it -> Filter.parse(it).condition()).toList();
    return !conditions.isEmpty()
            && conditions.stream().allMatch(new FilterCheck(columns, foreign)::isUsable)
        ? Optional.of(new Filter.Junction(true, conditions))
        : Optional.empty();
  }

  /** What all its rows satisfy. It must have a constant or a filter that the table allows. */
  Filter.Condition condition(List<Column> columns) {
    return new Filter.Junction(
        false,
        Stream.concat(constantConditions(columns).stream(), filter(columns).stream()).toList());
  }

  private Map<String, String> constantsIn(List<Column> columns) {
    List<String> names = columns.stream().map(Column::name).toList();
    Map<String, String> found = new TreeMap<>(constants);
    found.keySet().removeIf(it -> new Filter.Name(it, false).among(names).isEmpty());
    return found;
  }
}
