package dev.broadsheet.postgres.value;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.postgres.session.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Where a type has {@code money} in it: as itself, or inside domains, arrays, ranges and
 * composites. It rewrites those places in a value's text, and quotes them as the server would.
 *
 * @param parts by place, those of a composite's fields that have money; or else the one at 0
 */
record MoneyShape(Kind kind, Map<Integer, MoneyShape> parts) {
  private static final String TYPE =
      """
      SELECT t.oid = 'money'::regtype, t.typtype, ARRAY(
        SELECT part::bigint FROM (
          SELECT t.typbasetype, 0 WHERE t.typtype = 'd'
          UNION ALL SELECT t.typelem, 0 WHERE t.typtype = 'b' AND t.typlen = -1 AND t.typelem <> 0
          UNION ALL SELECT rngsubtype, 0 FROM pg_range WHERE rngtypid = t.oid
          UNION ALL SELECT rngtypid, 0 FROM pg_range WHERE rngmultitypid = t.oid
          UNION ALL SELECT atttypid, attnum FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
        ) AS parts (part, n) ORDER BY n)
      FROM pg_type t WHERE t.oid = %s
      """;

  enum Kind {
    MONEY,
    ARRAY,
    RANGE,
    MULTIRANGE,
    COMPOSITE
  }

  private record Type(boolean money, String kind, List<Long> parts) {}

  /** Empty if the type has no money, or the database has no such type. */
  static Optional<MoneyShape> of(Session session, String declaration) {
    return find(session, "to_regtype(?)", declaration);
  }

  private static Optional<MoneyShape> find(Session session, String oid, Object parameter) {
    return session
        .first(
            TYPE.formatted(oid),
            row ->
                new Type(
                    row.getBoolean(1),
                    row.getString(2),
                    List.of((Long[]) row.getArray(3).getArray())),
            parameter)
        .flatMap(type -> shape(session, type));
  }

  private static Optional<MoneyShape> shape(Session session, Type type) {
    Map<Integer, MoneyShape> parts = new HashMap<>();
    for (int i = 0; i < type.parts().size(); i++) {
      int place = i;
      find(session, "?::oid", type.parts().get(i)).ifPresent(part -> parts.put(place, part));
    }
    if (parts.isEmpty()) {
      return Optional.of(new MoneyShape(Kind.MONEY, parts)).filter(unused -> type.money());
    }
    return Optional.ofNullable(
        switch (type.kind()) {
          case "d" -> parts.get(0);
          case "r" -> new MoneyShape(Kind.RANGE, parts);
          case "m" -> new MoneyShape(Kind.MULTIRANGE, parts);
          case "c" -> new MoneyShape(Kind.COMPOSITE, parts);
          default -> new MoneyShape(Kind.ARRAY, parts);
        });
  }

  /** Takes a value as the server writes it, with a char for each of its bytes. */
  String rewrite(String text, UnaryOperator<String> amounts) {
    return switch (kind) {
      case MONEY -> amounts.apply(text);
      case ARRAY -> items(text, text.indexOf('{'), "{},", amounts);
      case COMPOSITE -> items(text, 0, "(),", amounts);
      case RANGE -> text.equals("empty") ? text : items(text, 0, "()[],", amounts);
      // Its ranges stand in it unquoted.
      case MULTIRANGE -> requireNonNull(parts.get(0)).items(text, 0, "{}()[],", amounts);
    };
  }

  /** Copies the punctuation, and rewrites what stands between. */
  private String items(String text, int from, String punctuation, UnaryOperator<String> amounts) {
    StringBuilder out = new StringBuilder(text.substring(0, from));
    int place = 0;
    for (int at = from; at < text.length(); ) {
      char next = text.charAt(at);
      if (punctuation.indexOf(next) >= 0) {
        place += kind == Kind.COMPOSITE && next == ',' ? 1 : 0;
        out.append(next);
        at++;
        continue;
      }
      StringBuilder item = new StringBuilder();
      int end = unquote(text, at, punctuation, item);
      String written = text.substring(at, end);
      MoneyShape part = parts.get(place);
      out.append(
          part == null || (kind == Kind.ARRAY && written.equals("NULL"))
              ? written
              : quote(part.rewrite(item.toString(), amounts)));
      at = end;
    }
    return out.toString();
  }

  /** Returns where the item ends. */
  private static int unquote(String text, int from, String punctuation, StringBuilder item) {
    int at = from;
    boolean quoted = false;
    for (; quoted || punctuation.indexOf(text.charAt(at)) < 0; at++) {
      char next = text.charAt(at);
      if (next == '\\' || (quoted && next == '"' && text.charAt(at + 1) == '"')) {
        item.append(text.charAt(++at));
      } else if (next == '"') {
        quoted = !quoted;
      } else {
        item.append(next);
      }
    }
    return at;
  }

  private String quote(String item) {
    String special =
        "\"\\, \t\n\r\f\u000B" + (kind == Kind.ARRAY ? "{}" : kind == Kind.RANGE ? "()[]" : "()");
    if (item.chars().noneMatch(it -> special.indexOf(it) >= 0)) {
      return item;
    }
    return '"'
        + item.replace("\\", "\\\\").replace("\"", kind == Kind.ARRAY ? "\\\"" : "\"\"")
        + '"';
  }
}
