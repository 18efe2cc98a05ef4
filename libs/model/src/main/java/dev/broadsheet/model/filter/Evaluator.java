package dev.broadsheet.model.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TypeKind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A filter bound to a layout. It has SQL's three values, and only TRUE selects a row. */
final class Evaluator {
  private static final int ANY = -1;
  private static final int ONE = -2;

  private final Table table;
  private final Set<Integer> columns = new TreeSet<>();
  private final Function<Row, Truth> test;

  private enum Truth {
    FALSE,
    UNKNOWN,
    TRUE;

    static Truth of(boolean value) {
      return value ? TRUE : FALSE;
    }
  }

  private record Value(ColumnType type, Function<Row, @Nullable String> text) {}

  /**
   * Throws {@link IllegalArgumentException}, with a clause that says why, if the two do not fit.
   */
  Evaluator(Filter filter, Table table) {
    this.table = table;
    this.test = bind(filter.condition());
  }

  /** The indexes of the columns that it reads. */
  Set<Integer> columns() {
    return columns;
  }

  boolean selects(Row row) {
    return test.apply(row) == Truth.TRUE;
  }

  private Function<Row, Truth> bind(Filter.Condition condition) {
    if (condition instanceof Filter.Junction junction) {
      List<Function<Row, Truth>> parts = junction.parts().stream().map(this::bind).toList();
      Truth decisive = Truth.of(junction.any());
      return row -> {
        Truth result = Truth.of(!junction.any());
        for (int i = 0; i < parts.size() && result != decisive; i++) {
          Truth part = parts.get(i).apply(row);
          result = part == decisive || part == Truth.UNKNOWN ? part : result;
        }
        return result;
      };
    } else if (condition instanceof Filter.Not not) {
      return bind(not.part()).andThen(it -> it == Truth.UNKNOWN ? it : Truth.of(it == Truth.FALSE));
    } else if (condition instanceof Filter.IsNull isNull) {
      Value value = value(isNull.operand());
      return row -> Truth.of((value.text().apply(row) == null) != isNull.negated());
    } else if (condition instanceof Filter.In in) {
      return bind(new Filter.Junction(true, List.copyOf(in.comparisons())));
    } else if (condition instanceof Filter.IsTrue isTrue) {
      ColumnType type = value(isTrue.operand()).type();
      if (type.kind() != TypeKind.BOOLEAN) {
        throw new IllegalArgumentException(
            "has a value of type " + type.declaration() + " where a condition belongs");
      }
      return comparison(isTrue.comparison());
    }
    return condition instanceof Filter.Like like
        ? like(like)
        : comparison((Filter.Comparison) condition);
  }

  private Function<Row, Truth> comparison(Filter.Comparison comparison) {
    ColumnType type =
        value(comparison.left() instanceof Filter.Literal ? comparison.right() : comparison.left())
            .type();
    boolean equality = comparison.operator().isEquality();
    boolean opaque = type.kind() == TypeKind.NATIVE || type.kind() == TypeKind.UUID;
    if (type.kind() == TypeKind.BINARY
        || type.declaration().equals("sql_variant")
        || (opaque && !equality)) {
      throw new IllegalArgumentException(
          "cannot use " + comparison.operator().symbol() + " on the type " + type.declaration());
    }
    return comparison(comparison, type, Ordering.of(type));
  }

  private <T> Function<Row, Truth> comparison(
      Filter.Comparison comparison, ColumnType type, Ordering<T> ordering) {
    Function<Row, Optional<T>> left = side(comparison.left(), type, ordering);
    Function<Row, Optional<T>> right = side(comparison.right(), type, ordering);
    return row ->
        left.apply(row)
            .flatMap(a -> right.apply(row).map(b -> ordering.order().compare(a, b)))
            .map(order -> Truth.of(comparison.operator().holds(order)))
            .orElse(Truth.UNKNOWN);
  }

  private <T> Function<Row, Optional<T>> side(
      Filter.Operand operand, ColumnType type, Ordering<T> ordering) {
    if (operand instanceof Filter.Literal literal) {
      try {
        Optional<T> constant = Optional.of(ordering.parser().apply(literal.text()));
        return row -> constant;
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "compares '" + literal.text() + "' with the type " + type.declaration(), e);
      }
    }
    Value value = value(operand);
    if (value.type().kind() != type.kind()
        || (type.kind() == TypeKind.FLOAT && value.type().precision() != type.precision())) {
      throw new IllegalArgumentException(
          "compares the types " + type.declaration() + " and " + value.type().declaration());
    }
    return row -> Optional.ofNullable(value.text().apply(row)).map(ordering.parser());
  }

  private Function<Row, Truth> like(Filter.Like like) {
    Value value = textual(value(like.operand()), "LIKE");
    if (like.escape().isEmpty() && !like.isPortable()) {
      throw new IllegalArgumentException(
          "has [ or \\ in a LIKE pattern. There are no character classes; add an ESCAPE clause to match them as they are");
    }
    int[] written = like.pattern().text().codePoints().toArray();
    IntStream.Builder parts = IntStream.builder();
    for (int i = 0; i < written.length; i++) {
      boolean escaped =
          Character.toString(written[i]).equals(like.escape()) && i + 1 < written.length;
      i += escaped ? 1 : 0;
      parts.add(
          escaped ? written[i] : written[i] == '%' ? ANY : written[i] == '_' ? ONE : written[i]);
    }
    int[] pattern = parts.build().toArray();
    return row -> {
      String text = value.text().apply(row);
      return text == null ? Truth.UNKNOWN : Truth.of(matches(pattern, text.codePoints().toArray()));
    };
  }

  /** Only the last % is ever widened, where a regular expression would try every one. */
  private static boolean matches(int[] pattern, int[] text) {
    int part = 0;
    int lastAny = -1;
    int taken = 0;
    for (int at = 0; at < text.length; ) {
      if (part < pattern.length && pattern[part] == ANY) {
        lastAny = part++;
        taken = at;
      } else if (part < pattern.length && (pattern[part] == ONE || pattern[part] == text[at])) {
        part++;
        at++;
      } else if (lastAny >= 0) {
        part = lastAny + 1;
        at = ++taken;
      } else {
        return false;
      }
    }
    return Arrays.stream(pattern, part, pattern.length).allMatch(it -> it == ANY);
  }

  private Value value(Filter.Operand operand) {
    if (operand instanceof Filter.Name name) {
      int column = column(name);
      ColumnType type = table.columns().get(column).type();
      columns.add(column);
      return new Value(
          type,
          row -> {
            byte[] bytes = row.get(column);
            return bytes == null ? null : Ordering.unpadded(type, new String(bytes, UTF_8));
          });
    } else if (operand instanceof Filter.Folded folded) {
      return derived(
          textual(value(folded.column()), "LOWER or UPPER"),
          text -> folded.upper() ? text.toUpperCase(Locale.ROOT) : text.toLowerCase(Locale.ROOT));
    } else if (operand instanceof Filter.Remainder remainder) {
      Value value = value(remainder.column());
      if (value.type().kind() != TypeKind.INTEGER) {
        throw new IllegalArgumentException(
            "cannot use % on the type " + value.type().declaration());
      }
      return derived(value, text -> Long.toString(Long.parseLong(text) % remainder.divisor()));
    }
    throw new IllegalArgumentException("has a condition with no column in it");
  }

  private static Value derived(Value value, UnaryOperator<String> function) {
    return new Value(
        value.type(),
        row -> {
          String text = value.text().apply(row);
          return text == null ? null : function.apply(text);
        });
  }

  private static Value textual(Value value, String use) {
    TypeKind kind = value.type().kind();
    if ((kind != TypeKind.TEXT && kind != TypeKind.NATIVE)
        || value.type().declaration().equals("sql_variant")) {
      throw new IllegalArgumentException(
          "cannot use " + use + " on the type " + value.type().declaration());
    }
    return value;
  }

  private int column(Filter.Name name) {
    List<String> names = table.columnNames();
    List<String> found =
        names.contains(name.name())
            ? List.of(name.name())
            : names.stream()
                .filter(it -> !name.quoted() && it.equalsIgnoreCase(name.name()))
                .toList();
    if (found.size() != 1) {
      throw new IllegalArgumentException(
          "uses " + name.name() + ", which is not one of the columns that can be read");
    }
    return names.indexOf(found.get(0));
  }
}
