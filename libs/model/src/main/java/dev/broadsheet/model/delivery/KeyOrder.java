package dev.broadsheet.model.delivery;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The order in which a procedure declares the columns of the old key. Arguments go by position, so
 * the wrong order would change another row.
 */
public enum KeyOrder {
  /** The table's column order, as native replication has it. */
  COLUMNS,
  /** The order of the key's index, which Broadsheet's first release passed. */
  INDEX;

  private static final Pattern DECORATION = Pattern.compile("(?i)^(pk|old|key|p)_?");

  /**
   * Finds the order that a procedure was written for. Where the two differ, neither can be assumed:
   * it is empty unless the parameters' names or types tell.
   *
   * @param names of all its parameters, without a sigil
   * @param generated whether Broadsheet wrote it, even if it has been edited since
   * @param fits whether its parameters' types hold the arguments in an order
   */
  public static Optional<KeyOrder> declared(
      Call call, Table layout, List<String> names, boolean generated, Predicate<KeyOrder> fits) {
    if (call.parameters(layout, COLUMNS).equals(call.parameters(layout, INDEX))) {
      return Optional.of(COLUMNS);
    }
    for (KeyOrder order : values()) {
      // Somebody else's pkc1, pkc2 may simply have been counted off, in either order.
      boolean numbered =
          (order == COLUMNS || generated)
              && order.hasNames(
                  call, layout, names, (name, it) -> name.equalsIgnoreCase(it.name()));
      if (numbered
          || order.hasNames(
              call, layout, names, (name, it) -> isFor(name, layout.columns().get(it.column())))) {
        return Optional.of(order);
      }
    }
    return !fits.test(INDEX)
        ? Optional.of(COLUMNS)
        : fits.test(COLUMNS) ? Optional.empty() : Optional.of(INDEX);
  }

  /**
   * The order in which to generate a procedure, given the parameters of the one that it replaces.
   * That one's order is kept, since the user's code may call it too.
   */
  public static KeyOrder replacing(Call call, Table layout, List<String> names) {
    List<String> key = names.stream().filter(it -> it.matches("pkc\\d+")).toList();
    boolean counted =
        key.size() > 1
            && key.equals(
                call.keyParameters(layout, INDEX).stream().map(Call.Parameter::name).toList());
    return counted ? INDEX : COLUMNS;
  }

  private boolean hasNames(
      Call call, Table layout, List<String> names, BiPredicate<String, Call.Parameter> matches) {
    List<Call.Parameter> all = call.parameters(layout, this);
    return names.size() >= all.size()
        && IntStream.range(all.size() - layout.key().size(), all.size())
            .allMatch(i -> matches.test(names.get(i), all.get(i)));
  }

  private static boolean isFor(String parameter, Column column) {
    return parameter.equalsIgnoreCase(column.name())
        || DECORATION.matcher(parameter).replaceFirst("").equalsIgnoreCase(column.name());
  }
}
