package dev.broadsheet.model.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads a filter's text by recursive descent. */
final class FilterParser {
  private static final int LONGEST = 8000;
  private static final int DEEPEST = 50;
  private static final Set<String> RESERVED =
      Set.of("AND", "OR", "NOT", "IS", "IN", "LIKE", "BETWEEN", "NULL", "SELECT", "EXISTS", "CASE");
  private static final Pattern TOKEN =
      Pattern.compile(
          "[Nn]?'(?:[^']++|'')*+'|\"(?:[^\"]++|\"\")++\"|\\[(?:[^\\]]++|\\]\\])++\\]|-?\\d+(?:\\.\\d+)?|[\\p{L}_][\\p{L}\\p{N}_$]*|<>|!=|<=|>=|\\S");

  private final List<MatchResult> tokens;
  private final String hostName;
  private int at;
  private int depth;

  /** Takes what HOST_NAME() stands for. */
  FilterParser(String text, String hostName) {
    if (text.length() > LONGEST) {
      throw new IllegalArgumentException("is longer than " + LONGEST + " characters");
    }
    this.tokens = TOKEN.matcher(text).results().toList();
    this.hostName = hostName;
  }

  /** A filter's text with a string in the place of each HOST_NAME(). */
  static String bound(String text, String hostName) {
    FilterParser parser = new FilterParser(text, hostName);
    StringBuilder bound = new StringBuilder();
    int copied = 0;
    while (parser.at < parser.tokens.size()) {
      int start = parser.tokens.get(parser.at).start();
      if (parser.takeParameter()) {
        bound
            .append(text, copied, start)
            .append(" '")
            .append(hostName.replace("'", "''"))
            .append("' ");
        copied = parser.tokens.get(parser.at - 1).end();
      } else {
        parser.next();
      }
    }
    return bound.append(text, copied, text.length()).toString();
  }

  private boolean takeParameter() {
    int from = at;
    boolean found = take("HOST_NAME") && take("(") && take(")");
    at = found ? at : from;
    return found;
  }

  Filter.Condition parse() {
    Filter.Condition all = junction(true);
    if (at < tokens.size()) {
      throw expected("AND, OR or the end");
    }
    return all;
  }

  private Filter.Condition junction(boolean any) {
    List<Filter.Condition> parts = new ArrayList<>();
    do {
      parts.add(any ? junction(false) : negation());
    } while (take(any ? "OR" : "AND"));
    return parts.size() == 1 ? parts.get(0) : new Filter.Junction(any, parts);
  }

  private Filter.Condition negation() {
    if (++depth > DEEPEST) {
      throw new IllegalArgumentException("is nested more than " + DEEPEST + " deep");
    }
    Filter.Condition condition;
    if (take("NOT")) {
      condition = new Filter.Not(negation());
    } else if (take("(")) {
      condition = junction(true);
      require(")");
    } else {
      condition = predicate(operand());
    }
    depth--;
    return condition;
  }

  private Filter.Condition predicate(Filter.Operand left) {
    for (Filter.Operator operator : Filter.Operator.values()) {
      if (take(operator.symbol()) || (operator == Filter.Operator.UNEQUAL && take("!="))) {
        return new Filter.Comparison(left, operator, operand());
      }
    }
    boolean is = take("IS");
    boolean not = take("NOT");
    Filter.Condition condition;
    if (is) {
      require("NULL");
      return new Filter.IsNull(left, not);
    } else if (take("IN")) {
      condition = in(left);
    } else if (take("BETWEEN")) {
      Filter.Condition low = new Filter.Comparison(left, Filter.Operator.AT_LEAST, operand());
      require("AND");
      condition =
          new Filter.Junction(
              false, List.of(low, new Filter.Comparison(left, Filter.Operator.AT_MOST, operand())));
    } else if (take("LIKE")) {
      condition = like(left);
    } else if (not) {
      throw expected("IN, BETWEEN or LIKE");
    } else {
      condition = new Filter.IsTrue(left);
    }
    return not ? new Filter.Not(condition) : condition;
  }

  private Filter.Condition in(Filter.Operand left) {
    List<Filter.Operand> list = new ArrayList<>();
    require("(");
    do {
      list.add(operand());
    } while (take(","));
    require(")");
    return new Filter.In(left, list);
  }

  private Filter.Condition like(Filter.Operand left) {
    Filter.Literal pattern = string();
    if (!take("ESCAPE")) {
      return new Filter.Like(left, pattern, "");
    }
    String escape = string().text();
    if (escape.codePointCount(0, escape.length()) != 1) {
      throw new IllegalArgumentException("has an ESCAPE that is not one character");
    }
    return new Filter.Like(left, pattern, escape);
  }

  private Filter.Operand operand() {
    String word = peek().toUpperCase(Locale.ROOT);
    if (takeParameter()) {
      return new Filter.Literal(hostName, Filter.Literal.Form.HOST_NAME);
    }
    if (isString(word)) {
      return string();
    }
    if (word.matches("-?\\d.*")) {
      return new Filter.Literal(next(), Filter.Literal.Form.NUMBER);
    }
    if (take("TRUE") || take("FALSE")) {
      return new Filter.Literal(word.toLowerCase(Locale.ROOT), Filter.Literal.Form.BOOLEAN);
    }
    Filter.Name name = name();
    if (peek().equals("(")) {
      if (!word.equals("LOWER") && !word.equals("UPPER")) {
        throw new IllegalArgumentException(
            "calls " + name.name() + ", and the only functions are LOWER, UPPER and HOST_NAME");
      }
      next();
      Filter.Folded folded = new Filter.Folded(name(), word.equals("UPPER"));
      require(")");
      return folded;
    }
    if (!take("%")) {
      return name;
    }
    if (!peek().matches("[1-9]\\d{0,17}")) {
      throw expected("a whole number above 0");
    }
    return new Filter.Remainder(name, Long.parseLong(next()));
  }

  private Filter.Name name() {
    String token = peek();
    if (token.length() > 1 && (token.startsWith("\"") || token.startsWith("["))) {
      return new Filter.Name(unquoted(next()), true);
    }
    if (!token.matches("[\\p{L}_][^']*") || RESERVED.contains(token.toUpperCase(Locale.ROOT))) {
      throw expected("a column or a value");
    }
    return new Filter.Name(next(), false);
  }

  private Filter.Literal string() {
    if (!isString(peek())) {
      throw expected("text in single quotes");
    }
    String token = next();
    int quote = token.indexOf('\'');
    return new Filter.Literal(
        unquoted(token.substring(quote)),
        quote == 0 ? Filter.Literal.Form.STRING : Filter.Literal.Form.NATIONAL);
  }

  private static boolean isString(String token) {
    return token.length() > 1 && token.endsWith("'");
  }

  private static String unquoted(String token) {
    String close = token.substring(token.length() - 1);
    return token.substring(1, token.length() - 1).replace(close + close, close);
  }

  private String peek() {
    return at < tokens.size() ? tokens.get(at).group() : "";
  }

  private String next() {
    return tokens.get(at++).group();
  }

  private boolean take(String word) {
    boolean found = peek().equalsIgnoreCase(word);
    at += found ? 1 : 0;
    return found;
  }

  private void require(String word) {
    if (!take(word)) {
      throw expected(word);
    }
  }

  private IllegalArgumentException expected(String what) {
    return new IllegalArgumentException(
        "needs "
            + what
            + (at < tokens.size()
                ? " at character " + (tokens.get(at).start() + 1) + ", where it has " + peek()
                : " at its end"));
  }
}
