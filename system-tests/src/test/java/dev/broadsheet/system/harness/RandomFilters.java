package dev.broadsheet.system.harness;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded rows and filters for a table with the columns id, c0, c1 and so on. */
public final class RandomFilters {
  private static final List<String> OPERATORS = List.of("=", "=", "<>", "<", "<=", ">", ">=");
  private static final List<String> PATTERNS =
      List.of(
          "'e%'",
          "'E_'",
          "N'%é%'",
          "'%a'",
          "'ab'",
          "'ab %'",
          "'_'",
          "'[a-f]%'",
          "'a\\%%'",
          "'a!%%' ESCAPE '!'",
          "'a\\b' ESCAPE '!'",
          "'%ss%'",
          "'%?%'");

  private final Random random;
  private final List<Sample> columns;

  /** Which columns can be compared with one another, and what else can be done with them. */
  public enum Family {
    TEXT,
    INTEGER,
    NUMBER,
    DAY,
    BOOLEAN,
    OTHER
  }

  /**
   * A column.
   *
   * @param values for its rows, in SQL
   * @param literals what else it is compared with
   */
  public record Sample(String type, Family family, List<String> values, List<String> literals) {
    /** Takes lists with a bar between their items. */
    public static Sample of(String type, Family family, String values, String literals) {
      return new Sample(
          type,
          family,
          List.of(values.split("\\|")),
          List.of((values + "|" + literals).split("\\|")));
    }
  }

  public RandomFilters(long seed, List<Sample> columns) {
    this.random = new Random(seed);
    this.columns = columns;
  }

  public String table(String name) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> "c" + i + " " + columns.get(i).type())
        .collect(joining(", ", "CREATE TABLE " + name + " (id int PRIMARY KEY, ", ")"));
  }

  /** The first rows have each value in turn, and the others any, or NULL. */
  public String insert(String table, int id) {
    return columns.stream()
        .map(Sample::values)
        .map(it -> id < it.size() ? it.get(id) : random.nextInt(6) == 0 ? "NULL" : any(it))
        .collect(joining(", ", "INSERT INTO " + table + " VALUES (" + id + ", ", ")"));
  }

  /** A single predicate on one column. */
  public String predicate(int column) {
    Sample sample = columns.get(column);
    String name = "c" + column;
    String not = random.nextInt(3) == 0 ? " NOT" : "";
    return switch (random.nextInt(12)) {
      case 0 -> name + " IS" + not + " NULL";
      case 1 -> name + not + " BETWEEN " + literal(sample) + " AND " + literal(sample);
      case 2, 3 ->
          Stream.generate(() -> literal(sample))
              .limit(1 + random.nextInt(3))
              .collect(joining(", ", name + not + " IN (", ")"));
      case 4 -> compare(literal(sample), name);
      case 5 ->
          compare(
              name,
              "c"
                  + any(
                      IntStream.range(0, columns.size())
                          .boxed()
                          .filter(
                              i ->
                                  sample.family() == Family.OTHER
                                      ? i == column
                                      : columns.get(i).family() == sample.family())
                          .toList()));
      case 6, 7, 8 ->
          switch (sample.family()) {
            case TEXT ->
                random.nextInt(3) == 0
                    ? compare(any(List.of("LOWER(", "UPPER(")) + name + ")", literal(sample))
                    : name + not + " LIKE " + any(PATTERNS);
            case INTEGER ->
                compare(name + " % " + (2 + random.nextInt(3)), "" + (random.nextInt(3) - 1));
            case BOOLEAN -> not + " " + name;
            default -> compare(name, literal(sample));
          };
      default -> compare(name, literal(sample));
    };
  }

  /** Some predicates, joined to a depth. */
  public String condition(List<String> predicates, int depth) {
    return depth == 0 || random.nextInt(4) == 0
        ? any(predicates)
        : (random.nextInt(3) == 0 ? "NOT (" : "(")
            + condition(predicates, depth - 1)
            + any(List.of(" AND ", " OR "))
            + condition(predicates, depth - 1)
            + ")";
  }

  private String compare(String left, String right) {
    return left + " " + any(OPERATORS) + " " + right;
  }

  private String literal(Sample sample) {
    return any(sample.literals());
  }

  private <T> T any(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }
}
