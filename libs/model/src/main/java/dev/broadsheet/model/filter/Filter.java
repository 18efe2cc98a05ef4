package dev.broadsheet.model.filter;

import dev.broadsheet.model.expression.Expression;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A parsed SQL condition over one row. Its text never goes to a database: each engine writes the
 * parsed form in its own dialect. docs/reference/filters.md has the grammar.
 */
public record Filter(String text, Expression.Condition condition) {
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
  public List<Expression.Name> names() {
    return condition.predicates().flatMap(Expression.Predicate::names).distinct().toList();
  }

  /** The same for a table whose columns have other names. */
  public Filter renamed(UnaryOperator<String> names) {
    return parse(FilterParser.renamed(text, names));
  }
}
