package dev.broadsheet.postgres.subscriber;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.session.Sql;
import dev.broadsheet.postgres.value.ArrayParameter;
import dev.broadsheet.postgres.value.TextValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds one statement for many rows, which arrive as an array for each column; or one that is run
 * for each of them in turn, with arrays of one value.
 *
 * <p>The target is {@code t} and the arrays are {@code s}, where {@code kN} is column N before the
 * change, {@code vN} is its new value, and {@code uN} is not null where it is unchanged.
 *
 * <p>Rows without a key are compared by their text, since not every type has equality and some call
 * different values equal. Equal rows are numbered on both sides, so each change takes one of them.
 */
final class SetStatement {
  private static final byte[] FLAG = {'u'};

  private final Target target;
  private final List<Row> before;
  private final List<Row> after;
  private final boolean keyless;
  private final int[] identity;
  private final boolean identityMoves;
  private final boolean singly;
  private List<byte @Nullable []> places = List.of();
  private final Map<String, ArrayParameter> arrays = new LinkedHashMap<>();

  /** Takes the rows as they were and, for an update, as they become. */
  SetStatement(Target target, List<Row> before, List<Row> after) {
    this(target, before, after, before.size() == 1);
  }

  /** The same for a statement that may be run for each row. */
  SetStatement(Target target, List<Row> before, List<Row> after, boolean singly) {
    this.singly = singly;
    this.target = target;
    this.before = before;
    this.after = after;
    this.keyless = target.source().key().isEmpty();
    this.identity = keyless ? target.written() : target.source().identity();
    this.identityMoves = !before.isEmpty() && Arrays.stream(identity).anyMatch(this::moves);
  }

  /** Whether some row's key, or for a keyless table some value, changes. */
  boolean identityMoves() {
    return identityMoves;
  }

  /** The values for the placeholders of the statement built last. */
  Object[] parameters() {
    return arrays.values().toArray();
  }

  /** The same for one row. */
  Object[] parameters(int row) {
    Object[] own = parameters();
    Arrays.setAll(own, i -> ((ArrayParameter) own[i]).element(row));
    return own;
  }

  /** Selects the index and the ctid of each keyless row that is there. Equal rows get one each. */
  String locate() {
    arrays.clear();
    match();
    arrays.put(
        "i",
        new ArrayParameter(
            IntStream.range(0, before.size())
                .mapToObj(i -> Integer.toString(i).getBytes(US_ASCII))
                .toList(),
            false));
    return "SELECT s.i, s.tid::text FROM " + source();
  }

  /** Takes where each keyless row was last seen, which is then looked at before the whole table. */
  void expectAt(List<byte @Nullable []> ctids) {
    places = ctids;
  }

  /** Of the rows as they become. */
  String insert() {
    arrays.clear();
    int[] written = target.written();
    String values = Arrays.stream(written).mapToObj(this::newValue).collect(joining(", "));
    return "INSERT INTO "
        + Sql.name(target.relation().name())
        + Arrays.stream(written).mapToObj(this::name).collect(joining(", ", " (", ")"))
        + " OVERRIDING SYSTEM VALUE SELECT "
        + values
        + " FROM "
        + given();
  }

  String delete() {
    arrays.clear();
    String match = match();
    return "DELETE FROM " + table() + " USING " + source() + " WHERE " + match;
  }

  /** The condition that one of the rows is there. */
  String exists() {
    arrays.clear();
    String match = match();
    return "EXISTS (SELECT FROM " + table() + ", " + source() + " WHERE " + match + ")";
  }

  /** Selects the rows, with the source's columns. */
  String select() {
    arrays.clear();
    String match = match();
    return "SELECT "
        + IntStream.range(0, target.matched().size())
            .mapToObj(i -> TextValues.select("t." + name(i), target.source().columns().get(i)))
            .collect(joining(", "))
        + " FROM "
        + table()
        + ", "
        + source()
        + " WHERE "
        + match;
  }

  /**
   * Changes the rows where they are. No UPDATE may set an always-identity column, so a row whose
   * value of one would change is not matched. Empty if no column can be set at all.
   */
  Optional<String> update() {
    arrays.clear();
    List<String> assignments = new ArrayList<>();
    StringBuilder match = new StringBuilder(match());
    String untouched = null;
    for (int column : target.written()) {
      if (isSteadyKey(column)) {
        untouched = target.isAlwaysIdentity(column) ? untouched : name(column);
      } else if (target.isAlwaysIdentity(column)) {
        match.append(" AND t.").append(name(column)).append(" = ").append(newValue(column));
      } else {
        assignments.add(name(column) + " = " + newValue(column));
      }
    }
    if (assignments.isEmpty()) {
      if (untouched == null) {
        return Optional.empty();
      }
      assignments.add(untouched + " = t." + untouched);
    }
    return Optional.of(
        "UPDATE "
            + table()
            + " SET "
            + String.join(", ", assignments)
            + " FROM "
            + source()
            + " WHERE "
            + match);
  }

  /**
   * Deletes all the rows and then inserts them changed, with the subscriber's own columns kept.
   * That allows what UPDATE refuses: a swap of unique values, which PostgreSQL checks row by row,
   * and a new value in an always-identity column. The count makes the delete finish first.
   */
  String rewrite() {
    arrays.clear();
    String match = match();
    StringJoiner columns = new StringJoiner(", ");
    StringJoiner values = new StringJoiner(", ");
    for (Attribute attribute : target.attributes()) {
      if (!attribute.isGenerated()) {
        int column = target.matched().indexOf(attribute);
        String name = Sql.name(attribute.name());
        columns.add(name);
        values.add((column < 0 ? "t." + name : newValue(column)) + " AS " + name);
      }
    }
    return "WITH gone AS (DELETE FROM "
        + table()
        + " USING "
        + source()
        + " WHERE "
        + match
        + " RETURNING "
        + values
        + ")"
        + " INSERT INTO "
        + Sql.name(target.relation().name())
        + " ("
        + columns
        + ") OVERRIDING SYSTEM VALUE"
        + " SELECT * FROM gone WHERE (SELECT count(*) FROM gone) > 0";
  }

  private String table() {
    return target.relation().ownRows() + " AS t";
  }

  private String match() {
    if (keyless) {
      Arrays.stream(identity).forEach(this::oldValue);
      return "t.ctid = s.tid AND t.tableoid = s.rel";
    }
    return Arrays.stream(identity).mapToObj(this::sameValue).collect(joining(" AND "));
  }

  /** Must be called after everything that adds an array. */
  private String given() {
    return singly
        ? arrays.keySet().stream()
            .map(it -> "(?)[1] AS " + it)
            .collect(joining(", ", "(SELECT ", ") AS s"))
        : "unnest("
            + String.join(", ", Collections.nCopies(arrays.size(), "?"))
            + ") AS s("
            + String.join(", ", arrays.keySet())
            + ")";
  }

  /**
   * The same in the key's order, so that each page is visited once; or with each keyless row's
   * place.
   */
  private String source() {
    if (!keyless) {
      return singly
          ? given()
          : "(SELECT * FROM " + given() + " ORDER BY " + oldValue(identity[0]) + ") AS s";
    }
    String wanted = image(this::oldValue);
    String stored = image(column -> "t." + name(column));
    String place = "SELECT t.tableoid AS rel, t.ctid AS tid";
    if (singly) {
      String equal = place + " FROM " + table() + " WHERE " + wanted + " = " + stored;
      if (!places.isEmpty()) {
        arrays.put("p", new ArrayParameter(places, false));
      }
      return "(SELECT * FROM "
          + given()
          + ", LATERAL ("
          + (places.isEmpty() ? "" : equal + " AND t.ctid = s.p::tid UNION ALL ")
          + equal
          + equalValues()
          + " LIMIT 1) found) AS s";
    }
    return "(WITH s AS (SELECT *, row_number() OVER (PARTITION BY image) AS n FROM (SELECT *, "
        + wanted
        + " AS image FROM "
        + given()
        + ") s), found AS (SELECT *, row_number() OVER (PARTITION BY image) AS n FROM ("
        + place
        + ", "
        + stored
        + " AS image FROM "
        + table()
        + " WHERE EXISTS (SELECT FROM s WHERE s.image = "
        + stored
        + equalValues()
        + ")) f)"
        + " SELECT * FROM s JOIN found USING (image, n)) AS s";
  }

  /**
   * What follows from equal texts. It lets any index spare the scan of a keyless table, and a scan
   * spare most rows' texts.
   */
  private String equalValues() {
    return Arrays.stream(identity)
        .filter(target::hasEquality)
        .filter(column -> before.stream().allMatch(row -> row.get(column) != null))
        .mapToObj(column -> " AND " + sameValue(column))
        .collect(joining());
  }

  private String image(IntFunction<String> value) {
    return "(ROW("
        + Arrays.stream(identity).mapToObj(value).collect(joining(", "))
        + ")::text COLLATE \"C\")";
  }

  private String sameValue(int column) {
    return target.equalities().get(column).of("t." + name(column), oldValue(column));
  }

  private String oldValue(int column) {
    return cast(array("k", column, before), column);
  }

  private String newValue(int column) {
    long unchanged = after.stream().filter(row -> row.isUnchanged(column)).count();
    if (unchanged == after.size()) {
      return "t." + name(column);
    }
    String value = cast(array("v", column, after), column);
    if (unchanged == 0) {
      return value;
    }
    List<byte @Nullable []> flags = new ArrayList<>();
    after.forEach(row -> flags.add(row.isUnchanged(column) ? FLAG : null));
    arrays.put("u" + column, new ArrayParameter(flags, false));
    return "CASE WHEN s.u" + column + " IS NULL THEN " + value + " ELSE t." + name(column) + " END";
  }

  private String array(String prefix, int column, List<Row> rows) {
    arrays.computeIfAbsent(
        prefix + column,
        unused -> {
          List<byte @Nullable []> values = new ArrayList<>(rows.size());
          rows.forEach(row -> values.add(row.get(column)));
          return new ArrayParameter(
              values, target.source().columns().get(column).type().kind() == TypeKind.BINARY);
        });
    return "s." + prefix + column;
  }

  private String cast(String value, int column) {
    return "CAST("
        + value
        + " AS "
        + target.matched().get(column).column().type().declaration()
        + ")";
  }

  /** A change may name its row by a new spelling of the key. */
  private boolean isSteadyKey(int column) {
    return !identityMoves
        && target.source().key().contains(column)
        && !target.comparesLoosely(column);
  }

  private boolean moves(int column) {
    return IntStream.range(0, after.size())
        .anyMatch(i -> !Arrays.equals(before.get(i).get(column), after.get(i).get(column)));
  }

  private String name(int column) {
    return Sql.name(target.matched().get(column).name());
  }
}
