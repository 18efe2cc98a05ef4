package dev.broadsheet.model.filter;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A parsed SQL condition over one row. Its text never goes to a database: each engine writes the
 * parsed form in its own dialect. docs/operations.md has the grammar.
 */
public record Filter(String text, Condition condition) {
  /** Throws {@link IllegalArgumentException}, with a clause that says what is wrong and where. */
  public static Filter parse(String text) {
    return new Filter(text, new FilterParser(text, "").parse());
  }

  /** Whether it calls HOST_NAME(), and so means nothing until a site's name is put in. */
  public boolean hasParameter() {
    return !FilterParser.bound(text, "").equals(text);
  }

  /** The filter for one site. */
  public Filter at(String hostName) {
    return new Filter(FilterParser.bound(text, hostName), new FilterParser(text, hostName).parse());
  }

  /** The columns that it reads, as it names them. */
  public List<Name> names() {
    return condition.predicates().flatMap(Predicate::names).distinct().toList();
  }

  /** A part of a filter. */
  public sealed interface Condition {
    /** The conditions in it that AND, OR and NOT join. */
    Stream<Predicate> predicates();
  }

  /** True if all the parts are, or with {@code any} if one is. */
  public record Junction(boolean any, List<Condition> parts) implements Condition {
    @Override
    public Stream<Predicate> predicates() {
      return parts.stream().flatMap(Condition::predicates);
    }
  }

  /** {@code NOT part}. */
  public record Not(Condition part) implements Condition {
    @Override
    public Stream<Predicate> predicates() {
      return part.predicates();
    }
  }

  /** A condition on values. */
  public sealed interface Predicate extends Condition {
    List<Operand> operands();

    /** The columns that it reads. */
    default Stream<Name> names() {
      return operands().stream().flatMap(it -> it.source().stream());
    }

    @Override
    default Stream<Predicate> predicates() {
      return Stream.of(this);
    }
  }

  /** {@code IS NULL}, or {@code IS NOT NULL}. A composite value can be neither. */
  public record IsNull(Operand operand, boolean negated) implements Predicate {
    @Override
    public List<Operand> operands() {
      return List.of(operand);
    }
  }

  /** A boolean column that stands alone. */
  public record IsTrue(Operand operand) implements Predicate {
    @Override
    public List<Operand> operands() {
      return List.of(operand);
    }

    public Comparison comparison() {
      return new Comparison(operand, Operator.EQUAL, new Literal("true", Literal.Form.BOOLEAN));
    }
  }

  /** {@code left operator right}. */
  public record Comparison(Operand left, Operator operator, Operand right) implements Predicate {
    @Override
    public List<Operand> operands() {
      return List.of(left, right);
    }

    /** The same comparison, turned round if it starts with a literal. */
    public Comparison columnFirst() {
      return left instanceof Literal
          ? new Comparison(/* left= */ right, operator.mirrored(), /* right= */ left)
          : this;
    }
  }

  /** It is kept as written, since PostgreSQL gives a list one type where OR would not. */
  public record In(Operand operand, List<Operand> list) implements Predicate {
    @Override
    public List<Operand> operands() {
      return Stream.concat(Stream.of(operand), list.stream()).toList();
    }

    public List<Comparison> comparisons() {
      return list.stream().map(it -> new Comparison(operand, Operator.EQUAL, it)).toList();
    }
  }

  /**
   * {@code operand LIKE pattern}.
   *
   * @param escape one character, or empty if there is no ESCAPE clause
   */
  public record Like(Operand operand, Literal pattern, String escape) implements Predicate {
    @Override
    public List<Operand> operands() {
      return List.of(operand);
    }

    /** Whether the engines read the pattern alike. Only one has classes, or a default escape. */
    public boolean isPortable() {
      return !pattern.text().contains("[") && !(escape.isEmpty() && pattern.text().contains("\\"));
    }
  }

  /** How two values are compared. */
  public enum Operator {
    EQUAL("="),
    UNEQUAL("<>"),
    LESS("<"),
    AT_MOST("<="),
    GREATER(">"),
    AT_LEAST(">=");

    private final String symbol;

    Operator(String symbol) {
      this.symbol = symbol;
    }

    public String symbol() {
      return symbol;
    }

    public boolean isEquality() {
      return this == EQUAL || this == UNEQUAL;
    }

    /** The one that says the same with its sides swapped. */
    Operator mirrored() {
      return switch (this) {
        case EQUAL, UNEQUAL -> this;
        case LESS -> GREATER;
        case AT_MOST -> AT_LEAST;
        case GREATER -> LESS;
        case AT_LEAST -> AT_MOST;
      };
    }

    /** Takes what a comparator makes of the left value and the right. */
    public boolean holds(int order) {
      return symbol.contains(order == 0 ? "=" : order < 0 ? "<" : ">");
    }
  }

  /** What a condition compares. */
  public sealed interface Operand {
    /** The column that it is made of; empty for a literal. */
    Optional<Name> source();
  }

  /** A column. */
  public record Name(String name, boolean quoted) implements Operand {
    /** Which of a table's columns it names: one spelled so, or for a bare name in another case. */
    public Optional<String> among(List<String> columns) {
      List<String> found =
          columns.contains(name)
              ? List.of(name)
              : columns.stream().filter(it -> !quoted && it.equalsIgnoreCase(name)).toList();
      return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    @Override
    public Optional<Name> source() {
      return Optional.of(this);
    }
  }

  /** A literal. How it was written can change what it means to a server. */
  public record Literal(String text, Form form) implements Operand {
    private static final Pattern NUMBER =
        Pattern.compile("[+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d{1,3})?");

    /** The ways to write a literal. */
    public enum Form {
      /** {@code 'text'}. */
      STRING,
      /** {@code N'text'}. */
      NATIONAL,
      /** {@code -1.5}. */
      NUMBER,
      /** {@code TRUE} or {@code FALSE}. */
      BOOLEAN,
      /** What {@code HOST_NAME()} stands for. */
      HOST_NAME
    }

    /** The number that it spells, in quotes or not. */
    public Optional<BigDecimal> number() {
      return NUMBER.matcher(text).matches() ? Optional.of(new BigDecimal(text)) : Optional.empty();
    }

    /** The boolean that it spells, in quotes or not. */
    public Optional<Boolean> truth() {
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "t", "true", "1" -> Optional.of(true);
        case "f", "false", "0" -> Optional.of(false);
        default -> Optional.empty();
      };
    }

    @Override
    public Optional<Name> source() {
      return Optional.empty();
    }
  }

  /** {@code LOWER(column)} or {@code UPPER(column)}. */
  public record Folded(Name column, boolean upper) implements Operand {
    @Override
    public Optional<Name> source() {
      return Optional.of(column);
    }
  }

  /** {@code column % divisor}. */
  public record Remainder(Name column, long divisor) implements Operand {
    @Override
    public Optional<Name> source() {
      return Optional.of(column);
    }
  }
}
